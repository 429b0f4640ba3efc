"""A scan that was stored before scans learned, in the tables of revision 0001."""

import sqlalchemy as sa

from outsift.storage.db import writing
from tests.scans.collection import HOSTILE_ROW


def test_a_stored_scan_keeps_its_scores_until_the_next_decision(server, own_scan):
    def scores():
        return [line["outsift_m_score"] for line in own_scan.export()]

    before = scores()
    own_scan.decide(HOSTILE_ROW, "rejected")
    learned = scores()
    with server.in_process(), writing() as db:  # as the migration leaves it
        db.execute(sa.text("UPDATE scans SET frozen_at_answers = 0 WHERE id = :id"), {"id": own_scan.id})
    assert scores() == before != learned
    own_scan.decide(HOSTILE_ROW, "rejected")
    assert scores() == learned
