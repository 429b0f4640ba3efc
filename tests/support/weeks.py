"""Made-up weekly files of a kitchen catalogue, and sessions that build on one another."""

import csv
import io
import random

from tests.support.people import PRODUCTS, STRAYS, People

GOODS = PRODUCTS | {"sock": ("wool socks", ["ankle length", "three pairs", "hiking", "merino"], 9)}
FOREIGN = STRAYS | {"sock"}
COLUMNS = ("sku", "title", "price")
FIRST = {"kettle": 40, "toaster": 40, "blender": 40, "tyre": 6, "novel": 6}
SECOND = {"kettle": 50, "toaster": 50, "blender": 50, "tyre": 25, "sock": 7}


def week(number, sizes):
    """Its rows, each with its `kind`."""
    chance = random.Random(number)
    kinds = [kind for kind, size in sizes.items() for _ in range(size)]
    chance.shuffle(kinds)

    def row(place, kind):
        name, features, price = GOODS[kind]
        title = f"{chance.choice(['Arlo', 'Brisk', 'Cove'])} {name} {' '.join(chance.sample(features, 2))}"
        price *= chance.uniform(0.8, 1.2)
        return {"sku": f"{number:02}{place:05}", "title": title, "price": f"{price:.2f}", "kind": kind}

    return [row(place, kind) for place, kind in enumerate(kinds)]


def as_csv(rows, columns=COLUMNS, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore", **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def start(server, rows, after=None, columns=COLUMNS, **settings):
    """A session on these rows: a first one, or one based on the session that the People `after` played."""
    annotators = after.annotators if after else server.annotators()
    request = {"dataset_id": server.admin.upload(as_csv(rows, columns))["id"]}
    request |= {"based_on": after.session_id} if after else {"annotators": [a.user_id for a in annotators]}
    session = server.admin.api("POST", "/sessions", request | settings)
    return People(server.admin, annotators, session["id"], [row["kind"] for row in rows], FOREIGN)


def kind_of(people, name):
    """The largest of the session's kinds whose first example is truly of this one."""
    kinds = people.admin.api("GET", f"{people.path}/kinds")["kinds"]
    return next(kind for kind in kinds if people.kinds[kind["examples"][0]["row"]] == name)


def name_kinds(people, **names):
    for kind, name in names.items():
        people.admin.api("PATCH", f"{people.path}/kinds/{kind_of(people, kind)['id']}", {"name": name})
