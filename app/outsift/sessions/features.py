"""A session's table as matrices, kept in the job's process from one step to the next."""

from outsift.base.memory import MemoryCache
from outsift.base.settings import settings
from outsift.core.features.vectors import Features
from outsift.datasets import service as datasets
from outsift.sessions.models import Session

_cache: MemoryCache[Features] = MemoryCache()


def features_of(session: Session) -> Features:
    types, group = tuple(session.column_types), session.group_column

    def build() -> Features:
        table = datasets.load_table(session.dataset_id, types)
        return Features(table if group is None else table.grouped_by(table.columns[group].name))

    key = session.dataset_id, datasets.edition(session.dataset_id), types, group
    return _cache.get(key, build, room=settings().cache_megabytes << 20)
