"""The import job and the stored rows, called in this process."""

import errno
import io
import random
import shutil
from types import SimpleNamespace

import orjson
import pytest
from sqlalchemy import func, select, update

from outsift.base.errors import Conflict
from outsift.core.features.values import parse_dates, parse_numbers
from outsift.core.table import ColumnType
from outsift.datasets import importing, service
from outsift.datasets.columns import Spelling
from outsift.datasets.models import Block, Chunk, Dataset
from outsift.datasets.rows import stream
from outsift.reading.files import read_table
from outsift.reading.source import Layout
from outsift.storage import space
from outsift.storage.db import find, reading, writing
from tests.datasets.files import as_csv, as_zip

ROWS = [[str(n), f"{n % 97},5", f'Straße "{n}"' if n % 1000 == 7 else "kettle"] for n in range(9000)]
CONTENT = as_csv([["n", "price", "label"], *ROWS], ";").encode()

pytestmark = pytest.mark.usefixtures("database")


@pytest.fixture
def dataset_id(database, monkeypatch):
    monkeypatch.setattr(service, "_CHUNK_BYTES", 30_000)
    monkeypatch.setattr(importing, "_TRANSACTION_BYTES", 30_000)
    return service.create("stock.csv", io.BytesIO(CONTENT))


def load(dataset_id):
    with reading() as db:
        return find(db, Dataset, dataset_id)


def stored(model):
    with reading() as db:
        return db.scalar(select(func.count()).select_from(model))


def all_rows(dataset_id):
    dataset = load(dataset_id)
    return [cells for _, cells in stream(dataset, range(dataset.rows))]


def midway(monkeypatch, happen):
    """Has something happen once, between two of the import's transactions."""
    batches = importing._batches

    def interrupted(*arguments):
        monkeypatch.setattr(importing, "_batches", batches)
        for number, batch in enumerate(batches(*arguments)):
            if number == 3:
                happen()
            yield batch

    monkeypatch.setattr(importing, "_batches", interrupted)


def test_stored_rows_can_be_loaded_looked_up_and_searched(dataset_id, tmp_path):
    importing.run(dataset_id)
    (tmp_path / "stock.csv").write_bytes(CONTENT)
    direct, dataset = read_table(tmp_path / "stock.csv"), load(dataset_id)
    table = service.load_table(dataset_id, dataset.types)
    assert [(c.name, c.type, list(c.cells)) for c in table.columns] == [
        (c.name, c.type, list(c.cells)) for c in direct.columns
    ]
    order = random.Random(0).sample(range(9000), 9000)
    assert list(stream(dataset, order)) == [(position, ROWS[position]) for position in order]
    with reading() as db:
        assert service.rows_at(db, dataset_id, [8999, 9000, 3]) == {8999: ROWS[8999], 3: ROWS[3]}
        assert service.search(db, dataset_id, 'STRASSE "', order, 4) == [n for n in order if n % 1000 == 7][:4]
        assert service.search(db, dataset_id, '","', order, 4) == []
    price = dataset.columns[1]
    assert price.places(["-3", "48,5", "1.000", "n/a"]) == pytest.approx(
        [0, 0.5, 1, float("nan")], abs=0.03, nan_ok=True
    )


def test_a_killed_import_shows_no_rows_and_then_carries_on(dataset_id, monkeypatch):
    def kill():
        raise SystemExit

    midway(monkeypatch, kill)
    with pytest.raises(SystemExit):
        importing.run(dataset_id)
    with reading() as db, pytest.raises(Conflict, match="still being imported"):
        service.rows_at(db, dataset_id, [0])
    assert 0 < load(dataset_id).progress < 1
    importing.run(dataset_id)
    assert all_rows(dataset_id) == ROWS


def test_two_runs_at_once_store_each_row_once(dataset_id, monkeypatch):
    midway(monkeypatch, lambda: importing.run(dataset_id))
    importing.run(dataset_id)
    assert all_rows(dataset_id) == ROWS


def test_reading_another_way_midway_keeps_none_of_the_first_rows(dataset_id, monkeypatch):
    def read_again():
        with writing() as db:
            service.read_again(db, dataset_id, Layout(header_row=8999))

    midway(monkeypatch, read_again)
    importing.run(dataset_id)
    importing.run(dataset_id)
    assert (all_rows(dataset_id), stored(Block)) == (ROWS[-2:], 1)


def test_deleting_midway_leaves_nothing(dataset_id, monkeypatch):
    def delete():
        with writing() as db:
            service.delete(db, dataset_id)

    midway(monkeypatch, delete)
    importing.run(dataset_id)
    assert [stored(model) for model in (Dataset, Chunk, Block)] == [0, 0, 0]


def imported(content):
    importing.run(dataset_id := service.create("data", io.BytesIO(content)))
    return dataset_id


def test_the_edition_changes_with_the_rows_and_their_spelling():
    dataset_id = imported(b"a;b\n1,250;x\n2,500;y\n")
    editions = {service.edition(dataset_id)}
    service.correct_columns(dataset_id, {}, {"a": Spelling.DECIMAL_COMMA})
    editions.add(service.edition(dataset_id))
    with writing() as db:
        service.read_again(db, dataset_id, Layout(header_row=2))
    importing.run(dataset_id)
    assert len(editions | {service.edition(dataset_id)}) == 3


