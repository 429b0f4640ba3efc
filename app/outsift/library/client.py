"""`outsift.Client`: the HTTP API from Python. Tables go to and fro as Parquet."""

import io
import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any, Literal, Self

import httpx2

from outsift.base import errors
from outsift.library.replies import Dataset, Kind, Person, Question, Row, ScanState, SessionState

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from outsift.library.frames import Data, FilePath, Library

_REFUSALS = {refusal.status: refusal for refusal in errors.Refused.__subclasses__()}
_FIRST_PAUSE, _LONGEST_PAUSE = 0.02, 1.0


class Client:
    """Acts as the token's owner. What the server refuses is raised as `outsift.Refused`, with its sentence."""

    def __init__(self, url: str | None = None, token: str | None = None, *, timeout: float = 600) -> None:
        """The address and the token default to OUTSIFT_URL and OUTSIFT_TOKEN. `timeout` is in seconds."""
        url, token = url or os.environ.get("OUTSIFT_URL"), token or os.environ.get("OUTSIFT_TOKEN")
        if not url or not token:
            raise ValueError("Give the server's address and a token, or set OUTSIFT_URL and OUTSIFT_TOKEN.")
        self.url = url.rstrip("/").removesuffix("/api/v1")
        headers = {"Authorization": f"Bearer {token.strip()}"}
        self._http = httpx2.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def request(self, method: str, path: str, json: Any = None, **options: Any) -> Any:
        """Any route of the API, by its path under /api/v1. Gives its JSON, or None if it has no body."""
        reply = _accepted(self._http.request(method, path, json=json, **options))
        return reply.json() if reply.content else None

    def download(self, path: str, to: FilePath) -> Path:
        """Save a file, such as /sessions/1/answers.csv. One that breaks off leaves what was there before."""
        target = Path(to)
        part = target.with_name(f"{target.name}.part")
        try:
            with part.open("wb") as file:
                self._stream(path, file)
            return part.replace(target)
        finally:
            part.unlink(missing_ok=True)

    def add_person(self, name: str, role: Literal["annotator", "admin"] = "annotator") -> Person:
        return Person.model_validate(self.request("POST", "/users", {"name": name, "role": role}))

    def upload(
        self,
        data: Data | FilePath,
        name: str | None = None,
        *,
        types: Mapping[str, str] | None = None,
        spellings: Mapping[str, str] | None = None,
        vectors: ArrayLike | FilePath | None = None,
    ) -> Dataset:
        """Upload a data frame, a dict of columns or a file, and wait until it has been imported.

        `types` and `spellings` correct columns by name, or mark them as a `score`, a `label` or a `vector`.
        `vectors` is a matrix or an .npy file with a line for each row.
        """
        library: Library | None = None
        files: dict[str, tuple[str, IO[bytes]]]
        with ExitStack() as opened:
            if isinstance(data, str | os.PathLike):
                files = {"file": (name or Path(data).name, opened.enter_context(Path(data).open("rb")))}
            else:
                library = _write_frame(data, file := opened.enter_context(TemporaryFile()))
                files = {"file": (name or "Data frame", file)}
            if isinstance(vectors, str | os.PathLike):
                files["vectors"] = "vectors.npy", opened.enter_context(Path(vectors).open("rb"))
            elif vectors is not None:
                import numpy as np

                np.save(file := opened.enter_context(TemporaryFile()), np.asarray(vectors), allow_pickle=False)
                files["vectors"] = "vectors.npy", file
            path = f"/datasets/{self.request('POST', '/datasets', files=files)['id']}"
        try:
            found = self._settled(path, ("importing",), None)
            if types or spellings:
                found = self.request("PATCH", path, {"types": dict(types or {}), "spellings": dict(spellings or {})})
        except errors.Refused:
            with suppress(errors.Refused):  # The caller never learns its id, so nobody else would delete it.
                self.request("DELETE", path)
            raise
        return Dataset.model_validate(found | {"library": library})

    def start(self, dataset: Dataset | int, annotators: Iterable[Person | int | str] = (), **settings: Any) -> Session:
        """Start a session. An annotator is a person, an id or a name; `settings` are those of POST /sessions."""
        people = [person.id if isinstance(person, Person) else person for person in annotators]
        team = {
            "annotators": [person for person in people if not isinstance(person, str)],
            "new_annotators": [person for person in people if isinstance(person, str)],
        }
        if isinstance(settings.get("based_on"), Session):
            settings["based_on"] = settings["based_on"].id
        id, library = _id_and_library(dataset)
        given = {field: value for field, value in team.items() if value} | settings | {"dataset_id": id}
        return Session(self, self.request("POST", "/sessions", given)["id"], library)

    def start_scan(self, dataset: Dataset | int, *, text: str, folder: str, **settings: Any) -> Scan:
        """Start a scan on the server, where people can review it. `settings` are those of POST /scans."""
        id, library = _id_and_library(dataset)
        given = settings | {"dataset_id": id, "text_column": text, "folder_column": folder}
        return Scan(self, self.request("POST", "/scans", given)["id"], library)

    def session(self, id: int) -> Session:
        return Session(self, id)

    def scan(self, id: int) -> Scan:
        return Scan(self, id)

    def questions(self, session: Session | int) -> Iterator[Question]:
        """Your questions, until there is none for now. Answer or skip each before you take the next."""
        id = session.id if isinstance(session, Session) else session
        last = None
        while found := self.request("POST", f"/sessions/{id}/next"):
            if found["id"] == last:  # It would come back for ever.
                raise RuntimeError("Answer or skip each question before you take the next.")
            last = found["id"]
            yield Question.model_validate(found)

    def answer(self, question: Question, same: Iterable[Row | int]) -> bool:
        """Tick the options that are the same kind as the target. False if the question was no longer wanted."""
        rows = [row.row if isinstance(row, Row) else int(row) for row in same]
        try:
            self.request("POST", f"/questions/{question.id}/answer", {"same": rows})
        except errors.Conflict:
            return False
        return True

    def skip(self, question: Question) -> None:
        self.request("POST", f"/questions/{question.id}/skip")

    def _settled(self, path: str, busy: Sequence[str], timeout: float | None) -> Any:
        started = time.monotonic()
        while (found := self.request("GET", path))["status"] in busy:
            waited = time.monotonic() - started
            if timeout is not None and waited >= timeout:
                raise TimeoutError(f"{path} is still {found['status']} after {timeout:g} seconds.")
            time.sleep(min(_LONGEST_PAUSE, _FIRST_PAUSE + waited / 10))
        if found["status"] == "failed":
            raise errors.Refused(found["error"])
        return found

    def _stream(self, path: str, file: IO[bytes]) -> None:
        with self._http.stream("GET", path) as reply:
            file.writelines(_accepted(reply).iter_bytes())

    def _frame(self, path: str, library: Library | None) -> Any:
        import arro3.io

        from outsift.library.frames import from_arrow

        self._stream(path, file := io.BytesIO())
        file.seek(0)
        return from_arrow(arro3.io.read_parquet(file).read_all(), library)


