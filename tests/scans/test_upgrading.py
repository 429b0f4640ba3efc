"""A scan that was stored before scans learned, in the tables of revision 0001."""

from datetime import datetime

import numpy as np
import sqlalchemy as sa

from outsift.scans.models import Scan
from outsift.scans.standing import standing
from outsift.storage.arrays import pack
from outsift.storage.db import reading, writing
from outsift.storage.schema import changing_schema, migrate, upgrade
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


def test_the_migration_moves_the_scores_into_the_overview(install, backend):
    stored = {"folder": np.array([0, 1]), "type": np.array([1, 0]), "suggested": np.array([1, 0]), "trust": np.ones(2)}
    lists = {"folder_names": ["a", "b"], "folder_phrases": [[], []], "leaks": [], "topics": [], "notes": []}
    scores = {"m_score": 0.123456789012, "o_score": 0.25, "confidence": 0.5, "phrases": ["oil"]}
    rows = {
        "datasets": [{"status": "ready"}],
        "scans": [{"dataset_id": 1, "method": "calibrated", "status": "done"}],
        "scan_overviews": [{"scan_id": 1, "lists": lists, "arrays": pack(stored | {"m_ranking": np.arange(2)})}],
        "scan_documents": [
            scores
            | {"scan_id": 1, "row": row, "nearest": [[1, 0.5]][row:], "folder_scores": [[1, 0.75], [0, 0.25]][row:]}
            for row in (0, 1)
        ],
    }
    blank = {int: 0, float: 0, bool: False, str: "", datetime: datetime(2026, 1, 1)}
    with install(backend).in_process():
        with changing_schema() as connection:
            upgrade(connection, "0001")
            for name, lines in rows.items():
                table = sa.Table(name, sa.MetaData(), autoload_with=connection)
                required = [column for column in table.c if not (column.nullable or column.primary_key)]
                filler = {
                    c.name: [] if isinstance(c.type, sa.JSON) else blank.get(c.type.python_type) for c in required
                }
                connection.execute(table.insert(), [filler | line for line in lines])
        migrate()
        with reading() as db:
            scan = db.get(Scan, 1)
            found = standing(db, scan)
    assert not found.learns and found.type.tolist() == [1, 0]
    assert found.belief.m.tolist() == [scores["m_score"]] * 2
    assert found.overview.top_folders.tolist() == [[1, 0], [0, -1]]
    assert found.overview.nearest.tolist() == [[1], [-1]]
