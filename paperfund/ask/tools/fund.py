"""Tools on the fund's record: a day's meeting, a stock's history, the scorecard and memory. They only read."""

from contextlib import closing
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from pydantic import Field

from paperfund.ask.tools.base import Arguments
from paperfund.ask.tools.evidence import PORTFOLIO, Evidence, Subject
from paperfund.ask.tools.periods import Period, period_words
from paperfund.ask.tools.symbols import Symbol, resolve, subject_for
from paperfund.fund.accounting.orders_and_fills import Fill
from paperfund.fund.analysis.metrics import Metric
from paperfund.fund.decisions.meeting import DEBATERS, byline
from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.money import show_money
from paperfund.fund.runs import DECIDE, Run
from paperfund.household.portfolio.periods import local_today, span
from paperfund.stores.fund.journal import Day, read_day
from paperfund.stores.fund.record import Record, read_record

_SOURCE = "the fund's record"
_TRADES = 6
_WHY = {
    "stop_loss": "The stop-loss ordered it: the close had fallen too far below cost.",
    "take_profit": "The take-profit rule ordered it: the close had risen far enough above cost.",
    "trim": "It was a trim: the holding had drifted past the position limit.",
    "event": "A declared takeover or delisting ended the holding.",
    "start": "The owner chose it, as part of the fund's start. The desk had no say.",
}
_PRICES = {side: Metric(f"{side}_price", f"last {side} price", "price", "with slippage") for side in ("buy", "sell")}


class DecisionArguments(Arguments):
    day: Annotated[date | None, Field(description="YYYY-MM-DD; the last decision if left out")] = None


class TickerArguments(Arguments):
    symbol: Symbol
    side: Annotated[str | None, Field(pattern="^(buy|sell)$", description="buy or sell, for only those")] = None
    period: Period = "max"


class SearchArguments(Arguments):
    query: Annotated[str, Field(min_length=1, max_length=500, description="What to look for")]


@dataclass(frozen=True)
class FundTools:
    folder: Path

    def names(self) -> dict[str, str]:
        with read_record(self.folder) as record:
            return _names(record) if record.runs.last() else {}

    def today(self) -> date:
        with read_record(self.folder) as record:
            return next((valuation.day for valuation in record.books.valuations(last=1)), None) or local_today()

    def decision(self, asked: DecisionArguments) -> Evidence:
        """What the fund's manager decided on a day and why, and what the bull and the bear argued."""
        with read_record(self.folder) as record:
            last = _last(record)
            if not (run := record.runs.get(str(asked.day or record.runs.last_decision_day() or last.day))):
                raise BadInput(
                    f"The fund has no run on {asked.day}. It ran from {record.runs.first_day()} to {last.day}."
                )
            return _meeting(read_day(record, run), _names(record))

    def history(self, asked: TickerArguments) -> Evidence:
        """The fund's latest trades in one stock, each with the reason for it."""
        with read_record(self.folder) as record:
            last, names = _last(record), _names(record)
            ticker = resolve(asked.symbol, names, or_any_ticker=True)
            subject, found = subject_for(ticker, names.get(ticker, ticker)), _evidence(last)
            fills = [fill for fill in record.books.fills() if fill.ticker == ticker and asked.side in (None, fill.side)]
            start, end = span(asked.period, last.day)
            fills = [fill for fill in fills if start < fill.day <= end]
            for fill in fills[-_TRADES:]:
                _state_trade(found, subject, fill, record)
        if not fills:
            verb = {"buy": "bought", "sell": "sold", None: "traded"}[asked.side]
            said = (
                f"never {verb} {ticker}"
                if asked.period == "max"
                else f"not {verb} {ticker} {period_words(asked.period)}"
            )
            found.say("{}", found.words(subject, f"never_{verb}_{asked.period}", f"The fund has {said}."))
        if len(fills) > _TRADES:
            found.warnings.append(f"Only the last {_TRADES} of {len(fills)} trades are listed.")
        return found

    def scorecard(self, asked: Arguments) -> Evidence:
        """Whether the fund's result could be luck; its return, drawdown and Sharpe ratio; the benchmark's return."""
        from paperfund.scoring.scorecard import scorecard

        with read_record(self.folder) as record:
            found, card = _evidence(_last(record)), scorecard(record)
        found.is_current, benchmark = True, Subject(card.benchmark_ticker, f"{card.benchmark_ticker} index")
        found.say("{}", found.words(PORTFOLIO, "verdict", card.luck.sentence), topic="luck")
        for subject, name, result in (
            (PORTFOLIO, "The fund", card.fund),
            (benchmark, "The benchmark", card.benchmark.performance),
        ):
            reference = found.figure(subject, "return_since_inception", result.total_return)
            found.say(f"{name} has returned {{}} since inception.", reference)
        worst = Metric("worst_drawdown", "worst drawdown", "change", "the deepest fall from a high")
        sharpe = Metric("sharpe_ratio", "Sharpe ratio", "figure", "yearly, with no risk-free rate")
        found.say(
            "The fund's worst drawdown is {}.", found.figure(PORTFOLIO, worst, card.fund.max_drawdown), topic="drawdown"
        )
        found.say("The fund's Sharpe ratio is {}.", found.figure(PORTFOLIO, sharpe, card.fund.sharpe), topic="sharpe")
        for score in sorted(card.forecasts, key=lambda score: score.resolved)[-1:]:
            found.say(
                "The fund's hit rate is {}.", found.figure(PORTFOLIO, "hit_rate", score.hit_rate), topic="forecasts"
            )
            found.say(
                "The fund's Brier score is {}.",
                found.figure(PORTFOLIO, "brier_score", score.brier_score),
                topic="forecasts",
            )
        return found

    def memory(self, asked: SearchArguments) -> Evidence:
        """Searches the fund's past decisions, outcomes, lessons and notes."""
        from paperfund.memory.index import MemoryIndex, MemoryUnavailable

        with read_record(self.folder) as record:
            found, memories = _evidence(_last(record)), record.memories.all()
        # An index of its own: the fund's has one user at a time, and a cycle must not run without it.
        with TemporaryDirectory() as folder, closing(MemoryIndex(Path(folder), "hashing", "paperfund")) as index:
            try:
                index.sync(memories)
                recalled = index.search(asked.query, found.as_of, 5)
            except MemoryUnavailable as error:
                raise FundError(str(error)) from error
        for item in recalled:
            reference = found.quote(PORTFOLIO, f"memory_{item.key[:6]}", item.text, item.known, "the fund's memory")
            found.say(f"{item.known}: {{}}", reference)
        if not recalled:
            found.say("{}", found.words(PORTFOLIO, "no_memory", "Nothing in the fund's memory matches that."))
        return found


