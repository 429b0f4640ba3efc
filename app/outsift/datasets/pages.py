from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile

from outsift.accounts.access import ADMIN
from outsift.base.errors import NotFound
from outsift.base.fields import Id, Name, Page
from outsift.core.table import ColumnType
from outsift.datasets import copies, service
from outsift.datasets.columns import Spelling
from outsift.datasets.models import Dataset, Status
from outsift.datasets.rows import ready, rows_at
from outsift.datasets.schemas import LayoutChoice
from outsift.reading.delimited import SEPARATORS
from outsift.reading.text import ENCODINGS
from outsift.storage.db import find, reading, writing
from outsift.storage.space import deleting
from outsift.web.templating import redirect, render

router = APIRouter(prefix="/datasets", dependencies=ADMIN)


DATASETS_A_PAGE = 30
COLUMNS_A_PAGE = 40
ROWS_A_PAGE = 15


@router.get("")
def list_datasets(request: Request, page: Page = 1) -> Response:
    with reading() as db:
        datasets, total = service.newest(db, (page - 1) * DATASETS_A_PAGE, DATASETS_A_PAGE), service.count(db)
    paging = {"page": page, "total": total, "size": DATASETS_A_PAGE}
    return render(request, "datasets/list.html", datasets=datasets, paging=paging, limits=service.limits())


@router.post("")
def upload_dataset(request: Request, file: UploadFile, vectors: UploadFile | None = None) -> Response:
    chosen = vectors.file if vectors and vectors.filename else None  # a browser sends a field that was left empty too
    return redirect(request, f"/datasets/{service.create(file.filename or '', file.file, chosen)}")


@router.get("/{dataset_id}")
def show_dataset(request: Request, dataset_id: Id, page: Page = 1, columns: Page = 1) -> Response:
    with reading() as db:
        dataset = find(db, Dataset, dataset_id)
        positions = range((page - 1) * ROWS_A_PAGE, page * ROWS_A_PAGE)
        return render(
            request,
            "datasets/dataset.html",
            dataset=dataset,
            uses=service.uses(db, dataset_id),
            holders=copies.holders(db, dataset_id),
            rows=rows_at(db, dataset_id, positions) if dataset.status == Status.READY else {},
            row_paging={"page": page, "total": dataset.rows, "size": ROWS_A_PAGE},
            shown=range(len(dataset.names))[(columns - 1) * COLUMNS_A_PAGE : columns * COLUMNS_A_PAGE],
            column_paging={"page": columns, "total": len(dataset.names), "size": COLUMNS_A_PAGE, "param": "columns"},
            sheets={sheet: sheet for sheet in dataset.sheets},
            encodings=ENCODINGS,
            separators=SEPARATORS,
        )


@router.get("/{dataset_id}/progress")
def show_progress(request: Request, dataset_id: Id) -> Response:
    with reading() as db:
        dataset = find(db, Dataset, dataset_id)
    if dataset.status != Status.IMPORTING:
        return redirect(request, f"/datasets/{dataset_id}")
    return render(request, "datasets/progress.html", dataset=dataset)


@router.post("/{dataset_id}/columns/{index}")
def correct_type(request: Request, dataset_id: Id, index: Id, type: Annotated[ColumnType, Form()]) -> Response:
    dataset = service.correct_columns(dataset_id, {_name_at(dataset_id, index): type}, {})
    return _column_changed(request, dataset, index)


@router.post("/{dataset_id}/columns/{index}/spelling")
def correct_spelling(request: Request, dataset_id: Id, index: Id, spelling: Annotated[Spelling, Form()]) -> Response:
    dataset = service.correct_columns(dataset_id, {}, {_name_at(dataset_id, index): spelling})
    return _column_changed(request, dataset, index)


def _name_at(dataset_id: int, index: int) -> str:
    with reading() as db:
        names = ready(db, dataset_id).names
    if index >= len(names):
        raise NotFound("There is no such column.")
    return names[index]


def _column_changed(request: Request, dataset: Dataset, index: int) -> Response:
    return render(request, "datasets/column_changed.html", dataset=dataset, index=index, column=dataset.columns[index])


@router.post("/{dataset_id}/layout")
def read_again(request: Request, dataset_id: Id, choice: Annotated[LayoutChoice, Form()]) -> Response:
    with writing() as db:
        service.read_again(db, dataset_id, choice.layout())
    return redirect(request, f"/datasets/{dataset_id}")


@router.post("/{dataset_id}/name")
def rename_dataset(request: Request, dataset_id: Id, name: Annotated[Name, Form()]) -> Response:
    with writing() as db:
        service.rename(db, dataset_id, name)
    return redirect(request, f"/datasets/{dataset_id}")


@router.post("/{dataset_id}/delete")
def delete_dataset(request: Request, dataset_id: Id) -> Response:
    with deleting() as db:
        service.delete(db, dataset_id)
    return redirect(request, "/datasets")
