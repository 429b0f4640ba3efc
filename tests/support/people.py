"""Simulated people who play a session over HTTP, and a made-up table for them to play on."""

import csv
import io
import random
from dataclasses import dataclass, field

from tests.support.server import Client

PRODUCTS = {
    "kettle": ("electric kettle", ["1.7 litre", "rapid boil", "cordless", "limescale filter"], 30),
    "toaster": ("bread toaster", ["two slice", "four slice", "crumb tray", "defrost setting"], 45),
    "blender": ("jug blender", ["ice crushing", "smoothie cup", "pulse mode", "glass jar"], 70),
    "tyre": ("winter tyre", ["radial", "studded tread", "alloy rim"], 300),
    "novel": ("paperback novel", ["detective story", "second edition", "translated"], 4),
}
STRAYS = {"tyre", "novel"}


def catalogue(each=40, strays=4):
    """A made-up kitchen catalogue with tyres and novels in it: the CSV's bytes, and each row's true kind."""
    chance = random.Random(0)
    kinds = [kind for kind in PRODUCTS for _ in range(strays if kind in STRAYS else each)]
    chance.shuffle(kinds)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["sku", "title", "price"])
    for row, kind in enumerate(kinds):
        name, features, price = PRODUCTS[kind]
        title = f"{chance.choice(['Arlo', 'Brisk', 'Cove'])} {name} {' '.join(chance.sample(features, 2))}"
        writer.writerow([f"{row:05}", title, f"{price * chance.uniform(0.8, 1.2):.2f}"])
    return text.getvalue().encode(), kinds


def table(client, path):
    """A CSV download under /api/v1, as a list of dictionaries."""
    response = client.get(f"/api/v1{path}")
    assert response.status_code == 200, response.text
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))


@dataclass
class People:
    """An admin and annotators who know each row's true kind, and make no mistakes."""

    admin: Client
    annotators: list[Client]
    session_id: int
    kinds: list[str]
    strays: set[str] = field(default_factory=lambda: set(STRAYS))

    @classmethod
    def start(cls, server, team=3, **settings):
        """A new session on the made-up catalogue."""
        content, kinds = catalogue()
        annotators = server.annotators(team)
        request = {"dataset_id": server.admin.upload(content)["id"], "annotators": [a.user_id for a in annotators]}
        return cls(server.admin, annotators, server.admin.api("POST", "/sessions", request | settings)["id"], kinds)

    @property
    def path(self):
        return f"/sessions/{self.session_id}"

    @property
    def true_outliers(self):
        return {row for row, kind in enumerate(self.kinds) if kind in self.strays}

    def session(self):
        """The session, once no step is queued or running."""
        return self.admin.wait(self.path, "asking", "reviewing", "paused", "done")

    def next(self, annotator):
        return annotator.api("POST", f"{self.path}/next")

    def ticks(self, question):
        kind = self.kinds[question["target"]["row"]]
        return [option["row"] for option in question["options"] if self.kinds[option["row"]] == kind]

    def answer(self, annotator, question, same=None):
        ticks = self.ticks(question) if same is None else same
        return annotator.post(f"/api/v1/questions/{question['id']}/answer", json={"same": ticks})

    def answer_next(self, annotator):
        """Returns the question that they answered, if there was one."""
        if question := self.next(annotator):
            assert self.answer(annotator, question).status_code == 200
        return question

    def review(self):
        kinds = self.admin.api("GET", f"{self.path}/kinds?pending=true")["kinds"]
        decisions = [{"id": k["id"], "belongs": k["examples"][0]["row"] not in self.true_outliers} for k in kinds]
        self.admin.api("POST", f"{self.path}/kinds", {"decisions": decisions})

    def play(self, until=lambda session: False):
        """Take turns until the session is done or `until` holds for it, and return it."""
        for _ in range(2000):
            session = self.session()
            if session["status"] == "done" or until(session):
                return session
            if session["pending_kinds"]:
                self.review()
            else:
                for annotator in self.annotators:
                    self.answer_next(annotator)
        raise AssertionError(f"The session does not end: {session}")

    def until_asking(self):
        return self.play(until=lambda session: session["status"] == "asking")

    def export(self, file="export.csv?rows=all"):
        return table(self.admin, f"{self.path}/{file}")

    def outliers(self):
        return {row for row, line in enumerate(self.export()) if line["outsift_verdict"] == "outlier"}
