"""The Python interface. `scan` and `load` run in a fresh interpreter, so that their imports count."""

import io
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import polars as pl

import outsift
from benchmarks.speed import inputs
from benchmarks.speed.commands import timed_process
from benchmarks.speed.meter import Meter, Reading
from tests.support.server import Installation, Server

SCAN = "import sys, outsift, polars; outsift.scan(polars.read_csv(sys.argv[1]), text='text', folder='folder')"
PREDICT = "import sys, outsift, polars; outsift.load(sys.argv[1]).predict(polars.read_csv(sys.argv[2]))"
ANSWERS = 50


def scan(meter: Meter, installation: Installation) -> None:
    (path := installation.folder / "documents.csv").write_bytes(inputs.collection(meter.size))
    timed_process(meter, installation, "`import outsift`", sys.executable, "-c", "import outsift")
    timed_process(meter, installation, "`outsift.scan`", sys.executable, "-c", SCAN, path)


def client(server: Server, meter: Meter) -> None:
    """The figures are the server's, and the note has the client's own CPU."""
    content, kinds, strays = inputs.table(meter.size)
    frame, person = pl.read_csv(io.BytesIO(content)), server.person()

    with outsift.Client(server.url, server.admin.token) as admin, outsift.Client(server.url, person.token) as annotator:
        with _measure(meter, "Client: upload a frame"):
            dataset = admin.upload(frame)
        session = admin.start(dataset, [person.user_id], votes=1)
        while session.wait().pending_kinds:
            session.decide({k.id: kinds[k.examples[0].row] not in strays for k in session.kinds(pending=True)})
        with _measure(meter, "Client: a question and its answer") as reading:
            reading.count = 0
            for question in islice(annotator.questions(session), ANSWERS):
                reading.count += 1
                annotator.answer(question, [o for o in question.options if kinds[o.row] == kinds[question.target.row]])
        session.wait()
        for library in ("polars", "pandas"):
            with _measure(meter, f"Client: all rows as a {library} frame"):
                session.results("all", library)
        admin.request("POST", f"/sessions/{session.id}/finish")
        session.wait()
        model = session.save_model(server.installation.folder / "model.outsift")
    (path := server.installation.folder / "new.csv").write_bytes(content)
    timed_process(meter, server.installation, "`outsift.load`, `predict`", sys.executable, "-c", PREDICT, model, path)


@contextmanager
def _measure(meter: Meter, work: str) -> Iterator[Reading]:
    with meter.measure(work) as reading:
        started = time.thread_time()
        yield reading
        reading.note = f"{(time.thread_time() - started) / reading.count:.3g} CPU s in the client"
