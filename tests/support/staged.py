"""A session whose questions the test chooses. No worker runs, so nothing moves unless the test takes a step."""

from contextlib import contextmanager

from outsift.core.step import Outcome, Progress, Question, State, Verdicts
from outsift.sessions import transition
from outsift.sessions.models import Session
from outsift.storage import db
from tests.support.people import People, catalogue
from tests.support.server import Server


class Staged(People):
    server: Server

    @classmethod
    def start(cls, server, dataset_id, questions=2, team=3, **settings):
        annotators = server.annotators(team)
        request = {"dataset_id": dataset_id, "annotators": [a.user_id for a in annotators]} | settings
        staged = cls(server.admin, annotators, server.admin.api("POST", "/sessions", request)["id"], catalogue()[1])
        staged.server = server
        if questions:
            staged.step(ask=[Question(row, tuple(range(row + 1, row + 6))) for row in range(questions)])
        return staged

    def session(self):
        return self.admin.api("GET", self.path)

    def outcome(self, progress=Progress.WAIT, **rest):
        return Outcome(State(), "verdicts", progress, "A step.", Verdicts.undecided(len(self.kinds)), **rest)

    def read(self):
        with self.server.in_process():
            return transition.read(self.session_id)

    def commit(self, found, **outcome):
        with self.server.in_process():
            transition.commit(found, self.outcome(**outcome))

    def step(self, **outcome):
        with self.changing() as (_, session):
            session.computing = True
        self.commit(self.read(), **outcome)

    @contextmanager
    def changing(self):
        with self.server.in_process(), db.writing() as transaction:
            yield transaction, db.find(transaction, Session, self.session_id, lock=True)

    def tallies(self):
        """The evidence as the next step would find it."""
        with self.changing() as (transaction, session):
            return transition.rounds.tallies(transaction, session)
