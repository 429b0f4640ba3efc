"""A made-up collection with every sort of document in it, and scanning it over HTTP."""

import csv
import io
import zipfile
from dataclasses import dataclass

from python_calamine import CalamineWorkbook

from outsift.samples.collection import Message, messages
from tests.support.people import People, table
from tests.support.server import Client

_TYPICAL = {one.topic: one.text for one in messages()}
_CHOIR = next(one.text for one in messages() if "choir" in one.text)

DOCUMENTS = [
    *messages(),
    Message("Billing", " ... ", "Billing"),
    Message("", _TYPICAL["Delivery"], "Delivery"),
    Message("Repairs", f"=<script>%_ß\0 {_TYPICAL['Billing']}", "Billing"),
    Message("Delivery", f"{_CHOIR} Sopranos may sing too.", None),
]
EMPTY_ROW, UNFILED_ROW, HOSTILE_ROW, CHOIR_ROW = range(len(DOCUMENTS) - 4, len(DOCUMENTS))
FOLDERS = ["Billing", "Delivery", "Repairs", "Signing in"]
MISFILED = {row for row, one in enumerate(DOCUMENTS) if one.folder and one.topic not in (None, one.folder)}
STRAYS = {row for row, one in enumerate(DOCUMENTS) if one.topic is None}


def as_csv(documents=DOCUMENTS):
    text = io.StringIO()
    lines = ([f"{row:04}", one.text, one.folder] for row, one in enumerate(documents))
    csv.writer(text).writerows([["ticket", "message", "queue"], *lines])
    return text.getvalue().encode()


def as_files():
    """Paths and contents, with one file that cannot be read."""
    files = {f"{one.folder}/{row}.txt": one.text for row, one in enumerate(messages())}
    return files | {"Billing/blank.txt": "", "Repairs/broken.pdf": "not a PDF"}


def as_zip(more=None):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path, text in (as_files() | (more or {})).items():
            archive.writestr(path, text)
    return content.getvalue()


@dataclass
class Scanned:
    admin: Client
    dataset_id: int
    id: int

    @classmethod
    def start(cls, admin, dataset_id=None, **settings):
        dataset_id = dataset_id or admin.upload(as_csv())["id"]
        request = {"dataset_id": dataset_id, "text_column": "message", "folder_column": "queue"} | settings
        return cls(admin, dataset_id, admin.api("POST", "/scans", request)["id"])

    @property
    def path(self):
        return f"/scans/{self.id}"

    def done(self):
        self.admin.wait(self.path, "done")
        return self

    def get(self, path="", **query):
        return self.admin.api("GET", self.path + path, params=query)

    def listed(self, **query):
        return self.get("/documents", **query)["documents"]

    def rows(self, **query):
        return [entry["row"] for entry in self.listed(**query)]

    def decide(self, row, decision, **details):
        return self.admin.put(f"/api/v1{self.path}/documents/{row}/decision", json={"decision": decision, **details})

    def undo(self, row):
        self.admin.api("DELETE", f"{self.path}/documents/{row}/decision")

    def export(self, rows="all"):
        return table(self.admin, f"{self.path}/export.csv?rows={rows}")

    def people(self, annotators, topics=None):
        """Simulated annotators for the verification session, who know each document's true folder."""
        topics = topics or [one.topic for one in DOCUMENTS]
        kinds = [topic or f"stray {row}" for row, topic in enumerate(topics)]
        return People(self.admin, annotators, self.get()["session_id"], kinds)


def sheet_of(content):
    """A workbook's first sheet, as a list of rows."""
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
