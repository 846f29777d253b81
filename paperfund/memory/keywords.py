"""BM25 as two sparse vectors, whose product is the score. Weights are whole, so that sums are exact in any order."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from zlib import crc32

from paperfund.memory.words import words_of

Weights = dict[int, int]

_SATURATION = 1.2
_LENGTH_PENALTY = 0.75
_TYPICAL_WORDS = 50  # fixed, where BM25 takes an average, so that a new memory changes no stored vector


def terms_of(text: str) -> Counter[int]:
    return Counter(crc32(word.encode()) for word in words_of(text))


def memory_weights(terms: Counter[int]) -> Weights:
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * terms.total() / _TYPICAL_WORDS)
    return {term: math.ceil(200 * count / (count + damping)) for term, count in terms.items()}


def query_weights(terms: Iterable[int], known: Sequence[Counter[int]]) -> Weights:
    """Rarity is counted in what was known. Qdrant's own would count later memories, and so let them sway the order."""
    counts = {term: sum(term in memory for memory in known) for term in terms}
    return {term: math.ceil(50 * math.log((len(known) + 1) / (n + 0.5))) for term, n in counts.items() if n}
