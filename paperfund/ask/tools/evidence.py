"""What a tool gives: facts, and a few sentences that state them."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from hashlib import sha256
from textwrap import shorten

from paperfund.ask.answers import Worksheet
from paperfund.fund.analysis.facts import FUND, Fact, show_value
from paperfund.fund.analysis.metrics import METRICS, Metric
from paperfund.fund.money import show_money
from paperfund.tabular import values

STATEMENT = "statement"  # the metric of a sentence that our own code wrote
ANY_TOPIC = "any"  # of a line that answers whatever was asked, such as that a stock is not held
_LONGEST_QUOTE = 600


@dataclass(frozen=True)
class Subject:
    id: str
    name: str


PORTFOLIO = Subject(FUND, "the portfolio")


@dataclass(frozen=True)
class PendingWrite:
    """A write that a tool has prepared. Only the user's confirmation carries it out."""

    action: str
    entry: str  # as JSON
    description: str


@dataclass
class Evidence:
    source: str
    as_of: date
    currency: str
    is_current: bool = False  # it claims to be how things stand now, so its age is worth a warning
    where: str = ""  # what every figure is limited to, as in " in the Roth IRA account on 2024-12-31"
    facts: dict[str, Fact] = field(default_factory=dict)
    metrics: dict[str, Metric] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)  # with references; the answer, where no model words one
    by_topic: dict[str, list[str]] = field(default_factory=dict)  # lines for a question that asks for just that
    warnings: list[str] = field(default_factory=list)
    change: PendingWrite | None = None
    worksheet: Worksheet | None = None
    inputs: dict[str, tuple[float, str]] = field(default_factory=dict)  # that a calculator was given, by label

    def figure(
        self,
        subject: Subject,
        metric: Metric | str,
        value: Decimal | float | None,
        day: date | None = None,
        source: str = "",
    ) -> str:
        """Adds a fact and gives its reference; or nothing, for a value that is unknown."""
        if value is None:
            return ""
        metric = METRICS[metric] if isinstance(metric, str) else metric
        if self.where:  # so that it does not replace the whole portfolio's, or today's
            metric = replace(metric, name=metric.name + _key(self.where), label=metric.label + self.where)
        return self._add(f"{subject.id}.{metric.name}", subject, metric, round(float(value), 8) + 0.0, day, source)

    def words(self, subject: Subject, name: str, text: str, day: date | None = None) -> str:
        """A statement of our own code's, which can be given whole and not reworded."""
        metric = Metric(STATEMENT, "statement", "words", "written by code, from the source")
        return self._add(f"{subject.id}.{_key(name + self.where)}", subject, metric, values.text(text), day)

    def quote(self, subject: Subject, name: str, text: str, day: date | None = None, source: str = "") -> str:
        """Somebody else's words."""
        # Cut between words, since half a figure is another figure.
        text = shorten(values.text(text), _LONGEST_QUOTE, placeholder="…", break_on_hyphens=False)
        metric = Metric("quotation", "quotation", "quote", "as written, and not checked")
        return self._add(f"{subject.id}.{name}", subject, metric, re.sub("[“”]", "'", text), day, source)

    def say(self, sentence: str, *references: str, topic: str = "") -> None:
        """`{}` stands for each reference in turn. A sentence with an unknown figure is left unsaid."""
        if all(references):
            self.lines.append(sentence.format(*references))
            self.offer(topic, sentence, *references)

    def offer(self, topic: str, sentence: str, *references: str) -> None:
        """Like `say`, but only for a question on that topic."""
        if topic and all(references):
            self.by_topic.setdefault(topic, []).append(sentence.format(*references))

    def for_a_model(self) -> str:
        rows = [f"Source: {self.source}, as of {self.as_of}.", *(f"Warning: {warning}" for warning in self.warnings)]
        rows += [f"Note: {note}" for note in self.worksheet.notes] if self.worksheet else []
        names = {fact.subject: fact.name for fact in self.facts.values() if fact.subject not in (FUND, fact.name)}
        rows += [f"{subject} is {name}" for subject, name in names.items()]
        for fact in self.facts.values():
            metric, dated = self.metrics[fact.metric], "" if fact.as_of == self.as_of else f" [{fact.as_of}]"
            if isinstance(fact.value, str):
                rows.append(f"{{{fact.id}}}{dated}: {json.dumps(fact.value, ensure_ascii=False)}")
            else:
                rows.append(f"{{{fact.id}}}{dated} {metric.label}: {show_value(fact.value, metric, self.currency)}")
        return "\n".join([*rows, *(f"A sentence that you may copy whole: {line}" for line in self.lines[:4])])

    def _add(
        self, fact_id: str, subject: Subject, metric: Metric, value: float | str, day: date | None, source: str = ""
    ) -> str:
        self.metrics[metric.name] = metric
        self.facts[fact_id] = Fact(
            fact_id, subject.id, subject.name, metric.name, value, metric.unit, day or self.as_of, source or self.source
        )
        return f"{{{fact_id}}}"


def _key(text: str) -> str:
    """Short enough for a reference, and distinct for distinct texts."""
    key = re.sub(r"\W+", "_", text)
    return key if len(key) <= 40 else f"{key[:33]}_{sha256(text.encode()).hexdigest()[:6]}"


def merged(evidence: Sequence[Evidence]) -> tuple[dict[str, Fact], dict[str, Metric]]:
    """A later fact replaces an earlier one with the same id."""
    facts = {fact_id: fact for each in evidence for fact_id, fact in each.facts.items()}
    return facts, METRICS | {name: metric for each in evidence for name, metric in each.metrics.items()}


def show_price(price: Decimal, currency: str) -> str:
    """Pence and small coins need more than two places."""
    return show_money(price, currency, 4 if price < 100 and price != round(price, 2) else 2)


def tidy_name(name: str) -> str:
    """A name from a user's file, fit to stand in a sentence."""
    return " ".join(re.findall(r"[^\W_]+(?:[&'.-][^\W_]+)*|&", name))[:60].strip()
