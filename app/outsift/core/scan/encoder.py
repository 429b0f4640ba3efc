"""The embedding that a scan's settings name: the offline one, MiniLM, or an ONNX model in a folder."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import CompiledTokenizer, Padding, Tokenizer, Truncation

from outsift.core.features.embedding import embed, unit_rows
from outsift.core.features.projection import Matrix
from outsift.core.scan.counts import batches
from outsift.core.scan.result import MINILM, STATIC, ScanError

MINILM_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MINILM_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_MINILM_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_MODEL_FILES = ("model.onnx", "onnx/model.onnx", "model_quantized.onnx", "onnx/model_quantized.onnx")
_MAX_TOKENS = 256
_BATCH = 16

Encoder = Callable[[Sequence[str]], Matrix]


def load_encoder(embedding: str) -> Encoder:
    """A function from one or more texts to rows of unit length."""
    if embedding == STATIC:
        return embed
    if not (find_spec("onnxruntime") and find_spec("huggingface_hub")):
        raise ScanError(f"This embedding needs `pip install 'outsift[onnx]'`. The embedding '{STATIC}' needs nothing.")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read at the import.
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for Windows, and for a program that had imported it already
    model, tokenizer = _download_minilm() if embedding == MINILM else _find_model(Path(embedding))
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Idle threads would starve the server.
    try:
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        encoder = partial(_encode, session, Tokenizer.from_file(tokenizer).compile())
        encoder(["test"])
    except Exception as error:  # The errors of both libraries share no narrower class.
        raise ScanError(f"{model} does not work as a text embedding: {error}") from error
    return encoder


def _download_minilm() -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    def download(name: str) -> str:
        """The hub's client goes online even for a file that it has, so its cache is asked first."""
        cached = try_to_load_from_cache(MINILM_REPOSITORY, name, revision=MINILM_REVISION)
        return cached if isinstance(cached, str) else hf_hub_download(MINILM_REPOSITORY, name, revision=MINILM_REVISION)

    try:
        model, tokenizer = (Path(download(name)) for name in _MINILM_FILES)
    except Exception as error:  # The hub, its HTTP client and the disk each raise their own.
        raise ScanError(
            f"MiniLM could not be downloaded ({type(error).__name__}). Allow this machine to reach huggingface.co, or "
            f"copy {' and '.join(_MINILM_FILES)} from {MINILM_REPOSITORY} into a folder and set the embedding to "
            f"that folder, or use the offline embedding '{STATIC}'."
        ) from error
    return model, tokenizer


def _find_model(folder: Path) -> tuple[Path, Path]:
    model = next((folder / name for name in _MODEL_FILES if (folder / name).is_file()), None)
    if model is None or not (folder / "tokenizer.json").is_file():
        raise ScanError(
            f"The embedding must be '{STATIC}', '{MINILM}' or a folder that holds model.onnx and tokenizer.json, "
            f"and '{folder}' is none of these."
        )
    return model, folder / "tokenizer.json"


def _encode(session: Any, tokenizer: CompiledTokenizer, texts: Sequence[str]) -> Matrix:
    """The mean of the model's token vectors. Texts of like length go together, so that little is padding."""
    order = np.argsort([len(text) for text in texts], kind="stable")
    parts = []
    for batch in batches(len(texts), _BATCH):
        encodings = tokenizer.encode_batch(
            [texts[index] for index in order[batch]], padding=Padding(), truncation=Truncation(_MAX_TOKENS)
        )
        ids = np.array([encoding.ids for encoding in encodings], np.int64)
        mask = np.array([encoding.attention_mask for encoding in encodings], np.int64)
        offered = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        output = session.run(None, {wanted.name: offered[wanted.name] for wanted in session.get_inputs()})[0]
        pooled = output if output.ndim == 2 else np.einsum("dt,dtv->dv", mask, output)
        parts.append(unit_rows(pooled.astype(np.float32)))
    return np.vstack(parts)[np.argsort(order)]
