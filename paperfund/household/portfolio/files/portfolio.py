"""A file of activities, joined with prices and rates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from paperfund.fund.currencies import main_unit
from paperfund.fund.errors import FundError
from paperfund.fund.market_data import Headline
from paperfund.household.portfolio.base import Activity, Deal, ExchangeRate, Performance, Quote, Snapshot
from paperfund.household.portfolio.cache import TimedCache
from paperfund.household.portfolio.exchange_rates import Rates
from paperfund.household.portfolio.files.loader import read_export
from paperfund.household.portfolio.files.positions import PricedPosition, positions_of
from paperfund.household.portfolio.files.returns import performance_of
from paperfund.household.portfolio.files.statement import renamed, statement_of
from paperfund.household.portfolio.files.valuation import Converter, snapshot_of
from paperfund.household.portfolio.periods import STALE_AFTER, local_today, span
from paperfund.household.portfolio.prices import COIN, Prices, asked_symbol
from paperfund.household.portfolio.trades import deal_of

_SECONDS_KEPT = 5 * 60


@dataclass(frozen=True)
class _Valued:
    today: date
    activities: tuple[Activity, ...]
    positions: list[PricedPosition]
    snapshot: Snapshot


class FilePortfolio:
    """The file is read once, and a fault in it is raised at once. Prices are looked up when first needed."""

    source = "your portfolio file"

    def __init__(
        self, path: Path, prices: Prices, rates: Rates, currency: str | None = None, today: date | None = None
    ) -> None:
        self._export, self._notes = read_export(path)
        self._prices, self._rates, self._fixed_today = prices, rates, today
        self._recent = TimedCache(_SECONDS_KEPT)
        used = Counter(main_unit(row.currency)[0] for row in self._export.activities if row.currency)
        stated = currency or self._export.currency
        self.currency = main_unit(stated)[0] if stated else max(used, key=used.__getitem__, default="USD")
        if not stated and len(used) > 1:
            self._notes.append(f"The file names no base currency, so it is {self.currency}. --currency sets another.")

    def snapshot(self) -> Snapshot:
        return self._valued().snapshot

    def activities(self) -> Sequence[Activity]:
        return self._valued().activities

    def deals(self) -> Sequence[Deal]:
        positions = self._valued().positions
        found = (deal_of(trade.activity, trade.shares, each.is_own) for each in positions for trade in each.trades)
        return sorted(found, key=lambda deal: deal.day)

    def performance(self, period: str) -> Performance:
        valued = self._valued()
        # Over a weekend, the last day's change is still Friday's.
        start, end = span(period, valued.snapshot.as_of if period == "1d" else valued.today)
        convert = Converter(self.currency, self._rates)
        return self._recent.get((start, end), lambda: performance_of(valued.positions, start, end, convert))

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

    def _valued(self) -> _Valued:
        today = self._today()
        return self._recent.get(today, lambda: self._value(today))

    def _value(self, today: date) -> _Valued:
        statement = statement_of(self._export, self.currency, self._rates, today)
        positions = positions_of(statement, self._prices, self.currency, self._rates, today)
        snapshot = snapshot_of(statement, positions, Converter(self.currency, self._rates), today)
        activities = renamed(statement.activities, {position.symbol: position.name for position in positions})
        warnings = (*snapshot.warnings, *self._notes)
        return _Valued(today, tuple(activities), positions, replace(snapshot, warnings=warnings))

    def _quote_of_other(self, ticker: str, today: date) -> Quote:
        listed = self._prices.look_up({ticker: today - 4 * STALE_AFTER}, today)[ticker]
        if isinstance(listed, str):
            raise FundError(f"There is no price for {ticker}. {listed}")
        name, bar, source = listed.company.name if listed.company else ticker, listed.bars[-1], self._prices.name
        if listed.currencies:
            return Quote(ticker, name, bar.close, listed.currencies[0], bar.day, source)
        assumed = "USD" if COIN.fullmatch(ticker) else self.currency
        return Quote(ticker, name, bar.close, assumed, bar.day, f"{source}, taken to be in {assumed}")
