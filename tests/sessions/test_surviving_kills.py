import multiprocessing
import os
import signal

import pytest
import sqlalchemy as sa

from outsift.core.stages import STAGES
from outsift.sessions import transition
from tests.support.people import People


def history(people):
    """Everything asked, answered and decided, without the ids and times that differ between sessions."""
    answers = [
        (a["stage"], a["round"], a["target_row"], a["option_row"], a["same"]) for a in people.export("answers.csv")
    ]
    return answers, [(line["outsift_verdict"], line["outsift_decided_by"]) for line in people.export()]


def commit_and_be_killed(found, outcome):
    """All of the transition is written, and the process dies just before the database is told to commit it."""
    sa.event.listen(sa.Engine, "commit", lambda _: os.kill(os.getpid(), signal.SIGKILL))
    transition.commit(found, outcome)


class WithoutWorker(People):
    """Takes the session's steps in this process. If `killing`, each is first tried in one that gets a SIGKILL."""

    killing = False

    def session(self):
        while (session := self.admin.api("GET", self.path))["status"] == "computing":
            with self.server.in_process():
                found = transition.read(self.session_id)
                outcome = transition.compute(found)
                if self.killing and outcome.stage not in self.killed_at:
                    self.kill_during(found, outcome)
                    assert self.admin.api("GET", self.path) == session
                transition.run(self.session_id)
        return session

    def kill_during(self, found, outcome):
        doomed = multiprocessing.get_context("spawn").Process(target=commit_and_be_killed, args=(found, outcome))
        doomed.start()
        doomed.join()
        assert doomed.exitcode == -signal.SIGKILL
        self.killed_at.append(outcome.stage)


@pytest.mark.parametrize("method", ["hod", "adaptive"])
def test_a_sigkill_in_the_transition_of_every_stage_changes_nothing(stage, method):
    staged = stage(team=1, votes=1)
    request = {"dataset_id": staged.session()["dataset_id"], "annotators": [staged.annotators[0].user_id]}
    histories = []
    for killing in (False, True):
        session_id = staged.admin.api("POST", "/sessions", request | {"votes": 1, "method": method, "pruning": "off"})[
            "id"
        ]
        people = WithoutWorker(staged.admin, staged.annotators, session_id, staged.kinds)
        people.server, people.killing, people.killed_at = staged.server, killing, []
        people.play()
        histories.append(history(people))

    assert people.killed_at == list(STAGES[method])
    assert histories[0] == histories[1]


def test_a_server_killed_whenever_people_have_moved_a_stage_on_carries_on_by_itself(private_server):
    server = private_server()
    undisturbed, people = (People.start(server, team=1, votes=1, method="hod", pruning="off") for _ in range(2))
    undisturbed.play()
    killed_at = set()

    while (session := people.session())["status"] != "done":
        people.review()
        for _ in range(session["open_questions"]):
            people.answer_next(people.annotators[0])
        if session["stage"] not in killed_at:
            killed_at.add(session["stage"])
            server.restart()

    assert killed_at >= {"training", "threshold", "context", "selection"}
    assert history(people) == history(undisturbed)
