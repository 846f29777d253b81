"""Sets a league's decisions of one day side by side, and finds where the members disagreed."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

from paperfund.fund.decisions.meeting import Decision, Target
from paperfund.fund.errors import FundError
from paperfund.fund.runs import DECIDE, LIMIT, SETTLE, Run
from paperfund.site.formats import listed
from paperfund.stores.fund.record import Record

_FORECASTS_SHOWN = 5
_MOST_IN_A_TITLE = 4


@dataclass(frozen=True)
class MemberDay:
    run: Run
    decision: Decision | None
    trades: dict[str, int]  # the shares that the limits allowed; a sale is negative
    held: dict[str, float]  # weights at the close

    def action(self, ticker: str) -> str:
        shares = self.trades.get(ticker, 0)
        return "Buys" if shares > 0 else "Sells" if shares < 0 else "No trade"

    def target(self, ticker: str) -> Target | None:
        return next((each for each in self.decision.targets if each.ticker == ticker), None) if self.decision else None


@dataclass(frozen=True)
class StockView:
    ticker: str
    actions: dict[str, str]  # of each member that decided

    @property
    def is_opposed(self) -> bool:
        return {"Buys", "Sells"} <= {*self.actions.values()}

    @property
    def is_agreed(self) -> bool:
        return len({*self.actions.values()}) == 1


@dataclass(frozen=True)
class LeagueDay:
    day: date
    previous: date | None
    following: date | None
    members: dict[str, MemberDay]
    stocks: list[StockView]  # those that any traded, the most disputed first
    forecasts: list[tuple[str, dict[str, float]]]  # the stocks on which they were furthest apart

    @property
    def cutoff(self) -> datetime:
        return min(member.run.cutoff for member in self.members.values())

    @property
    def deciders(self) -> dict[str, MemberDay]:
        return {name: member for name, member in self.members.items() if member.decision}

    @property
    def title(self) -> str:
        if len(self.deciders) < 2:
            return f"Only {next(iter(self.deciders))} decided" if self.deciders else "Nobody decided"
        if opposed := [stock.ticker for stock in self.stocks if stock.is_opposed]:
            return f"They took opposite sides of {_some(opposed)}"
        if disputed := [stock.ticker for stock in self.stocks if not stock.is_agreed]:
            return f"They differed on {_some(disputed)}"
        return f"All traded {_some([stock.ticker for stock in self.stocks])} alike" if self.stocks else "Nobody traded"


class LeagueDays:
    def __init__(self, records: Mapping[str, Record]) -> None:
        self._records = records
        self._runs = {name: {run.day: run for run in record.runs.all()} for name, record in records.items()}
        days = sorted({day for each in self._runs.values() for day in each})
        before, after = [None, *days[:-1]], [*days[1:], None]
        self.neighbours = dict(zip(days, zip(before, after, strict=True), strict=True))  # oldest first

    def read(self, day: date) -> LeagueDay:
        seen = {name: _read(self._records[name], runs[day]) for name, runs in self._runs.items() if day in runs}
        decided = {name: member for name, member in seen.items() if member.decision}
        return LeagueDay(day, *self.neighbours[day], seen, _stocks(decided), _forecasts(decided))


def _read(record: Record, run: Run) -> MemberDay:
    with suppress(FundError):
        decision, sizing, settlement = (
            record.steps.get(run.run_id, DECIDE),
            record.steps.get(run.run_id, LIMIT),
            record.steps.get(run.run_id, SETTLE),
        )
        if decision and sizing and settlement:
            held = {ticker: each.value / settlement.book.nav for ticker, each in settlement.book.positions.items()}
            return MemberDay(run, decision, {trade.ticker: trade.shares for trade in sizing.trades}, held)
    return MemberDay(run, None, {}, {})


def _stocks(members: Mapping[str, MemberDay]) -> list[StockView]:
    tickers = sorted({ticker for member in members.values() for ticker in member.trades})
    views = [StockView(ticker, {name: each.action(ticker) for name, each in members.items()}) for ticker in tickers]
    return sorted(views, key=lambda view: (not view.is_opposed, view.is_agreed))


def _forecasts(members: Mapping[str, MemberDay]) -> list[tuple[str, dict[str, float]]]:
    by_stock: dict[str, dict[str, float]] = {}
    for name, member in members.items():
        for forecast in member.decision.forecasts if member.decision else ():
            by_stock.setdefault(forecast.ticker, {})[name] = forecast.probability
    gaps = {ticker: round(max(odds.values()) - min(odds.values()), 6) for ticker, odds in sorted(by_stock.items())}
    widest = sorted(filter(gaps.get, gaps), key=lambda ticker: -gaps[ticker])[:_FORECASTS_SHOWN]
    return [(ticker, by_stock[ticker]) for ticker in widest]


def _some(tickers: list[str]) -> str:
    more = len(tickers) - _MOST_IN_A_TITLE
    return listed([*tickers[:_MOST_IN_A_TITLE], f"{more} more"] if more > 1 else tickers)
