"""The words that a text is searched by."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

_WORD = re.compile(r"[\u3040-\u9fff]|\d+(?:[.,]\d+)+|[^\W_\u3040-\u9fff]+")
# Apostrophes' tails, and "A" or "I" where they are words and not tickers.
_NOISE = re.compile(r"['\u2019](?:s|t|d|m|ll|re|ve)\b|\b[AI] (?=[a-z])|[\u0300-\u036f]")
_STOP_WORDS = """
    a about after again all also am an and any are as at be because been before being between both but by can could
    did do does doing during each for from had has have having he her here him his how i if in into is it its just
    many me might more most much must my no nor not now of on only or other our own same she should so some such than
    that the their them then there these they this those through to too until us very was we were what when where
    which while who whom whose why will with would you your
"""
_STOPPED = frozenset(_STOP_WORDS.split())


def words_of(text: str) -> list[str]:
    """Stems, in order. A stop word in capitals is kept, since ALL, IT and NOW are tickers."""
    words = _WORD.findall(_NOISE.sub("", unicodedata.normalize("NFKD", text)))
    return [_stem(word.casefold()[:40]) for word in words if word.isupper() or word.casefold() not in _STOPPED]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    # A stemmer keeps state while it works, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))