class Session:
    """A session on the server, as an admin steers it."""

    def __init__(self, client: Client, id: int, library: Library | None = None) -> None:
        self.id, self.url = id, f"{client.url}/sessions/{id}"
        self._client, self._path, self._library = client, f"/sessions/{id}", library

    def __repr__(self) -> str:
        return f"<Session {self.url}>"

    def state(self) -> SessionState:
        return SessionState.model_validate(self._client.request("GET", self._path))

    def wait(self, *, until_done: bool = False, timeout: float | None = None) -> SessionState:
        """Until it needs people or is done. With `until_done`, also while people work. A failure is raised."""
        busy = ("computing", "asking", "reviewing", "paused") if until_done else ("computing",)
        return SessionState.model_validate(self._client._settled(self._path, busy, timeout))

    def kinds(self, *, pending: bool | None = None) -> list[Kind]:
        """With `pending=True`, those that await the admin's decision."""
        found = self._client.request(
            "GET", f"{self._path}/kinds", params={} if pending is None else {"pending": pending}
        )
        return [Kind.model_validate(kind) for kind in found["kinds"]]

    def decide(self, belongs: Mapping[int, bool]) -> None:
        """Say whether kinds belong, by their ids."""
        decisions = [{"id": int(id), "belongs": bool(word)} for id, word in belongs.items()]
        self._client.request("POST", f"{self._path}/kinds", {"decisions": decisions})

    def overrule(self, row: int, belongs: bool | None) -> None:
        """Give one row's verdict. None takes that back."""
        self._client.request("PUT", f"{self._path}/rows/{row}", {"belongs": None if belongs is None else bool(belongs)})

    def results(self, rows: Literal["outliers", "all", "cleaned"] = "outliers", library: Library | None = None) -> Any:
        """The export as a data frame: of `library`, or else of the one that was uploaded, or else of any installed."""
        return self._client._frame(f"{self._path}/export.parquet?rows={rows}", library or self._library)

    def save_model(self, path: FilePath) -> Path:
        """For `outsift.load` and `outsift check`. The file holds rows of the data."""
        return self._client.download(f"{self._path}/model", path)


class Scan:
    """A scan on the server."""

    def __init__(self, client: Client, id: int, library: Library | None = None) -> None:
        self.id, self.url = id, f"{client.url}/scans/{id}"
        self._client, self._path, self._library = client, f"/scans/{id}", library

    def __repr__(self) -> str:
        return f"<Scan {self.url}>"

    def wait(self, *, timeout: float | None = None) -> ScanState:
        return ScanState.model_validate(self._client._settled(self._path, ("computing",), timeout))

    def results(self, rows: Literal["outliers", "all"] = "outliers", library: Library | None = None) -> Any:
        """The export as a data frame, once the scan is done."""
        self.wait()
        return self._client._frame(f"{self._path}/export.parquet?rows={rows}", library or self._library)


def _id_and_library(dataset: Dataset | int) -> tuple[int, Library | None]:
    return (dataset.id, dataset.library) if isinstance(dataset, Dataset) else (int(dataset), None)


def _accepted(reply: httpx2.Response) -> httpx2.Response:
    if reply.is_success:
        return reply
    reply.read()
    try:
        message = reply.json()["detail"]
    except ValueError, KeyError, TypeError:  # a proxy's page, or another program's
        message = f"{reply.url} gave {reply.status_code} {reply.reason_phrase}. Is that the address of Outsift?"
    raise _REFUSALS.get(reply.status_code, errors.Refused)(message)


def _write_frame(data: Data, file: IO[bytes]) -> Library | None:
    """As Parquet, in which no row can be taken for a header or a total, so that rows keep their positions."""
    import arro3.io
    from arro3.core import Array, DataType, Table

    from outsift.library import frames

    columns: dict[str, Any] = {
        name: Array(frames.as_cells(values), DataType.large_string())
        for name, values in frames.columns_of(data).items()
    }
    if not columns:
        raise errors.Refused("The frame has no columns.")
    arro3.io.write_parquet(Table.from_pydict(columns), file, compression="zstd(1)")
    return frames.library_of(data)
