"""The position, sector, turnover and cash limits. Each shrinks trades pro rata and records the cut."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from paperfund.fund.accounting.orders_and_fills import Cut, Rule, cash_flow, side_of
from paperfund.fund.mandate import Mandate
from paperfund.fund.market_data import UNCLASSIFIED
from paperfund.fund.money import Cents, from_cents


@dataclass
class Blotter:
    """Trades being fitted to the limits: signed shares by ticker, and the book that they would change."""

    mandate: Mandate
    sectors: Mapping[str, str]
    held: Mapping[str, int]
    cash: Cents
    nav: Cents
    quotes: Mapping[str, Decimal]  # what trades are priced from
    values: Mapping[str, Decimal]  # what a share counts for against the position and sector limits
    trades: dict[str, int]
    cuts: list[Cut] = field(default_factory=list)

    def cut(self, ticker: str, shares: int, rule: Rule) -> None:
        """Reduce a trade to `shares`, if it is larger."""
        before = self.trades[ticker]
        if shares < abs(before):
            self.cuts.append(Cut(ticker, side_of(before), rule, abs(before), shares))
            self.trades[ticker] = shares if before > 0 else -shares

    def limit_positions(self) -> None:
        ceiling = self._of_nav(self.mandate.limits.max_position)
        for ticker in self._purchases():
            room = int(ceiling / self.values[ticker]) - self.held.get(ticker, 0)
            self.cut(ticker, max(room, 0), "max_position")

    def limit_sectors(self) -> None:
        for sector in sorted({self._sector(ticker) for ticker in self._purchases()}):
            retained = sum(
                (shares + min(self.trades.get(ticker, 0), 0)) * self.values[ticker]
                for ticker, shares in self.held.items()
                if self._sector(ticker) == sector
            )
            buying = [ticker for ticker in self._purchases() if self._sector(ticker) == sector]
            self._fit(buying, self._value, self._of_nav(self.mandate.limits.max_sector) - retained, "max_sector")

    def limit_turnover(self) -> None:
        self._fit(list(self.trades), self._value, self._of_nav(self.mandate.limits.max_turnover), "max_turnover")

    def limit_cash(self) -> None:
        def outlay(ticker: str, shares: int) -> Decimal:
            return -from_cents(cash_flow(shares, self.quotes[ticker], self.mandate.costs))

        raised = -sum(outlay(ticker, shares) for ticker, shares in self.trades.items() if shares < 0)
        room = from_cents(self.cash) + raised - self._of_nav(self.mandate.limits.min_cash)
        self._fit(self._purchases(), outlay, room, "min_cash")

    def _fit(self, tickers: Iterable[str], size: Callable[[str, int], Decimal], room: Decimal, rule: Rule) -> None:
        room = max(room, Decimal(0))
        shares = {ticker: abs(self.trades[ticker]) for ticker in tickers}
        # Amounts are rounded to cents, so one pass can leave the total a cent over.
        while (total := sum(size(ticker, count) for ticker, count in shares.items())) > room:
            shares = {ticker: int(count * room / total) for ticker, count in shares.items()}
        for ticker, count in shares.items():
            self.cut(ticker, count, rule)

    def _purchases(self) -> list[str]:
        return [ticker for ticker, shares in self.trades.items() if shares > 0]

    def _value(self, ticker: str, shares: int) -> Decimal:
        return shares * self.values[ticker] if shares else Decimal(0)

    def _sector(self, ticker: str) -> str:
        return self.sectors.get(ticker, UNCLASSIFIED)

    def _of_nav(self, fraction: Decimal) -> Decimal:
        return fraction * from_cents(self.nav)
