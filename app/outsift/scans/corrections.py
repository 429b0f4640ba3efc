"""The downloads that hold only the moves which people made or confirmed, and none on the scan's word alone."""

from collections.abc import Iterator
from itertools import chain, count
from pathlib import PurePosixPath

import numpy as np
from fastapi import Response

from outsift.core.names import fold
from outsift.datasets import export as tables
from outsift.datasets.rows import load_columns, ready, stream
from outsift.reading.documents import FIRST_LEVEL, TOP_FOLDER
from outsift.scans.export import decided_by, file_name
from outsift.scans.models import Scan
from outsift.scans.standing import standing
from outsift.storage.db import find, reading


def corrected_file(scan_id: int, format: tables.Format) -> Response:
    """The file's own columns and rows. Only the folder cells of the moved documents differ."""
    with reading() as db:
        scan = find(db, Scan, scan_id)
        now, dataset = standing(db, scan), ready(db, scan.dataset_id)
    column = dataset.names.index(scan.folder_column)

    def lines() -> Iterator[list[str]]:
        for row, cells in stream(dataset, range(dataset.rows)):
            if now.moved[row]:
                cells[column] = now.folder_names[now.final_folder[row]]
            yield cells

    return tables.download(file_name(scan, "corrected"), dataset.names, lines(), format)


def moves(scan_id: int, format: tables.Format) -> Response:
    """One line for each moved document. For a ZIP, it has the file's path, and a new one that no other file has."""
    with reading() as db:
        scan = find(db, Scan, scan_id)
        now, dataset = standing(db, scan), ready(db, scan.dataset_id)
        taken = {fold(path) for path, _ in dataset.unreadable}
    rows = np.flatnonzero(now.moved).tolist()
    header = ["row", "from_folder", "to_folder", "decided_by"]
    lines = [
        [row + 1, now.name_of(now.overview.folder[row]), now.name_of(now.final_folder[row]), decided_by(now, row)]
        for row in rows
    ]
    if dataset.format == "documents":
        paths, folders = load_columns(dataset, [dataset.names.index("path"), dataset.names.index("folder")])
        taken.update(map(fold, paths))
        header[:1] = ["from_path", "to_path"]
        for row, line in zip(rows, lines, strict=True):
            to = now.folder_names[now.final_folder[row]]
            line[:1] = [paths[row], _free(new_path(paths[row], folders[row], to, scan.folder_column), taken)]
    return tables.download(file_name(scan, "moves"), header, lines, format)


def new_path(path: str, folder: str, to: str, folder_column: str) -> PurePosixPath:
    """It stays under the collection's root, whatever name was typed. A move between top folders keeps subfolders."""
    *parents, name = PurePosixPath(path).parts
    own = [] if folder == TOP_FOLDER else folder.split("/")
    below = own[1:] if folder_column == FIRST_LEVEL else []
    into = [] if to == TOP_FOLDER else [part for part in to.replace("\\", "/").split("/") if part.strip(". ")]
    return PurePosixPath(*parents[: len(parents) - len(own)], *into, *below, name)


def _free(path: PurePosixPath, taken: set[str]) -> str:
    """Takes the path, or a numbered one. Case does not tell files apart on every system."""
    paths = chain([path], (path.with_stem(f"{path.stem} ({number})") for number in count(2)))
    free = next(name for name in map(str, paths) if fold(name) not in taken)
    taken.add(fold(free))
    return free
