"""The job that lays a session's rows out in the plane."""

import numpy as np
from sqlalchemy import update

from outsift.core.features.plane import in_plane
from outsift.sessions import snapshots
from outsift.sessions.features import features_of
from outsift.sessions.models import Session
from outsift.sessions.results import service
from outsift.sessions.results.models import Map
from outsift.sessions.workbench import vectors
from outsift.storage.db import reading, writing


def run(session_id: int) -> None:
    with reading() as db:
        if (session := db.get(Session, session_id)) is None:
            return
        outliers = service.outliers(snapshots.verdicts(db, session))
        features = features_of(session)
    vectors.store(session_id, features.vectors)
    points = np.round(in_plane(features.vectors, outliers) * 65535).astype("<u2")
    with writing() as db:
        db.execute(update(Map).filter_by(session_id=session_id).values(points=points.tobytes(), ready=True, error=None))


def fail(session_id: int, message: str) -> None:
    with writing() as db:
        db.execute(update(Map).filter_by(session_id=session_id).values(error=message))
