"""Renders references, and blocks every figure that is not one."""

import re
from collections.abc import Iterable, Mapping

from paperfund.fund.facts import Fact
from paperfund.fund.metrics import METRICS, Metric
from paperfund.guardrails.grounding.references import render
from paperfund.guardrails.grounding.verdicts import Problem, Verdict

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_NOT_FIGURES = (
    rf"{_YEAR}-\d\d-\d\d",
    rf"(?:{_MONTH} {_DAY}|{_DAY} {_MONTH})(?:,? {_YEAR})?",
    rf"(?:{_MONTH}|in|since|during|fiscal|early|late|FY|Q[1-4]) ?{_YEAR}",
    r"Q[1-4]|S&P 500|RSI ?\(14\)|RSI-14|SMA[- ]?(?:50|200)",
    r"(?:1|5|14|20|50|60|200|252)(?:-? and (?:5|20|60|200|252))?[- ](?:trading[- ])?(?:days?|sessions?)",
    r"52[- ]weeks?",
)
_SPELLED = (
    r"(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty|hundred|half a)"
    r"[ -](?:percent|per cent|dollars|basis points|thousand|million|billion|trillion)"
)


class Gate:
    def __init__(self, facts: Iterable[Fact], metrics: Mapping[str, Metric] = METRICS, currency: str = "USD") -> None:
        self._facts = {fact.id: fact for fact in facts}
        self._metrics, self._currency = metrics, currency
        names = {name for fact in self._facts.values() for name in (fact.subject, fact.name)} | set(metrics)
        with_digits = sorted((name for name in names if re.search(r"\d", name)), key=lambda n: (-len(n), n))
        allowed = "|".join((*map(re.escape, with_digits), *_NOT_FIGURES))
        self._scan = re.compile(
            rf"(?<![\w$.])(?:{allowed})(?![\w%]|[.,]\d)|(?P<figure>\d(?:[\d,.]*\d)?|[½¼¾⅓⅔]|\b{_SPELLED})",
            re.IGNORECASE,
        )

    def check(self, text: str) -> Verdict:
        rendered = render(text, self._facts, self._metrics, self._currency)
        spans = [(c.start, c.end) for c in rendered.citations] + [(p.start, p.end) for p in rendered.problems]
        figures = [
            Problem(*match.span(), "unreferenced_figure", "write a figure as a reference to its fact")
            for match in self._scan.finditer(rendered.text)
            if match["figure"] and not any(start <= match.start() < end for start, end in spans)
        ]
        return Verdict(rendered.text, rendered.citations, (*rendered.problems, *figures))
