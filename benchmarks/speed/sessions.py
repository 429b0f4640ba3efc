"""A table from upload to export, with simulated annotators."""

import random
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Any

from sqlalchemy import select

from benchmarks.speed import inputs
from benchmarks.speed.meter import Meter
from outsift.sessions.models import Session
from outsift.sessions.questions import counting
from outsift.sessions.questions.models import Answer, Question, QuestionStatus
from outsift.storage.db import find, writing
from tests.support.people import People
from tests.support.server import Client, Server

ANNOTATORS = 20
ANSWERS_EACH = 30
ROUNDS = 8
STORED_ANSWERS = 100_000
SESSION_PAGES = ["", "/kinds", "/results", "/results?search=zzz", "/rows/7", "/annotators", "/unsettled", "/exports"]
SESSION_API = ["", "/kinds", "/outliers", "/rows/7", "/annotators", "/unsettled"]


def run(server: Server, meter: Meter) -> None:
    content, kinds, strays = inputs.table(meter.size)
    admin, team = server.admin, server.annotators(ANNOTATORS)

    def start(annotators: list[Client], **settings: object) -> People:
        request = {"dataset_id": dataset, "annotators": [each.user_id for each in annotators], **settings}
        return People(admin, annotators, admin.api("POST", "/sessions", request)["id"], kinds, strays)

    with meter.measure("Upload to first review, adaptive"):
        with meter.measure("Import"):
            dataset = admin.upload(content)["id"]
        adaptive = start(team[:1], votes=1)
        adaptive.session()
    waits = _rounds(adaptive, lambda session: session["round"] > ROUNDS)
    meter.report("Last answer to next question, adaptive", median(waits), note=f"longest {max(waits):.2g} s")
    _pages(meter, adaptive, "adaptive")

    with meter.measure("Start to first review, hod"):
        hod = start(team[:1], votes=1, method="hod", pruning="off")
        _rounds(hod, lambda session: session["stage"] == "context")
    waits = _rounds(hod, lambda session: session["stage"] == "selection")
    meter.report("Review to next question, hod", waits[0])

    for interface, answer in (("API", People.answer_next), ("page", _answer_on_page)):
        crowd = start(team, method="hod", pruning="off")
        crowd.play(until=lambda session: session["stage"] == "selection")
        _burst(meter, crowd, interface, answer)
    _store_answers(server, crowd)
    _pages(meter, crowd, f"hod, {crowd.session()['answers']:,} answers")
    meter.pages("annotator pages", team[0], ["/", f"{crowd.path}/work", f"{crowd.path}/work/recent"])
    meter.pages(
        "other pages", admin, ["/", "/people", "/datasets", f"/datasets/{dataset}", f"/sessions/new?dataset={dataset}"]
    )

    meter.download("Export all rows, CSV", admin, f"{adaptive.path}/export.csv?rows=all")
    meter.download("Export all rows, Excel", admin, f"{adaptive.path}/export.xlsx?rows=all")
    meter.download("Export the answers, CSV", admin, f"{crowd.path}/answers.csv")
    with meter.measure("Draw the map"):
        admin.post(f"{adaptive.path}/map")
        while not admin.get(f"{adaptive.path}/map/points").is_success:
            time.sleep(0.2)


def _rounds(people: People, until: Callable[[dict[str, Any]], bool]) -> list[float]:
    """One annotator plays on. Gives the wait after each of their rounds and each review."""
    waits, session = [], people.session()
    while session["status"] != "done" and not until(session):
        if session["open_questions"]:
            for _ in range(session["open_questions"]):
                people.answer_next(people.annotators[0])
        else:
            people.review()
        started = time.perf_counter()
        session = people.session()
        waits.append(time.perf_counter() - started)
    return waits


def _burst(meter: Meter, people: People, interface: str, answer: Callable[[People, Client], object]) -> None:
    # It stops short of the batch's end, where a step would be counted as the cost of answering.
    each = max(1, min(ANSWERS_EACH, 2 * people.session()["open_questions"] // ANNOTATORS))
    with meter.measure(f"Next question and answer, {interface}") as reading, ThreadPoolExecutor(ANNOTATORS) as pool:
        before, started = people.session()["answers"], time.perf_counter()
        list(pool.map(lambda annotator: [answer(people, annotator) for _ in range(each)], people.annotators))
        reading.count = people.session()["answers"] - before
        reading.note = f"{reading.count / (time.perf_counter() - started):.0f} a second"


_on_screen: dict[Client, str] = {}


def _answer_on_page(people: People, annotator: Client) -> None:
    """As a browser does it: the reply to an answer holds the next question."""
    page = _on_screen.get(annotator) or annotator.post(f"{people.path}/work/start").text
    if action := re.search(r"/sessions/\d+/work/\d+/answer", page):
        _on_screen[annotator] = annotator.post(action[0], data={"none": "true"}).raise_for_status().text


def _store_answers(server: Server, people: People) -> None:
    """Write answers straight into the database, a twentieth of the ticks wrong, leaving some questions open."""
    chance = random.Random(0)
    with server.in_process(), writing() as db:
        session = find(db, Session, people.session_id, lock=True)
        untouched = select(Question).filter_by(session_id=session.id, status=QuestionStatus.OPEN, answers=0)
        limit = min(STORED_ANSWERS // 3 + 1, 9 * session.open_questions // 10)
        questions = db.scalars(untouched.order_by(Question.id.desc()).limit(limit)).all()
        for question in questions:
            kind = people.kinds[question.target]
            for annotator in chance.sample(people.annotators, 3):
                same = [row for row in question.options if (people.kinds[row] == kind) != (chance.random() < 0.05)]
                answer = Answer(
                    question_id=question.id, annotator_id=annotator.user_id, session_id=session.id, same=same, seconds=5
                )
                db.add(answer)
                counting.count(session, question, answer, 1)
        counting.conclude(db, session, questions)
    people.admin.api("PUT", f"{people.path}/rows/7", {"belongs": True})  # a step reads them


def _pages(meter: Meter, people: People, what: str) -> None:
    people.session()
    meter.pages(f"session pages, {what}", people.admin, [people.path + page for page in SESSION_PAGES])
    meter.pages(f"session API calls, {what}", people.admin, [f"/api/v1{people.path}{call}" for call in SESSION_API])
