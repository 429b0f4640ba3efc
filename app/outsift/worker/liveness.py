"""Finding dead workers, so that their jobs can move to live ones."""

import itertools
import math
import socket
import uuid
from datetime import datetime

from dbos import DBOS
from filelock import FileLock, Timeout
from sqlalchemy import delete, select, update

from outsift.base.settings import settings
from outsift.storage.db import now, reading, writing
from outsift.storage.models import Worker

BEAT_SECONDS = 2


class Heartbeat:
    """This worker's sign of life, and its watch on the others."""

    def __init__(self) -> None:
        self.id = f"{socket.gethostname()}-{uuid.uuid4().hex[:12]}"
        self._predecessors = self._take_place()
        self._silences: dict[tuple[str, datetime | None], int] = {}
        with writing() as db:
            db.add(Worker(id=self.id))

    def _take_place(self) -> list[str]:
        """Lock a place on this machine, and return its last holders, who must be dead: a restart need not wait."""
        folder = settings().data_dir / "workers"
        settings().data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
        folder.mkdir(exist_ok=True)
        for number in itertools.count():
            self._lock = FileLock(folder / f"{number}.lock", blocking=False)
            try:
                self._lock.acquire()
                break
            except Timeout:
                continue
        holders = folder / f"{number}.holders"
        predecessors = holders.read_text().splitlines()[-10:] if holders.exists() else []
        holders.write_text("\n".join([*predecessors, self.id]))
        return predecessors

    def beat(self) -> bool:
        """False if the others have taken this worker for dead."""
        with writing() as db:
            beaten = db.scalar(update(Worker).where(Worker.id == self.id).values(seen_at=now()).returning(Worker.id))
        return beaten is not None

    def dead_workers(self) -> list[str]:
        """Call after each beat. Silence is counted in our own beats, so neither clocks nor an outage can mislead."""
        running = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        seen: dict[str, datetime | None] = {job.executor_id: None for job in running if job.executor_id}
        with reading() as db:
            seen |= {worker.id: worker.seen_at for worker in db.scalars(select(Worker))}
        self._silences = {sign: self._silences.get(sign, -1) + 1 for sign in seen.items()}
        limit = math.ceil(settings().worker_timeout_seconds / BEAT_SECONDS)
        return [id for (id, _), beats in self._silences.items() if beats >= limit or id in self._predecessors]


def forget(worker_ids: list[str]) -> None:
    with writing() as db:
        db.execute(delete(Worker).where(Worker.id.in_(worker_ids)))
