"""Text to vectors, offline: the mean of WordLlama's static token vectors.

WordLlama's two data files are read directly, because its own loader fails with tokenizers 1.0 and is slow to import.
"""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from scipy.sparse import csr_array
from tokenizers import CompiledTokenizer, Tokenizer

DIMENSIONS = 256
MAX_CHARACTERS = 10_000
"""Only this much of a text is read."""
_BATCH = 1024


def embed(texts: Sequence[str]) -> NDArray[np.float32]:
    """One row of unit length for each text; a blank text gives a row of zeros."""
    tokenizer, token_vectors = _model()
    vectors = np.empty((len(texts), DIMENSIONS), np.float32)
    for start in range(0, len(texts), _BATCH):
        batch = [" ".join(text[:MAX_CHARACTERS].split()) for text in texts[start : start + _BATCH]]
        tokens = [encoding.ids for encoding in tokenizer.encode_batch(batch, add_special_tokens=False)]
        ends = np.cumsum([0, *map(len, tokens)])
        ids = np.fromiter((token for row in tokens for token in row), np.int32, ends[-1])
        counts = csr_array((np.ones(len(ids), np.float32), ids, ends), shape=(len(batch), len(token_vectors)))
        vectors[start : start + _BATCH] = unit_rows(counts @ token_vectors)
    return vectors


def unit_rows(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each row divided by its length; a row of zeros stays one."""
    return np.divide(vectors, np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12))


@cache
def _model() -> tuple[CompiledTokenizer, NDArray[np.float32]]:
    wheel = distribution("wordllama")
    tokenizer = Tokenizer.from_file(str(wheel.locate_file("wordllama/tokenizers/l2_supercat_tokenizer_config.json")))
    weights = load_file(str(wheel.locate_file("wordllama/weights/l2_supercat_256.safetensors")))
    return tokenizer.compile(), weights["embedding.weight"].astype(np.float32)
