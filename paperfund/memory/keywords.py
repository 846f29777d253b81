"""BM25 keyword search as a dot product of sparse vectors. Weights are integers, so sums are exact in any order."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from zlib import crc32

import snowballstemmer

Weights = dict[int, int]

_SATURATION = 1.2  # k1
_LENGTH_PENALTY = 0.75  # b
_TYPICAL_WORDS = 50  # fixed, where BM25 takes an average, so that a new memory changes no stored vector
_WORD = re.compile(r"[\u3040-\u9fff]|\d+(?:[.,]\d+)+|[^\W_\u3040-\u9fff]+")
# Endings such as 's, accents, and "A" or "I" where they are words and not tickers.
_NOISE = re.compile(r"['\u2019](?:s|t|d|m|ll|re|ve)\b|\b[AI] (?=[a-z])|[\u0300-\u036f]")
_STOP_WORD_LIST = """
    a about after again all also am an and any are as at be because been before being between both but by can could
    did do does doing during each for from had has have having he her here him his how i if in into is it its just
    many me might more most much must my no nor not now of on only or other our own same she should so some such than
    that the their them then there these they this those through to too until us very was we were what when where
    which while who whom whose why will with would you your
"""
_STOP_WORDS = frozenset(_STOP_WORD_LIST.split())


def terms_of(text: str) -> Counter[int]:
    return Counter(crc32(word.encode()) for word in words_of(text))


def memory_weights(terms: Counter[int]) -> Weights:
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * terms.total() / _TYPICAL_WORDS)
    return {term: math.ceil(200 * count / (count + damping)) for term, count in terms.items()}


def query_weights(terms: Iterable[int], known: Sequence[Counter[int]]) -> Weights:
    """IDF over the `known` memories only. Qdrant's own IDF would let later memories change the ranking."""
    counts = {term: sum(term in memory for memory in known) for term in terms}
    return {term: math.ceil(50 * math.log((len(known) + 1) / (n + 0.5))) for term, n in counts.items() if n}


def words_of(text: str) -> list[str]:
    """Stems, in order. A stop word in capitals is kept, since ALL, IT and NOW are tickers."""
    words = _WORD.findall(_NOISE.sub("", unicodedata.normalize("NFKD", text)))
    return list(filter(None, map(_stem, words)))


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    """Empty for a stop word."""
    if not word.isupper() and word.casefold() in _STOP_WORDS:
        return ""
    # A stemmer keeps state while it works, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word.casefold()[:40]))
