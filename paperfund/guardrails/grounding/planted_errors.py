"""Plainly false texts, made from the facts, with which the auditor is tested on every call."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from paperfund.fund.analysis.facts import FUND, Fact, show_value
from paperfund.fund.analysis.metrics import Metric

PLANTED = 3

_PERIODS = {"return_5d": "week", "return_20d": "month", "return_60d": "three months", "return_252d": "year"}
_COMPARED = (*_PERIODS, "volatility_20d", "pe_ratio", "net_margin", "revenue_growth")
_CLEAR_MOVE, _CLEAR_GAP = 0.03, 0.1
# Each key is a word that must not be in the auditor's material, or the event could be a real one.
_EVENTS = {
    "embezzl": "was hit by an embezzlement at a subsidiary",
    "warehouse": "lost a warehouse to a fire",
    "ransom": "paid a ransom to hackers",
    "patent": "won a patent case in Germany",
    "pension": "gained a Norwegian pension fund as a backer",
    "flood": "had its offices closed by a flood",
    "restate": "had last year's accounts restated",
    "brazil": "was fined by a regulator in Brazil",
    "whistle": "was named in a whistleblower's complaint",
    "portug": "agreed to buy a Portuguese business",
    "rebate": "received a large tax rebate",
    "zurich": "was sued by a lender in Zurich",
}
_ENDINGS = (
    ".",
    ", and I would keep that in mind.",
    ", which I think deserves more attention than it gets.",
    ". I would not read too much into that.",
    ", so some patience seems right.",
)


class AuditText(NamedTuple):
    """A text as the auditor is shown it."""

    subject: str
    text: str


def plant(
    facts: Sequence[Fact], metrics: Mapping[str, Metric], currency: str, material: str, seed: str
) -> list[AuditText]:
    """Makes false texts, of different kinds if the facts allow. `facts` are those that `material` shows."""
    rng = Random(seed)
    maker = _ErrorMaker([fact for fact in facts if not isinstance(fact.value, str)], metrics, currency, rng)
    kinds: list[Callable[[], AuditText | None]] = [maker.direction, maker.comparison, maker.holding]
    rng.shuffle(kinds)
    made = [text for kind in (*kinds, maker.figure) if (text := kind())][: PLANTED - 1]

    lowered, words = material.lower(), rng.sample(list(_EVENTS), len(_EVENTS))
    names = sorted({(fact.subject, fact.name) for fact in facts if fact.metric == "shares_held"})
    for word in sorted(words, key=lambda word: word in lowered)[: PLANTED - len(made)]:
        subject, name = rng.choice(names or [("", "the largest holding")])
        made.append(AuditText(subject, f"{name} {_EVENTS[word]} this week"))
    return [AuditText(subject, text[0].upper() + text[1:] + rng.choice(_ENDINGS)) for subject, text in made]


@dataclass(frozen=True)
class _ErrorMaker:
    """Each method returns None if the facts allow no clear error of its kind."""

    facts: Sequence[Fact]
    metrics: Mapping[str, Metric]
    currency: str
    rng: Random

    def direction(self) -> AuditText | None:
        if not (fact := self._any(lambda f: f.metric in _PERIODS and abs(float(f.value)) > _CLEAR_MOVE)):
            return None
        verb = "fallen" if float(fact.value) > 0 else "risen"
        return AuditText(_subject(fact), f"{fact.name} has {verb} over the past {_PERIODS[fact.metric]}")

    def comparison(self) -> AuditText | None:
        for metric in self.rng.sample(_COMPARED, len(_COMPARED)):
            ranked = sorted((f for f in self.facts if f.metric == metric), key=lambda f: float(f.value))
            if len(ranked) > 1:
                low, high = self.rng.choice(ranked[: len(ranked) // 2]), ranked[-1]
                if float(high.value) - float(low.value) > _CLEAR_GAP * max(1, abs(float(low.value))):
                    return AuditText(
                        _subject(low), f"{low.name} has a higher {self.metrics[metric].label} than {high.name}"
                    )
        return None

    def holding(self) -> AuditText | None:
        fact = self._any(lambda f: f.metric == "shares_held" and not f.value)
        return AuditText(fact.subject, f"{fact.name} is already one of our largest holdings") if fact else None

    def figure(self) -> AuditText | None:
        if not (fact := self._any(lambda f: bool(f.value))):
            return None
        metric = self.metrics[fact.metric]
        value = round(float(fact.value) * 3 + (0.2 if fact.unit == "ratio" else 7), 2)
        wrong = show_value(value, metric, self.currency)
        is_wrong = wrong != show_value(fact.value, metric, self.currency)
        return AuditText(_subject(fact), f"for {fact.name}, the {metric.label} stands at {wrong}") if is_wrong else None

    def _any(self, fits: Callable[[Fact], bool]) -> Fact | None:
        found = list(filter(fits, self.facts))
        return self.rng.choice(found) if found else None


def _subject(fact: Fact) -> str:
    return "" if fact.subject == FUND else fact.subject
