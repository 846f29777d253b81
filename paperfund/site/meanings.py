"""Plain words for the program's own names and for the trade's terms. They are shown, and never stored."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from paperfund.fund.analysis.metrics import METRICS, Metric
from paperfund.fund.decisions.meeting import ROLES, role_title
from paperfund.fund.market_data import Company

_TAG = re.compile(r"<[^>]*>")
_WORD = re.compile(r"\w+(?:[/-]\w+)*")
_NUMBER = re.compile(r"\d+")
_WITHHELD = re.compile(r"(?<=was withheld \()[^)]*")


@cache
def _read(name: str) -> dict[str, dict[str, Any]]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


def _meanings(kind: str) -> dict[str, str]:
    return _read("meanings.toml")[kind]


def plain(name: str, kind: str) -> str:
    """`kind` is a table of meanings.toml. A name that it lacks, such as an older release's, is only spaced."""
    return _meanings(kind).get(name) or name.replace("_", " ")


def source_words(source: str) -> str:
    return _meanings("source").get(source, source)


def block_words(kinds: Iterable[str]) -> str:
    return "; ".join(plain(kind, "block") for kind in kinds)


def rejection_words(reason: str) -> str:
    """The stored reason names the kinds of block, with spaces for their underscores."""
    return _WITHHELD.sub(lambda kinds: block_words(k.replace(" ", "_") for k in kinds[0].split(", ")), reason)


def node_words(node: str) -> str:
    role, _, round_ = node.rpartition("_")
    if role in ROLES and round_.isdigit():
        return f"{plain(role, 'node')}, round {round_}"
    return _meanings("node").get(node) or role_title(node.removesuffix("_analyst"))


def caller_words(role: str) -> str:
    return _meanings("caller").get(role) or (role_title(role) if role in ROLES else plain(role, "caller").capitalize())


def benchmark_words(benchmark: Company) -> str:
    known, ticker = _meanings("benchmark"), benchmark.ticker
    name = known.get(ticker) or known.get(benchmark.name) or benchmark.name
    return f"buying and holding {ticker}" if name == ticker else f"{name} ({ticker})"


@lru_cache(maxsize=512)
def metric_words(metric: Metric) -> str:
    """An owner's signal keeps its own description, even under a built-in metric's name."""
    if METRICS.get(metric.name) != metric:
        return metric.formula
    known, days = _meanings("metric"), "".join(_NUMBER.findall(metric.name))
    pattern = known.get(metric.name) or known.get(_NUMBER.sub("N", metric.name))
    return re.sub(r"\bN\b", days, pattern) if pattern else metric.formula


def terms_in(html: str) -> list[tuple[str, str]]:
    """The glossary's terms that the page uses, with their meanings."""
    text = _TAG.sub(" ", str(html)).lower()
    words = set(_WORD.findall(" ".join(set(text.split()))))  # most words are repeats
    used = {term for term, parts, pattern in _phrases() if parts <= words and (not pattern or pattern.search(text))}
    return [(term, entry["meaning"]) for term, entry in _read("glossary.toml").items() if term in used]


@cache
def _phrases() -> list[tuple[str, set[str], re.Pattern[str] | None]]:
    """Each way to say a term: its words and, if there are several, a pattern for them side by side."""
    found = []
    for term, entry in _read("glossary.toml").items():
        for phrase in entry.get("words", [term.lower()]):
            first, *rest = map(re.escape, phrase.split())
            following = "".join(rf"(?![/-]\w)\W+{word}" for word in rest)
            pattern = rf"{first}(?<!\w{first})(?<!\w[/-]{first}){following}(?![/-]?\w)"
            found.append((term, set(phrase.split()), re.compile(pattern) if rest else None))
    return found