def test_short_rows_never_share_a_block_with_long_ones():
    texts = ["note"] * 25 + ["long " * 4000] * 5 + ["note"] * 300
    dataset_id = imported(as_zip({f"{n // 100}/{n:03}.txt": text for n, text in enumerate(texts)}))
    with reading() as db:
        blocks = db.scalars(select(Block.content)).all()
        assert service.search(db, dataset_id, "long", range(330), 9) == [25, 26, 27, 28, 29]
    assert len(blocks) < 12
    assert all(len(block) < 9000 or len(orjson.loads(block)) == 1 for block in blocks)
    assert [row[2] for row in all_rows(dataset_id)] == list(service.load_columns(load(dataset_id), [2])[0]) == texts


def test_blocks_of_one_length_as_the_first_release_stored_them_are_read(dataset_id):
    importing.run(dataset_id)
    with writing() as db:
        attempt = db.scalar(update(Dataset).values(block_rows=77, attempt=9).returning(Dataset.attempt))
        for number, start in enumerate(range(0, len(ROWS), 77)):
            content = orjson.dumps(ROWS[start : start + 77])
            db.add(Block(dataset_id=dataset_id, attempt=attempt, number=number, content=content))
    assert all_rows(dataset_id) == ROWS
    with reading() as db:
        assert service.search(db, dataset_id, "Straße", range(9000), 2) == [7, 1007]


def test_a_chosen_spelling_reaches_the_methods_and_outlasts_a_change_of_type():
    dataset_id = imported(b"day;price\n01/02/1970;1,250\n;\n02/01/1970;2,500\nn/a;3\n")
    service.correct_columns(dataset_id, {}, {"day": Spelling.MONTH_FIRST, "price": Spelling.DECIMAL_COMMA})
    service.correct_columns(dataset_id, {"day": ColumnType.TEXT}, {})
    day, price = service.load_table(dataset_id, ["date", "number"]).columns
    assert parse_dates(day.cells) == pytest.approx([1, 31, float("nan")], nan_ok=True)
    assert parse_numbers(price.cells).tolist() == [1.25, 2.5, 3]


@pytest.fixture
def disk(monkeypatch):
    """Its `free` is what the disk is said to have."""
    usage = SimpleNamespace(free=1 << 40)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    return usage


on_sqlite = pytest.mark.parametrize("backend", ["sqlite"], indirect=True)


@on_sqlite
def test_an_upload_that_would_fill_the_disk_is_refused_at_once(disk):
    disk.free = (space.HEADROOM_MEGABYTES << 20) + len(CONTENT)
    with pytest.raises(space.NoRoom, match="Free at least 1 MB"):
        service.create("stock.csv", io.BytesIO(CONTENT))
    assert [stored(model) for model in (Dataset, Chunk)] == [0, 0]


def test_an_upload_that_fails_midway_leaves_nothing(monkeypatch):
    class Failing(io.BytesIO):
        def read(self, size):
            if self.tell() > 60_000:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().read(size)

    monkeypatch.setattr(service, "_CHUNK_BYTES", 30_000)
    with pytest.raises(OSError, match="No space"):
        service.create("stock.csv", Failing(CONTENT))
    assert [stored(model) for model in (Dataset, Chunk)] == [0, 0]


@on_sqlite
def test_an_import_stops_short_of_filling_the_disk_and_can_be_repeated(disk, dataset_id, monkeypatch):
    midway(monkeypatch, lambda: setattr(disk, "free", 20 << 20))
    importing.run(dataset_id)
    assert ("disk is too full" in load(dataset_id).error, stored(Block)) == (True, 0)
    disk.free = 1 << 40
    with writing() as db:
        service.read_again(db, dataset_id, Layout())
    importing.run(dataset_id)
    assert all_rows(dataset_id) == ROWS


@on_sqlite
def test_the_reserve_is_given_up_for_a_delete_on_a_full_disk_and_then_taken_again(disk, dataset_id, database):
    reserve = database.folder / "data/outsift.db.reserve"
    assert reserve.stat().st_size == space.RESERVE_MEGABYTES << 20
    disk.free = 0
    with space.deleting() as db:
        assert not reserve.exists()
        service.delete(db, dataset_id)
    disk.free = 1 << 40
    imported(b"a,b\n1,2\n")
    assert reserve.exists()


def test_a_fault_on_the_last_line_leaves_nothing_half_imported(monkeypatch):
    monkeypatch.setattr(importing, "_TRANSACTION_BYTES", 30_000)
    dataset_id = service.create("stock.csv", io.BytesIO(CONTENT + b"1;2;3;4\n"))
    importing.run(dataset_id)
    dataset = load(dataset_id)
    assert (dataset.status, dataset.rows, stored(Block)) == ("failed", 0, 0)
    assert dataset.error.startswith("Line 9,002 has 4 cells")
