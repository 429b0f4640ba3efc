"""The job that lays a session's rows out in the plane."""

import numpy as np
from sqlalchemy import update

from app.core.features.plane import in_plane
from app.db import reading, writing
from app.results import service
from app.results.models import Map
from app.sessions import snapshots
from app.sessions.models import Session
from app.sessions.transition import features_of


def run(session_id: int) -> None:
    with reading() as db:
        if (session := db.get(Session, session_id)) is None:
            return
        outliers = service.outliers(snapshots.verdicts(db, session))
        features = features_of(session)
    points = np.round(in_plane(features.vectors, outliers) * 65535).astype("<u2")
    with writing() as db:
        db.execute(update(Map).filter_by(session_id=session_id).values(points=points.tobytes(), ready=True, error=None))


def fail(session_id: int, message: str) -> None:
    with writing() as db:
        db.execute(update(Map).filter_by(session_id=session_id).values(error=message))
