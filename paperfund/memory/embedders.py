"""Embedders, which turn text into a dense vector of unit length."""

import math
import os
from collections import Counter
from functools import cached_property, lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from paperfund.memory.errors import MemoryUnavailable
from paperfund.memory.keywords import words_of

if TYPE_CHECKING:
    from fastembed import TextEmbedding

EmbedderName = Literal["hashing", "minilm"]


class HashingEmbedder:
    """Feature hashing of words and their character 4-grams. It matches spelling, not meaning."""

    size = 512
    related = 0.25  # the cosine below which two texts are taken to have nothing in common

    def embed(self, text: str) -> list[float]:
        words = [f"<{word}>" for word in words_of(text)]
        pieces = [piece for word in words for piece in _pieces(word)]
        vector = [0.0] * self.size
        for feature, count in Counter(words + pieces).items():
            digest = _hash(feature)
            vector[(digest >> 1) % self.size] += math.sqrt(count) * (1 if digest & 1 else -1)
        length = math.hypot(*vector) or 1.0
        return [value / length for value in vector]


@lru_cache(maxsize=50_000)
def _pieces(word: str) -> tuple[str, ...]:
    return tuple(word[start : start + 4] for start in range(len(word) - 3))


@lru_cache(maxsize=100_000)
def _hash(feature: str) -> int:
    return int.from_bytes(blake2b(feature.encode(), digest_size=4).digest())


class MiniLmEmbedder:
    """all-MiniLM-L6-v2, run on this machine."""

    size = 384
    related = 0.3
    _MODEL = "Xenova/all-MiniLM-L6-v2"

    def embed(self, text: str) -> list[float]:
        # One at a time: a batch is padded, which can make a vector's last digits depend on its neighbours.
        return [float(value) for value in next(iter(self._model.embed([text])))]

    @cached_property
    def _model(self) -> "TextEmbedding":
        try:
            from fastembed import TextEmbedding
            from fastembed.common.model_description import ModelSource, PoolingType
            from huggingface_hub import constants
        except ImportError:
            raise MemoryUnavailable(
                "The minilm embedder is not installed. Install paperfund[minilm], or choose the hashing embedder."
            ) from None
        # Set directly, since the environment was read on import. fastembed turns ONNX Runtime's telemetry off.
        constants.HF_HUB_DISABLE_TELEMETRY = True
        if all(model["model"] != self._MODEL for model in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(self._MODEL, PoolingType.MEAN, True, ModelSource(hf=self._MODEL), self.size)
        try:
            cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "paperfund", "models")
            # One thread, since on a busy machine several spend most of their time waiting for each other.
            return TextEmbedding(self._MODEL, cache_dir=str(cache), threads=1)
        except Exception:
            raise MemoryUnavailable(
                "The MiniLM model could not be downloaded or loaded. Check the connection to Hugging Face and "
                "the cache folder, or choose the hashing embedder."
            ) from None
