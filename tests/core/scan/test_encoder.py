import os

import huggingface_hub
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, pre_tokenizers

from outsift.core.scan import encoder
from outsift.core.scan.encoder import load_encoder
from outsift.core.scan.result import MINILM, ScanError, ScanSettings
from outsift.core.scan.scan import scan


@pytest.fixture
def model_folder(tmp_path):
    """A model that gives each of its three tokens an axis."""
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "oil": 1, "goal": 2}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(tmp_path / "tokenizer.json")
    graph = helper.make_graph(
        [helper.make_node("Gather", ["axes", "input_ids"], ["tokens"])],
        "tiny",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "length"])],
        [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, ["texts", "length", 3])],
        [numpy_helper.from_array(np.eye(3, dtype=np.float32), "axes")],
    )
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, tmp_path / "model.onnx")
    return tmp_path


def test_a_local_model_gives_the_mean_of_its_tokens_without_the_padding(model_folder):
    vectors = load_encoder(str(model_folder))(["oil oil oil goal goal goal goal", "goal", "oil " * 1000])
    np.testing.assert_allclose(vectors, [[0, 0.6, 0.8], [0, 0, 1], [0, 1, 0]], atol=1e-6)


def test_a_scan_uses_the_model_that_its_settings_name(model_folder):
    settings = ScanSettings(method="kjnn", embedding=str(model_folder))
    texts = ["oil cat", "oil dog", "oil eel", "goal cat", "goal dog", "goal eel"]
    result = scan(texts, list("aaabbb"), settings)
    np.testing.assert_allclose(result.nearest_similarity[0, :3], [1, 1, 0.75], atol=1e-5)


@pytest.fixture
def empty_cache(monkeypatch):
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, revision: None)


def test_minilm_is_read_from_where_the_hub_puts_it(model_folder, empty_cache, monkeypatch):
    files = {"onnx/model_quantized.onnx": "model.onnx", "tokenizer.json": "tokenizer.json"}
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda _, name, revision: str(model_folder / files[name]))
    assert load_encoder(MINILM)(["oil"]).tolist() == [[0, 1, 0]]


def test_the_runtime_s_telemetry_is_turned_off(model_folder, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    load_encoder(str(model_folder))
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_failed_download_says_what_to_do(empty_cache, monkeypatch):
    def offline(*_, revision):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    with pytest.raises(ScanError, match=r"could not be downloaded.*into a folder.*offline embedding"):
        load_encoder(MINILM)


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setattr(encoder, "find_spec", lambda _: None)
    with pytest.raises(ScanError, match=r"outsift\[onnx\]"):
        load_encoder(MINILM)


def test_a_broken_or_missing_model_is_refused(model_folder):
    (model_folder / "model.onnx").write_text("not a model")
    with pytest.raises(ScanError, match="does not work as a text embedding"):
        load_encoder(str(model_folder))
    with pytest.raises(ScanError, match=r"model\.onnx and tokenizer\.json"):
        load_encoder(str(model_folder / "elsewhere"))
