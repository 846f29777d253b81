"""The fund's own book, as a portfolio. Each answer reads the record afresh, so it sees new runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from paperfund.fund.analysis.observation import NEWS_WINDOW
from paperfund.fund.errors import FundError
from paperfund.fund.market_data import Company, Headline
from paperfund.fund.money import Cents, from_cents, pro_rata, to_cents
from paperfund.fund.runs import FETCH
from paperfund.household.portfolio.amounts import ZERO, fraction
from paperfund.household.portfolio.base import (
    Account,
    Activity,
    Deal,
    ExchangeRate,
    Holding,
    Performance,
    Quote,
    Snapshot,
)
from paperfund.household.portfolio.exchange_rates import Rates
from paperfund.household.portfolio.periods import DAY, span
from paperfund.household.portfolio.prices import asked_symbol
from paperfund.household.portfolio.trades import deals_of_ledger
from paperfund.household.portfolio.warnings import grouped
from paperfund.stores.fund.journal import FundStatus, read_status
from paperfund.stores.fund.record import Record, read_record

_ACCOUNT = "The fund"


class FundBook:
    source = "the fund's book"

    def __init__(self, folder: Path, rates: Rates | None = None) -> None:
        self._folder, self._rates = folder, rates or Rates()

    @cached_property
    def currency(self) -> str:
        with self._read() as (_, standing):
            return standing.run.terms.mandate.currency

    def snapshot(self) -> Snapshot:
        with self._read() as (record, standing):
            book, companies, fees = standing.book, record.inputs.companies(), _fees_in_cost(record)
            stale = [ticker for ticker, held in book.positions.items() if held.stale]
            marked_on = {bar.ticker: bar.day for bar in record.inputs.last_bars(stale)}
        day, nav, cash = standing.run.day, from_cents(book.nav), from_cents(book.cash)
        holdings = []
        for ticker, held in sorted(book.positions.items(), key=lambda item: -item[1].value):
            company = companies.get(ticker, Company(ticker, ticker))
            cost, value = from_cents(held.cost - fees[ticker]), from_cents(held.value)
            priced_on = marked_on.get(ticker) if held.stale else day
            figures = (Decimal(held.shares), self.currency, cost, cost, held.mark, priced_on, value)
            holdings.append(Holding(ticker, company.name, *figures, fraction(value, nav), company.sector))
        warnings = grouped((ticker, f"no price on {day}, so valued at an earlier close.") for ticker in stale)
        account = Account(_ACCOUNT, self.currency, cash, nav, 1.0)
        return Snapshot(day, nav, cash, ZERO, tuple(holdings), (account,), warnings)

    def activities(self) -> Sequence[Activity]:
        with self._read() as (record, _):
            return self._activities(record)

    def deals(self) -> Sequence[Deal]:
        with self._read() as (record, _):
            return deals_of_ledger(record.books.ledger(), _ACCOUNT)

    def performance(self, period: str) -> Performance:
        with self._read() as (record, standing):
            start, end = span(period, standing.run.day)
            valuations = [valuation for valuation in record.books.valuations() if valuation.day <= end]
            activities = self._activities(record)
        if not valuations:
            raise FundError(f"The fund had not begun by {end}. Ask for a later period.")
        opening = next((valuation for valuation in reversed(valuations) if valuation.day <= start), valuations[0])
        within = [activity for activity in activities if opening.day < activity.day <= end]
        dividends = sum((each.amount_in_base or ZERO for each in within if each.kind == "dividend"), ZERO)
        before, change = from_cents(opening.nav), from_cents(valuations[-1].nav - opening.nav)
        late = opening.day > start and period != "max"
        return Performance(
            max(start + DAY, opening.day),
            end,
            "change in net asset value",
            change - dividends,
            fraction(change - dividends, before),
            change,
            fraction(change, before),
            (f"The fund began on {opening.day}, after the start of that period.",) if late else (),
            fees=sum((each.fee or ZERO for each in within), ZERO),
            dividends=dividends,
        )

    def quote(self, symbol: str) -> Quote:
        ticker = asked_symbol(symbol)
        with self._read() as (record, standing):
            bars, company = record.inputs.last_bars([ticker]), record.inputs.companies().get(ticker)
            fetched = record.steps.get(standing.run.run_id, FETCH)
        if not bars:
            raise FundError(f"The fund has no price for {ticker}. Ask for a stock in its universe.")
        name, source = company.name if company else ticker, fetched.source if fetched else self.source
        return Quote(ticker, name, bars[-1].close, self.currency, bars[-1].day, source)

    def rate(self, first: str, second: str, day: date | None = None) -> ExchangeRate:
        with self._read() as (_, standing):
            return self._rates.require(first, second, day or standing.run.day)

    def news(self, symbol: str) -> Sequence[Headline]:
        ticker = asked_symbol(symbol)
        with self._read() as (record, standing):
            stored = record.inputs.headlines(standing.run.cutoff - NEWS_WINDOW)
        return sorted((item for item in stored if item.ticker == ticker), key=lambda item: item.published, reverse=True)

    @contextmanager
    def _read(self) -> Iterator[tuple[Record, FundStatus]]:
        with read_record(self._folder) as record:
            if not (standing := read_status(record)):
                raise FundError("The fund has not run yet, so it has no book. Start it with `paperfund run`.")
            yield record, standing

    def _activities(self, record: Record) -> list[Activity]:
        names = {ticker: company.name for ticker, company in record.inputs.companies().items()}
        found = []
        for day, entry in record.books.ledger():
            if entry.kind in ("dividend", "late_dividend"):
                what = (entry.ticker, names.get(entry.ticker, entry.ticker), None, None, ZERO, self.currency)
                found.append(Activity(day, "dividend", *what, _ACCOUNT, "", from_cents(entry.cash), ZERO))
        for fill in record.books.fills():
            fee, gross = from_cents(fill.fee), from_cents(to_cents(fill.shares * fill.price))
            trade = (fill.ticker, names.get(fill.ticker, fill.ticker), Decimal(fill.shares), fill.price, fee)
            reason = fill.reason.replace("_", " ")
            found.append(Activity(fill.day, fill.side, *trade, self.currency, _ACCOUNT, reason, gross, fee))
        return sorted(found, key=lambda activity: activity.day)


def _fees_in_cost(record: Record) -> dict[str, Cents]:
    """The book's cost includes purchase fees, and a holding's does not. They leave it pro rata, as cost does."""
    paid = (fill.fee for fill in record.books.fills() if fill.side == "buy")
    costs: dict[str, Cents] = defaultdict(int)
    fees: dict[str, Cents] = defaultdict(int)
    removed = 0
    for _, entry in record.books.ledger():
        ticker, change = entry.ticker, sum(posting.cents for posting in entry.postings if posting.account == "stock")
        if entry.kind == "buy":
            fees[ticker] += next(paid)
        elif change < 0:
            removed = pro_rata(fees[ticker], -change, costs[ticker])
            fees[ticker] -= removed
        elif entry.kind == "rename":
            fees[ticker] += removed
        costs[ticker] += change
    return fees
