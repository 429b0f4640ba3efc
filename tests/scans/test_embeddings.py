"""Whole scans with the real MiniLM, from the hub and from a folder."""

import csv
import io
import os
import shutil

import pytest
from huggingface_hub import hf_hub_download

from outsift.core.scan.encoder import MINILM_REPOSITORY, MINILM_REVISION
from tests.scans.collection import DOCUMENTS, MISFILED, as_csv

NOTE_NETWORK = """
import sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and print(event, file=sys.stderr))
"""


@pytest.fixture(scope="module")
def minilm():
    names = ("onnx/model_quantized.onnx", "tokenizer.json")
    try:
        return [hf_hub_download(MINILM_REPOSITORY, name, revision=MINILM_REVISION) for name in names]
    except OSError as error:
        pytest.skip(f"MiniLM cannot be downloaded here: {error}")


def test_minilm_and_a_local_model_find_the_same_and_ask_no_server_once_downloaded(install, minilm):
    machine = install("sqlite")
    (machine.folder / "desk.csv").write_bytes(as_csv())
    (machine.folder / "sitecustomize.py").write_text(NOTE_NETWORK)
    machine.env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(machine.folder), machine.env.get("PYTHONPATH")]))
    for file, name in zip(minilm, ("model.onnx", "tokenizer.json"), strict=True):
        shutil.copy(file, machine.folder / name)
    results = []
    for embedding in ("minilm", str(machine.folder)):
        machine.env["OUTSIFT_EMBEDDING"] = embedding
        results.append(machine.run("scan", "desk.csv"))
        assert "socket." not in results[-1].stderr
    assert results[0].stdout.splitlines() == results[1].stdout.splitlines()
    lines = csv.DictReader(io.StringIO(results[0].stdout.removeprefix("\ufeff")))
    found = {int(line["ticket"]): line["outsift_suggested_folder"] for line in lines if line["outsift_type"] == "M"}
    assert found == {row: DOCUMENTS[row].topic for row in MISFILED}
