from typing import Annotated

from fastapi import APIRouter, File, Query, Response, UploadFile
from pydantic import BaseModel

from outsift.accounts.access import ADMIN
from outsift.base.fields import Id
from outsift.datasets import export, service
from outsift.datasets.models import Dataset
from outsift.datasets.rows import ready, rows_at
from outsift.datasets.schemas import Created, DatasetChange, DatasetList, DatasetOut, LayoutChoice, Row, RowList
from outsift.storage.db import find, reading, writing
from outsift.storage.space import deleting

router = APIRouter(prefix="/datasets", dependencies=ADMIN)

Limit = Annotated[int, Query(ge=0, le=10_000)]


class Upload(BaseModel, extra="forbid"):
    file: UploadFile
    vectors: UploadFile | None = None


@router.post("")
def upload_dataset(upload: Annotated[Upload, File()]) -> Created:
    """Upload a CSV, TSV, Excel, JSON or Parquet file, or a ZIP of folders of documents. Poll until it is ready.

    `vectors` is an .npy file with a line for each row, which becomes the column `embedding`.
    """
    vectors = upload.vectors.file if upload.vectors else None
    return Created(id=service.create(upload.file.filename or "", upload.file.file, vectors))


@router.get("")
def list_datasets(offset: Id = 0, limit: Limit = 100) -> DatasetList:
    """The newest first."""
    with reading() as db:
        return DatasetList.model_validate({"datasets": service.newest(db, offset, limit)})


@router.get("/{dataset_id}")
def show_dataset(dataset_id: Id) -> DatasetOut:
    with reading() as db:
        return DatasetOut.model_validate(find(db, Dataset, dataset_id))


@router.patch("/{dataset_id}")
def change_dataset(dataset_id: Id, change: DatasetChange) -> DatasetOut:
    """Rename it, or correct types and spellings. Sessions that have begun keep the types that they began with."""
    if change.types or change.spellings:
        service.correct_columns(dataset_id, change.types, change.spellings)
    with writing() as db:
        if change.name:
            service.rename(db, dataset_id, change.name)
        return DatasetOut.model_validate(find(db, Dataset, dataset_id))


@router.put("/{dataset_id}/layout")
def read_again(dataset_id: Id, choice: LayoutChoice) -> DatasetOut:
    """Import the same upload with another encoding, separator, sheet or header, unless it has a session or scan."""
    with writing() as db:
        return DatasetOut.model_validate(service.read_again(db, dataset_id, choice.layout()))


@router.delete("/{dataset_id}", status_code=204)
def delete_dataset(dataset_id: Id) -> None:
    """Refused while it has sessions or scans."""
    with deleting() as db:
        service.delete(db, dataset_id)


@router.get("/{dataset_id}/rows")
def list_rows(dataset_id: Id, offset: Id = 0, limit: Limit = 100) -> RowList:
    with reading() as db:
        found = rows_at(db, dataset_id, range(offset, offset + limit))
    return RowList(rows=[Row(row=position, values=cells) for position, cells in found.items()])


@router.get("/{dataset_id}/unreadable.csv", response_class=export.CsvResponse)
def list_unreadable(dataset_id: Id) -> Response:
    """The files of a ZIP that were left out, each with the reason."""
    with reading() as db:
        return export.download("unreadable", ["path", "reason"], ready(db, dataset_id).unreadable, "csv")
