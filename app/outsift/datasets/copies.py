"""The later sessions that keep a copy of some of a dataset's rows, which deleting the dataset does not reach."""

from collections.abc import Sequence

from sqlalchemy import column, select, table

from outsift.datasets.models import USES
from outsift.storage.db import Db

_EARLIER = table("earlier_batches", column("session_id"), column("dataset_id"))


def holders(db: Db, dataset_id: int) -> Sequence[str]:
    """Their names, the oldest first."""
    sessions = USES["session"].c
    holding = select(_EARLIER.c.session_id).where(_EARLIER.c.dataset_id == dataset_id)
    return db.scalars(select(sessions.name).where(sessions.id.in_(holding)).order_by(sessions.id)).all()
