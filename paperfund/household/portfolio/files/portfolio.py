"""A file of activities, joined with prices and rates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from paperfund.fund.currencies import main_unit
from paperfund.fund.errors import FundError
from paperfund.fund.market_data import Headline
from paperfund.household.portfolio.amounts import known
from paperfund.household.portfolio.base import (
    Activity,
    Deal,
    ExchangeRate,
    IndexReturn,
    Performance,
    Quote,
    Snapshot,
    is_only_a_number,
    is_sheltered,
)
from paperfund.household.portfolio.benchmarks import index_return
from paperfund.household.portfolio.cache import TimedCache
from paperfund.household.portfolio.exchange_rates import Rates
from paperfund.household.portfolio.files.loader import read_files
from paperfund.household.portfolio.files.positions import PricedPosition, positions_of
from paperfund.household.portfolio.files.returns import performance_of
from paperfund.household.portfolio.files.shares import SignedTrade
from paperfund.household.portfolio.files.statement import Statement, statement_of
from paperfund.household.portfolio.files.valuation import Converter, snapshot_of, unread_warnings
from paperfund.household.portfolio.periods import STALE_AFTER, local_today, past_day, span
from paperfund.household.portfolio.prices import COIN, Prices, asked_symbol
from paperfund.household.portfolio.trades import deal_of

_SECONDS_KEPT = 5 * 60


@dataclass(frozen=True)
class _Valued:
    today: date
    statement: Statement
    positions: list[PricedPosition]


class FilePortfolio:
    """The files are read once, and a fault in one is raised at once. Prices are looked up when first needed."""

    source = "your portfolio file"

    def __init__(
        self,
        paths: Sequence[Path],
        prices: Prices,
        rates: Rates,
        currency: str | None = None,
        today: date | None = None,
        date_order: str | None = None,
    ) -> None:
        self._contents = read_files(paths, currency, date_order)
        self._prices, self._rates, self._fixed_today = prices, rates, today
        self._recent = TimedCache(_SECONDS_KEPT)
        # An account's own currency is the one in which its cash moves.
        paid_in = (e.cash[0][0] if e.cash else e.currency for e in self._contents.entries if e.kind != "unread")
        used = Counter(main_unit(code)[0] for code in paid_in)
        stated = currency or self._contents.currency
        self.currency = main_unit(stated)[0] if stated else max(used, key=used.__getitem__, default="USD")
        if not stated and len(used) > 1:
            note = f"The file names no base currency, so it is {self.currency}. --currency sets another."
            self._contents.notes.append(note)

    def snapshot(self, day: date | None = None, account: str = "") -> Snapshot:
        valued = self._valued(account)
        on, convert = past_day(day, valued.today), Converter(self.currency, self._rates)
        found = self._recent.get((on, account), lambda: snapshot_of(valued.statement, valued.positions, convert, on))
        return replace(found, warnings=(*found.warnings, *self._contents.notes))

    def activities(self) -> Sequence[Activity]:
        valued = self._valued()
        names = {position.symbol: position.name for position in valued.positions}
        listed = (each for each in valued.statement.activities if each.kind != "position")
        return self._recent.get("activities", lambda: [replace(a, name=names.get(a.symbol, a.name)) for a in listed])

    def unread(self) -> Sequence[str]:
        return unread_warnings(self._valued().statement.unread)

    def deals(self) -> Sequence[Deal]:
        found = (_deal(t, each.is_own) for each in self._valued().positions for t in _for_tax(each.trades))
        return sorted(found, key=lambda deal: deal.day)

    def performance(self, period: str, account: str = "") -> Performance:
        valued, convert = self._valued(account), Converter(self.currency, self._rates)
        # Over a weekend, the last day's change is still Friday's.
        start, end = span(period, self.snapshot().as_of if period == "1d" else valued.today)
        found = self._recent.get((start, end, account), lambda: performance_of(valued.positions, start, end, convert))
        return replace(found, warnings=(*unread_warnings(valued.statement.unread), *found.warnings))

    def index_return(self, index: str, start: date, end: date) -> IndexReturn:
        return index_return(self._prices, self._rates, self.currency, index, start, end)

    def quote(self, symbol: str) -> Quote:
        valued, wanted = self._valued(), symbol.strip().casefold()
        for position in valued.positions:
            if wanted in (position.symbol.casefold(), position.label.casefold()):
                if not (position.marks and (mark := position.marks.on(valued.today))):
                    raise FundError(f"There is no price for {position.label}. {position.why_unpriced}".strip())
                source = self.source if position.is_own else self._prices.name
                return Quote(position.symbol, position.name, mark[0], position.marks.currency, mark[1], source)
        ticker = asked_symbol(symbol)
        return self._recent.get(("quote", ticker), lambda: self._quote_of_other(ticker, valued.today))

    def rate(self, first: str, second: str, day: date | None = None) -> ExchangeRate:
        return self._rates.require(first, second, day or self._today())

    def news(self, symbol: str) -> Sequence[Headline]:
        return self._recent.get(("news", symbol), lambda: self._prices.last_weeks_news(symbol, self._today()))

    def _today(self) -> date:
        return self._fixed_today or local_today()

    def _valued(self, account: str = "") -> _Valued:
        def value() -> _Valued:
            statement = statement_of(self._contents, self.currency, self._rates, today, account)
            return _Valued(today, statement, positions_of(statement, self._prices, self.currency, self._rates, today))

        today = self._today()
        return self._recent.get(("valued", today, account), value)

    def _quote_of_other(self, ticker: str, today: date) -> Quote:
        listed = self._prices.look_up({ticker: today - 4 * STALE_AFTER}, today)[ticker]
        if isinstance(listed, str):
            raise FundError(f"There is no price for {ticker}. {listed}")
        name, bar, source = listed.company.name if listed.company else ticker, listed.bars[-1], self._prices.name
        if listed.currencies:
            return Quote(ticker, name, bar.close, listed.currencies[0], bar.day, source)
        assumed = "USD" if COIN.fullmatch(ticker) else self.currency
        return Quote(ticker, name, bar.close, assumed, bar.day, f"{source}, taken to be in {assumed}")


def _for_tax(trades: Sequence[SignedTrade]) -> list[SignedTrade]:
    """A move between accounts keeps its lots, unless it goes into or out of a shelter."""
    moves = [trade for trade in trades if trade.is_internal]
    crossing = [
        trade
        for pair in zip(moves[::2], moves[1::2], strict=True)
        if len({is_sheltered(trade.activity.account) for trade in pair}) > 1
        for trade in pair
    ]
    return [trade for trade in trades if not trade.is_internal or trade in crossing]


def _deal(trade: SignedTrade, is_own: bool) -> Deal:
    activity = trade.activity
    unsure = activity.from_broker and is_only_a_number(activity.account)
    if activity.kind in ("buy", "sell"):
        return replace(deal_of(activity, trade.shares, is_own), may_be_sheltered=unsure)
    is_in_base = activity.amount == activity.amount_in_base  # an old purchase's exchange rate is unknown
    cost = known(trade.amount) if is_in_base else None
    return Deal(
        activity.day,
        activity.symbol,
        activity.account,
        trade.shares,
        cost,
        is_own,
        is_transfer=True,
        may_be_sheltered=unsure,
    )