def _last(record: Record) -> Run:
    if not (last := record.runs.last()):
        raise FundError("This fund has not run yet. Start it with `paperfund run`.")
    return last


def _names(record: Record) -> dict[str, str]:
    tickers = {ticker: ticker for ticker in _last(record).terms.mandate.universe}
    return tickers | {ticker: company.name for ticker, company in record.inputs.companies().items()}


def _evidence(run: Run) -> Evidence:
    return Evidence(_SOURCE, run.day, run.terms.mandate.currency)


def _meeting(day: Day, names: dict[str, str]) -> Evidence:
    found, stamp = _evidence(day.run), f"{day.run.day:%Y%m%d}"
    if not (decision := day.decision):
        found.say("{}", found.words(PORTFOLIO, f"day_{stamp}", f"No decision was made on {day.run.day}."))
        return found
    lead = found.words(PORTFOLIO, f"day_{stamp}", f"On {day.run.day} the manager ({byline(decision.author)}) wrote:")
    found.say("{} {}", lead, found.quote(PORTFOLIO, f"summary_{stamp}", decision.summary.text or "(withheld)"))
    for target in decision.targets:
        subject = subject_for(target.ticker, names.get(target.ticker, target.ticker))
        wish = found.words(subject, f"target_{stamp}", f"It asked for {target.weight:.1%} in {target.ticker}:")
        found.say("{} {}", wish, found.quote(subject, f"thesis_{stamp}", target.thesis.text))
        found.quote(subject, f"answer_{stamp}", target.answer.text)
    for note in (note for note in day.notes if note.role in DEBATERS and note.round == 1):
        said = [
            found.quote(PORTFOLIO, f"{note.role}_{stamp}_{n}", p.text) for n, p in enumerate(note.passages) if p.text
        ]
        if said:
            found.say(
                f"The {note.role}, on {day.run.day}: " + " ".join(["{}"] * len(said[:3])), *said[:3], topic=note.role
            )
    return found


def _state_trade(found: Evidence, subject: Subject, fill: Fill, record: Record) -> None:
    verb, key = "bought" if fill.side == "buy" else "sold", f"{fill.side}_{fill.day:%Y%m%d}"
    trade = f"On {fill.day} the fund {verb} {fill.shares:,} {fill.ticker} at {show_money(fill.price, found.currency)}."
    said = [found.words(subject, key, f"{trade} {_WHY.get(fill.reason, 'The manager wrote:')}", fill.day)]
    if fill.reason == "decision":
        decision = record.steps.require(fill.run_id, DECIDE)
        # A stock may have changed its ticker between the order and the fill.
        thesis = next((t.thesis.text for t in decision.targets if t.ticker == fill.ticker), "(under its old ticker)")
        said.append(
            found.quote(subject, f"{key}_thesis", thesis, date.fromisoformat(fill.run_id), byline(decision.author))
        )
    found.say(" ".join(["{}"] * len(said)), *said)
    found.figure(subject, f"{verb}_shares", fill.shares, fill.day)
    found.figure(subject, _PRICES[fill.side], fill.price, fill.day)
