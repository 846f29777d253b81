"""The life of a thesis: made by a decision, carried while the stock is held, and ended."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from paperfund.fund.analysis.briefing import Thesis
from paperfund.fund.analysis.metrics import METRICS
from paperfund.fund.decisions.meeting import Decision, Passage
from paperfund.fund.mandate import Mandate

ThesisStatus = Literal["open", "broken", "replaced", "closed"]

_SIDES = {"<": "below", "<=": "at or below", ">": "above", ">=": "at or above"}


@dataclass(frozen=True)
class Theses:
    """Those of the fund's holdings at a close. A run stores them only if they have changed."""

    current: tuple[Thesis, ...] = ()


def carried(
    earlier: Theses, decided: Iterable[tuple[date, Decision]], held: Collection[str], mandate: Mandate
) -> Theses:
    """Adds the theses of `decided` and drops those of stocks not in `held`. To add a decision twice does nothing."""
    theses = {each.ticker: each for each in (renamed(thesis, mandate) for thesis in earlier.current)}
    for day, decision in decided:
        for target in (target for target in decision.argued if target.weight):
            made = renamed(Thesis(target.ticker, day, _text(target.thesis), target.wrong_if), mandate)
            old = theses.get(made.ticker)
            # A trim's reasons, with nothing to test, must not clear a break or end the testing.
            if not old or (old.made_on < day and (made.wrong_if or not old.wrong_if)):
                theses[made.ticker] = made
    return Theses(tuple(theses[ticker] for ticker in sorted(theses) if ticker in held))


def history(states: Iterable[Theses], mandate: Mandate) -> list[tuple[Thesis, ThesisStatus]]:
    """Every thesis in the states, oldest first and under today's ticker, with what became of it."""
    found: dict[tuple[date, str], tuple[Thesis, ThesisStatus]] = {}
    before: dict[str, Thesis] = {}
    for state in states:
        now = {each.ticker: each for each in (renamed(thesis, mandate) for thesis in state.current)}
        for ticker, thesis in before.items():
            found[thesis.made_on, ticker] = thesis, "replaced" if ticker in now else "closed"
        for ticker, thesis in now.items():
            found[thesis.made_on, ticker] = thesis, "broken" if thesis.broken_on else "open"
        before = now
    return [found[key] for key in sorted(found)]


def renamed(thesis: Thesis, mandate: Mandate) -> Thesis:
    for event in mandate.events:
        if event.to and event.ticker == thesis.ticker and event.day > thesis.made_on:
            thesis = with_tickers(thesis, {event.ticker: event.to})
    return thesis


def with_tickers(thesis: Thesis, tickers: Mapping[str, str]) -> Thesis:
    return replace(
        thesis,
        ticker=tickers.get(thesis.ticker, thesis.ticker),
        wrong_if=tuple(with_subjects(claim, tickers) for claim in thesis.wrong_if),
        broken_by=with_subjects(thesis.broken_by, tickers),
    )


def with_subjects(comparison: str, tickers: Mapping[str, str]) -> str:
    terms = (term.rpartition(".") for term in comparison.split())
    return " ".join(
        f"{tickers.get(left, left) if right in METRICS else left}{dot}{right}" for left, dot, right in terms
    )


def in_words(comparison: str) -> str:
    """As in "its distance from the 200-day average is below -2%"."""
    left, operator, right = comparison.split()
    (ticker, _, metric), (other, _, other_metric) = left.rpartition("."), right.rpartition(".")
    if other_metric in METRICS:
        whose = "its" if other == ticker else f"{other}'s"
        right = f"{whose} {METRICS[other_metric].label}"
    return f"its {METRICS[metric].label} is {_SIDES[operator]} {right}"


def _text(passage: Passage) -> str:
    """The view and the figures. Quotations are long, and a memory must not outlive a deleted note."""
    figures = (sentence.text for sentence in passage.sentences().values() if "“" not in sentence.text)
    return " ".join(filter(None, [passage.prose, *figures]))
