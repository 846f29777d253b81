"""Picks facts out of a stored briefing. It has hundreds, and parsing them all to show a few is slow."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from paperfund.fund.analysis.facts import Fact
from paperfund.fund.analysis.metrics import METRICS, Metric
from paperfund.stores.columns import from_json

RawFact = list[Any]  # JSON values, in `Fact`'s field order

_ID = re.compile(r'\[("[^",][^"]*"),')
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _AfterFacts:
    signals: tuple[Metric, ...] = ()


class StoredBriefing:
    """The stored JSON is compact, and a quote within a text is escaped, so no text can pass for a key or a fact."""

    def __init__(self, text: str) -> None:
        self._text, self._start = text, text.index('"facts":[') + len('"facts":')
        self._end = text.rindex(',"waiting":[', self._start)

    def raw_facts(self, ids: Iterable[str] | None = None) -> list[RawFact]:
        """All of them, or those of `ids` that it has, in the briefing's order."""
        if ids is None:
            return list(_DECODER.raw_decode(self._text, self._start)[0])
        wanted, place, found = {_quoted(fact_id) for fact_id in ids}, self._start, []
        for quoted in filter(wanted.__contains__, self._ids):
            fact, place = _DECODER.raw_decode(self._text, self._text.index(f"[{quoted},", place))
            found.append(fact)
        return found

    def facts_from(self, source: str) -> list[Fact]:
        found = self.raw_facts() if f"{_quoted(source)}]" in self._text else ()
        return [fact for fact in map(as_fact, found) if fact.source == source]

    def number(self, subject: str, metric: str) -> float | None:
        found = self.raw_facts([f"{subject}.{metric}"])
        return None if not found or isinstance(value := as_fact(found[-1]).value, str) else value

    @property
    def metrics(self) -> dict[str, Metric]:
        signals = from_json(_AfterFacts, "{" + self._text[self._end + 1 :]).signals
        return METRICS | {metric.name: metric for metric in signals} if signals else METRICS

    @cached_property
    def _ids(self) -> list[str]:
        return _ID.findall(self._text, self._start, self._end)


def as_fact(raw: RawFact) -> Fact:
    fact_id, subject, name, metric, value, unit, as_of, *source = raw
    value = value if isinstance(value, str) else float(value)
    return Fact(fact_id, subject, name, metric, value, unit, date.fromisoformat(as_of), *source)


def _quoted(text: str) -> str:
    return json.encoder.encode_basestring(text)
