"""A staged session with a link for a crowd, and simulated workers who use it over HTTP."""

import re

from outsift.core.step import Kind, Question
from tests.support.people import PRODUCTS, STRAYS


def crowded(stage, *, decided=True, questions=40, votes=1, **terms):
    """A session with no annotators. Its kinds are the catalogue's true ones, and the admin has decided on them."""
    people = stage(questions=1, team=0, votes=votes, crowd=True)
    rows = {name: [row for row, kind in enumerate(people.kinds) if kind == name] for name in PRODUCTS}
    people.step(
        ask=[Question(row, tuple(range(row + 1, row + 6))) for row in range(1, questions)],
        kinds=[Kind(id, tuple(rows[name][-3:]), 4, name not in STRAYS, pending=True) for id, name in enumerate(rows)],
    )
    if decided:
        people.review()
    people.link = people.admin.api("PUT", f"{people.path}/crowd/link", terms)
    return people


def workers(people):
    return {worker["worker_id"]: worker for worker in people.admin.api("GET", f"{people.path}/crowd")["workers"]}


def alike(page_text):
    """The rows of a question's options that are of its target's kind."""
    target, *options = (
        next(name for name in PRODUCTS if name in cells.partition("</div>")[0])
        for cells in page_text.split('<div class="cells"')[1:]
    )
    rows = re.findall(r'name="same" value="(\d+)"', page_text)
    return [row for row, kind in zip(rows, options, strict=True) if kind == target]


class Worker:
    def __init__(self, people, worker_id):
        self.client, self.work = people.server.client(), f"/crowd/{people.session_id}/work"
        key = people.link["url"].partition("key=")[2]
        self.joining = self.client.post(f"/crowd/{people.session_id}", data={"key": key, "worker_id": worker_id})
        self.page = self.client.post(f"{self.work}/start").text

    @property
    def asked(self):
        return (found := re.search(r'data-question="(\d+)"', self.page)) and found[1]

    def post(self, action, **data):
        reply = self.client.post(f"{self.work}/{action}", data=data)
        assert reply.status_code == 200, reply.text
        self.page = reply.text

    def answer(self, ticks=alike):
        same = ticks(self.page)
        self.post(f"{self.asked}/answer", **({"same": same} if same else {"none": "true"}))

    def answer_all(self, ticks=alike):
        while self.asked:
            self.answer(ticks)
        return self.page
