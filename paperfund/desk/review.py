"""The one loop that every role goes through: write, check, repair once, withhold."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial

from paperfund.desk.replies import ManagerReply, TargetReply, WeeklyReply
from paperfund.desk.seat import Desk, Seat
from paperfund.fund.decisions import RULES, Block, Decision, Forecast, Note, Passage, Point, Rejection, Target
from paperfund.fund.metrics import FILING_METRICS
from paperfund.guardrails.grounding.gate import Gate
from paperfund.guardrails.grounding.verdicts import Verdict

# The analysts whose data a fund may lack: the metrics that each reads, and what is said without them.
_NEEDS = {
    "market": (("close",), "no prices for the shortlist"),
    "fundamentals": (FILING_METRICS, "no filings for the shortlist"),
    "news": (("headline",), "no headlines on the shortlist in the last seven days"),
}
_MAX_POINTS_PER_STOCK = 3


def write_note(desk: Desk, seat: Seat, gate: Gate) -> tuple[Note, list[Block]]:
    if not seat.briefing.shortlist:
        return Note(seat.role, seat.round, skipped="no stock is held or can be bought"), []
    if seat.role in _NEEDS:
        metrics, lack = _NEEDS[seat.role]
        if not any(fact.metric in metrics for fact in seat.briefing.facts):
            return Note(seat.role, seat.round, skipped=lack), []
    answer = desk.note(seat)
    tickers, made, points = seat.briefing.tickers, Counter[str](), {}
    for point in answer.value.points:
        if point.ticker in tickers and _plain(point.text) and made[point.ticker] < _MAX_POINTS_PER_STOCK:
            made[point.ticker] += 1
            points[f"{point.ticker}.point_{made[point.ticker]}"] = point
    texts = {"summary": answer.value.summary} | {name: point.text for name, point in points.items()}
    passages, blocks = _review(desk, seat, gate, answer.model, texts)
    checked = tuple(Point(point.ticker, point.stance, passages[name]) for name, point in points.items())
    return Note(seat.role, seat.round, answer.model, passages["summary"], checked), blocks


def write_decision(desk: Desk, seat: Seat, gate: Gate) -> tuple[Decision, list[Block]]:
    if not seat.briefing.shortlist:
        return Decision(RULES, Passage("No stock is held or can be bought."), (), (), ()), []
    answer = desk.decide(seat)
    reply, tickers = answer.value, seat.briefing.tickers
    mentions = Counter(target.ticker for target in reply.targets)
    possible, rejected = [], []
    for asked in reply.targets:
        if fault := _fault(asked, tickers, mentions[asked.ticker]):
            # Anything but a ticker here would be unchecked words in front of a reader.
            rejected.append(
                Rejection(
                    asked.ticker
                    if asked.ticker in seat.briefing.mandate.universe or re.fullmatch("[A-Z]{1,5}", asked.ticker)
                    else "?",
                    fault,
                )
            )
        else:
            possible.append(asked)

    texts = {"summary": reply.summary}
    if isinstance(reply, WeeklyReply):
        texts["lesson"] = reply.lesson
    for asked in possible:
        texts |= {f"{asked.ticker}.thesis": asked.thesis, f"{asked.ticker}.answer": asked.answer}
    passages, blocks = _review(desk, seat, gate, answer.model, texts)

    targets = []
    for asked in possible:
        weight = abs(Decimal(str(asked.weight)))
        thesis, reply_to_other_side = passages[f"{asked.ticker}.thesis"], passages[f"{asked.ticker}.answer"]
        if kinds := sorted({*thesis.withheld, *reply_to_other_side.withheld}):
            reason = f"its reasoning was withheld ({', '.join(kinds).replace('_', ' ')})"
            rejected.append(Rejection(asked.ticker, reason, weight))
        else:
            targets.append(Target(asked.ticker, weight, thesis, reply_to_other_side))
    forecasts = _forecasts(reply, tickers)
    unforecast = tuple(sorted(set(tickers) - {forecast.ticker for forecast in forecasts}))
    return Decision(
        answer.model,
        passages["summary"],
        forecasts,
        tuple(targets),
        tuple(rejected),
        unforecast,
        passages.get("lesson"),
    ), blocks


def _review(
    desk: Desk, seat: Seat, gate: Gate, author: str, texts: Mapping[str, str]
) -> tuple[dict[str, Passage], list[Block]]:
    passages, faults = review(texts, gate, partial(desk.repair, seat))
    return passages, [Block(seat.role, author, *fault) for fault in faults]


def review(
    texts: Mapping[str, str], gate: Gate, repair: Callable[[Mapping[str, Verdict]], Mapping[str, str]]
) -> tuple[dict[str, Passage], list[tuple[str, str, bool]]]:
    """The passages; and each blocked claim's kind, its words, and whether its text was repaired."""

    def check(name: str, text: str) -> Verdict:
        # A text named "AAPL.thesis" is about AAPL until it names another subject.
        return gate.check(_plain(text), subject=name.rpartition(".")[0] or None)

    verdicts = {name: check(name, text) for name, text in texts.items()}
    unsupported = {name: verdict for name, verdict in verdicts.items() if not verdict.supported}
    if unsupported:
        for name, text in repair(unsupported).items():
            if name in unsupported and _plain(text):
                verdicts[name] = check(name, text)
    faults = [
        (problem.kind, draft.text[problem.start : problem.end], verdicts[name].supported)
        for name, first in unsupported.items()
        for draft in dict.fromkeys((first, verdicts[name]))
        for problem in draft.problems
    ]
    passages = {
        name: Passage(verdict.text, verdict.citations)
        if verdict.supported
        else Passage(withheld=tuple(sorted({problem.kind for problem in verdict.problems})))
        for name, verdict in verdicts.items()
    }
    return passages, faults


def _fault(target: TargetReply, shortlist: tuple[str, ...], mentions: int) -> str:
    if target.ticker not in shortlist:
        return "it is not on the shortlist"
    if mentions > 1:
        return "it has more than one target"
    if not 0 <= target.weight <= 1:
        return "its weight is not between 0 and 1"
    if not _plain(target.thesis):
        return "it has no thesis"
    if not _plain(target.answer):
        return "it does not answer the other side"
    return ""


def _forecasts(reply: ManagerReply, shortlist: tuple[str, ...]) -> tuple[Forecast, ...]:
    mentions = Counter(forecast.ticker for forecast in reply.forecasts)
    return tuple(
        Forecast(forecast.ticker, forecast.probability)
        for forecast in reply.forecasts
        if forecast.ticker in shortlist and mentions[forecast.ticker] == 1 and 0 <= forecast.probability <= 1
    )


def _plain(text: str) -> str:
    """Without the control and invisible characters that could hide a figure or drive a terminal."""
    if not text.isprintable():
        text = "".join(c for c in text if c in "\n\t" or not unicodedata.category(c).startswith("C"))
    return text.strip()
