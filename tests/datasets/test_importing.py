"""The import job and the stored rows, called in this process."""

import io
import random

import pytest
from sqlalchemy import func, select

from outsift.base.errors import Conflict
from outsift.datasets import importing, service
from outsift.datasets.models import Block, Chunk, Dataset
from outsift.datasets.rows import stream
from outsift.reading.files import read_table
from outsift.reading.source import Layout
from outsift.storage.db import find, reading, writing
from tests.datasets.files import as_csv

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


def test_a_fault_on_the_last_line_leaves_nothing_half_imported(monkeypatch):
    monkeypatch.setattr(importing, "_TRANSACTION_BYTES", 30_000)
    dataset_id = service.create("stock.csv", io.BytesIO(CONTENT + b"1;2;3;4\n"))
    importing.run(dataset_id)
    dataset = load(dataset_id)
    assert (dataset.status, dataset.rows, stored(Block)) == ("failed", 0, 0)
    assert dataset.error.startswith("Line 9,002 has 4 cells")
