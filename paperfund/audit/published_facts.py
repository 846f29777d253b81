"""Rechecks what was published: each fact against the prices and the book, and each claim against the facts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import filterfalse
from math import isclose

from paperfund.audit.links import Mismatch
from paperfund.audit.replay import TOLERANCE
from paperfund.fund.analysis.facts import SCALES, Fact
from paperfund.fund.analysis.indicators import CLOSES_NEEDED
from paperfund.fund.analysis.metrics import METRICS, REPLACEABLE_METRICS
from paperfund.fund.analysis.observation import BOOK_METRICS, FundDay, MarketDay, facts_for
from paperfund.fund.analysis.price_history import KnownMarket
from paperfund.fund.analysis.replay_inputs import ReplayInputs
from paperfund.fund.decisions.meeting import Passage
from paperfund.fund.market_data import UNCLASSIFIED, Company
from paperfund.fund.runs import Run
from paperfund.guardrails.grounding.gate import Gate

_FIGURE = re.compile(r"\d[\d,]*(?:\.\d+)?")
_MINUS = ("-", "\N{MINUS SIGN}")


def check_facts(run: Run, inputs: ReplayInputs, market: KnownMarket, fund: FundDay) -> None:
    """Skips filings, headlines and custom signals: they are inputs, which nothing in the record can confirm."""
    mandate, shortlist = run.terms.mandate, [company.ticker for company in inputs.shortlist]
    tickers = sorted({*mandate.universe, mandate.benchmark, *fund.book.positions, *shortlist})
    names = {company.ticker: company.name for company in inputs.shortlist}
    companies = {t: Company(t, names.get(t, t), market.sectors.get(t, UNCLASSIFIED)) for t in tickers}
    closes = market.prices.adjusted_closes(market.window, tickers)
    day = MarketDay(run.day, "", companies, closes, market.prices.on(run.day), (), {}, ())
    recomputed = facts_for(mandate, day, fund, shortlist)
    expected, identical = {fact.id: float(fact.value) for fact in recomputed}, set(() if inputs.aliases else recomputed)
    signals = {metric.name for metric in inputs.signals} & REPLACEABLE_METRICS
    for fact in filterfalse(identical.__contains__, inputs.facts):
        if fact.id != f"{fact.subject}.{fact.metric}" and fact.unit != "text":
            raise Mismatch(f"its fact {fact.id!r} is not what its id says")
        if (fact.metric in CLOSES_NEEDED or fact.metric in BOOK_METRICS) and fact.metric not in signals:
            subject, display = inputs.aliases.get(fact.subject, fact.subject), METRICS[fact.metric].display
            value, scale = expected.get(f"{subject}.{fact.metric}"), 1.0
            if subject != fact.subject and display in ("price", "count"):  # a blind run's stocks all close at 100
                if display == "count" or f"{subject}.close" not in expected:
                    continue
                scale = 100 / expected[f"{subject}.close"]
            if value is None or not isclose(float(fact.value), value * scale, abs_tol=TOLERANCE * max(scale, 1)):
                raise Mismatch(f"its fact {fact.id!r} does not follow from the prices and the book")


def check_same_facts(stored: Iterable[Fact], expected: Mapping[str, float | str]) -> None:
    for fact in stored:
        if fact.id in expected and not _is_same(fact.value, expected[fact.id]):
            raise Mismatch(f"its fact {fact.id!r} does not follow from the prices and the book")


def _is_same(one: float | str, other: float | str) -> bool:
    return one == other if isinstance(one, str) or isinstance(other, str) else isclose(one, other, abs_tol=TOLERANCE)


def check_passages(passages: Sequence[Passage], gate: Gate) -> None:
    """A sentence's wording may change between releases, so only its claim and its figures are tested."""
    for passage in passages:
        if missing := set(passage.fact_ids) - gate.facts.keys():
            raise Mismatch(f"it cites {min(missing)!r}, which is not among its facts")
        for claim, sentence in passage.sentences().items():
            if not gate.is_true(claim):
                raise Mismatch(f"its claim {claim[:200]!r} is not true of its facts")
            printed = ((sentence.text[c.start : c.end], gate.facts[c.fact_ids[0]]) for c in sentence.citations)
            if not sentence.citations or not all(_states_fact(text, fact) for text, fact in printed):
                raise Mismatch(f"the sentence of its claim {claim[:200]!r} does not give its facts")


def shows(text: str, value: float) -> bool:
    """Whether the figure in the text is the value, sign and all, to the precision written."""
    if not (digits := _FIGURE.search(text)):
        return False
    figure, rest = Decimal(digits[0].replace(",", "")), text[digits.end() :]
    scale = next((size for size, word in (*SCALES, (0.01, "%")) if rest.startswith(word)), 1)
    signed = -float(figure) if text.startswith(_MINUS) else float(figure)
    half_a_place = 10.0 ** -len(digits[0].partition(".")[2]) / 2
    return abs(signed * scale - value) <= half_a_place * scale + 1e-6 + abs(value) * 1e-12


def _states_fact(text: str, fact: Fact) -> bool:
    if isinstance(fact.value, str):
        return fact.value in text
    # The sign, or a value of zero, may be written in words.
    return not fact.value or shows(text, fact.value if text.startswith((*_MINUS, "+")) else abs(fact.value))
