"""A session's table as matrices, kept in the job's process from one step to the next."""

from functools import cache

from outsift.base.errors import Refused
from outsift.base.memory import MemoryCache
from outsift.base.settings import settings
from outsift.core.features.blocks import Encoder
from outsift.core.features.vectors import Features
from outsift.core.scan.encoder import load_encoder
from outsift.core.scan.result import ScanError
from outsift.datasets import service as datasets
from outsift.sessions.models import Session

_cache: MemoryCache[Features] = MemoryCache()


def features_of(session: Session) -> Features:
    types, group, embedding = tuple(session.column_types), session.group_column, session.embedding

    def build() -> Features:
        table = datasets.load_table(session.dataset_id, types)
        table = table if group is None else table.grouped_by(table.columns[group].name)
        return Features(table, lambda texts: _encoder(embedding)(texts))

    key = session.dataset_id, datasets.edition(session.dataset_id), types, group, embedding
    return _cache.get(key, build, room=settings().cache_megabytes << 20)


@cache
def _encoder(embedding: str) -> Encoder:
    """Loaded only for a table that has text, and then shared by the process's sessions."""
    try:
        return load_encoder(embedding)
    except ScanError as error:
        raise Refused(str(error)) from None
