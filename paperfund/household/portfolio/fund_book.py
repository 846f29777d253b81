"""The fund's own book, as a portfolio. Each answer reads the record afresh, so it sees new runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from paperfund.fund.accounting.book import Book
from paperfund.fund.analysis.observation import NEWS_WINDOW
from paperfund.fund.errors import FundError
from paperfund.fund.market_data import Company, Headline
from paperfund.fund.money import Cents, from_cents, pro_rata, to_cents
from paperfund.fund.runs import FETCH, SETTLE
from paperfund.household.portfolio.amounts import ZERO, fraction
from paperfund.household.portfolio.base import (
    Account,
    Activity,
    Deal,
    ExchangeRate,
    Holding,
    IndexReturn,
    Performance,
    Quote,
    Snapshot,
    StockResult,
    WeightedReturns,
)
from paperfund.household.portfolio.benchmarks import tickers_for
from paperfund.household.portfolio.exchange_rates import Rates
from paperfund.household.portfolio.periods import DAY, STALE_AFTER, past_day, span
from paperfund.household.portfolio.prices import asked_symbol
from paperfund.household.portfolio.trades import deals_of_ledger, most_put_in
from paperfund.household.portfolio.warnings import grouped
from paperfund.stores.fund.books import Valuation
from paperfund.stores.fund.journal import FundStatus, read_status
from paperfund.stores.fund.record import Record, read_record

_ACCOUNT = "The fund"


class FundBook:
    source = "the fund's book"

    def __init__(self, folder: Path, rates: Rates | None = None) -> None:
        self._folder, self._rates = folder, rates or Rates()

    @cached_property
    def currency(self) -> str:
        with self._read() as (_, status):
            return status.run.terms.mandate.currency

    def snapshot(self, day: date | None = None, account: str = "") -> Snapshot:
        with self._read() as (record, status):
            day = _close_by(record, past_day(day, status.run.day)).day
            book, companies, fees = _book(record, day), record.inputs.companies(), _fees_in_cost(record, day)
            stale = [ticker for ticker, held in book.positions.items() if held.stale]
            marked_on = {bar.ticker: bar.day for bar in record.inputs.bars_between(stale, date.min, day)}
        nav, cash = from_cents(book.nav), from_cents(book.cash)
        holdings = []
        for ticker, held in sorted(book.positions.items(), key=lambda item: -item[1].value):
            company = companies.get(ticker, Company(ticker, ticker))
            cost, value = from_cents(held.cost - fees[ticker]), from_cents(held.value)
            priced_on = marked_on.get(ticker) if held.stale else day
            figures = (Decimal(held.shares), self.currency, cost, cost, held.mark, priced_on, value)
            holdings.append(Holding(ticker, company.name, *figures, fraction(value, nav), company.sector))
        warnings = grouped((ticker, f"no price on {day}, so valued at an earlier close.") for ticker in stale)
        return Snapshot(
            day, nav, cash, ZERO, tuple(holdings), (Account(_ACCOUNT, self.currency, cash, nav, 1.0),), warnings
        )

    def activities(self) -> Sequence[Activity]:
        with self._read() as (record, _):
            return self._activities(record)

    def unread(self) -> Sequence[str]:
        return ()

    def deals(self) -> Sequence[Deal]:
        with self._read() as (record, _):
            return deals_of_ledger(record.books.ledger(), _ACCOUNT)

    def performance(self, period: str, account: str = "") -> Performance:
        with self._read() as (record, status):
            start, end = span(period, status.run.day)
            closing = _close_by(record, end)
            opening = _close_by(record, max(start, record.runs.first_day() or start))
            within = [each for each in self._activities(record) if opening.day < each.day <= end]
            stocks = tuple(_stock_results(record, opening.day, closing.day))
        dividends = sum((each.amount_in_base or ZERO for each in within if each.kind == "dividend"), ZERO)
        # No money enters or leaves a fund, so every method gives one return.
        rate, years = closing.nav / opening.nav - 1, (closing.day - opening.day).days / 365
        weighted = WeightedReturns((1 + rate) ** (1 / years) - 1 if years else None, rate, opening.day)
        is_late = opening.day > start + STALE_AFTER and start > date.min
        return Performance(
            max(start + DAY, opening.day),
            end,
            from_cents(closing.nav - opening.nav) - dividends,
            dividends,
            from_cents(opening.nav),
            sum((each.fee or ZERO for each in within), ZERO),
            (f"The fund began on {opening.day}, after the start of that period.",) if is_late else (),
            stocks,
            weighted=lambda: weighted,
        )

    def index_return(self, index: str, start: date, end: date) -> IndexReturn:
        with self._read() as (record, status):
            ticker, first, last = status.run.terms.mandate.benchmark, _close_by(record, start), _close_by(record, end)
        if index and ticker not in tickers_for(index):
            raise FundError(f"The fund has prices for no benchmark but its own. Ask about {ticker}.")
        return IndexReturn(ticker, float(last.benchmark / first.benchmark - 1), last.day, self.source)

    def quote(self, symbol: str) -> Quote:
        ticker = asked_symbol(symbol)
        with self._read() as (record, status):
            bars, company = record.inputs.last_bars([ticker]), record.inputs.companies().get(ticker)
            fetched = record.steps.get(status.run.run_id, FETCH)
        if not bars:
            raise FundError(f"The fund has no price for {ticker}. Ask for a stock in its universe.")
        name, source = company.name if company else ticker, fetched.source if fetched else self.source
        return Quote(ticker, name, bars[-1].close, self.currency, bars[-1].day, source)

    def rate(self, first: str, second: str, day: date | None = None) -> ExchangeRate:
        with self._read() as (_, status):
            return self._rates.require(first, second, day or status.run.day)

    def news(self, symbol: str) -> Sequence[Headline]:
        ticker = asked_symbol(symbol)
        with self._read() as (record, status):
            stored = record.inputs.headlines(status.run.cutoff - NEWS_WINDOW)
        return sorted((item for item in stored if item.ticker == ticker), key=lambda item: item.published, reverse=True)

    @contextmanager
    def _read(self) -> Iterator[tuple[Record, FundStatus]]:
        with read_record(self._folder) as record:
            if not (status := read_status(record)):
                raise FundError("The fund has not run yet, so it has no book. Start it with `paperfund run`.")
            yield record, status

    def _activities(self, record: Record) -> list[Activity]:
        names = {ticker: company.name for ticker, company in record.inputs.companies().items()}
        found = []
        for day, entry in record.books.ledger():
            if entry.kind in ("dividend", "late_dividend"):
                what = (entry.ticker, names.get(entry.ticker, entry.ticker), None, None, ZERO, self.currency)
                found.append(
                    Activity(day, "dividend", *what, _ACCOUNT, "", from_cents(entry.cash), ZERO, from_cents(entry.cash))
                )
        for fill in record.books.fills():
            fee, gross = from_cents(fill.fee), from_cents(to_cents(fill.shares * fill.price))
            trade = (fill.ticker, names.get(fill.ticker, fill.ticker), Decimal(fill.shares), fill.price, fee)
            reason = fill.reason.replace("_", " ")
            found.append(Activity(fill.day, fill.side, *trade, self.currency, _ACCOUNT, reason, gross, fee, gross))
        return sorted(found, key=lambda activity: activity.day)


def _close_by(record: Record, day: date) -> Valuation:
    if not (valuations := [each for each in record.books.valuations() if each.day <= day]):
        raise FundError(f"The fund had not begun by {day}. Ask for a later date.")
    return valuations[-1]


def _book(record: Record, day: date) -> Book:
    return record.steps.require(day.isoformat(), SETTLE).book


def _stock_results(record: Record, start: date, end: date) -> Iterator[StockResult]:
    """From the ledger, so that they add up to the change in NAV."""
    flows, dividends, former = defaultdict[str, list[tuple[date, Cents]]](list), defaultdict[str, Cents](int), ""
    for ticker, held in _book(record, start).positions.items():
        flows[ticker].append((start, held.value))
    for day, entry in ((day, entry) for day, entry in record.books.ledger() if start < day <= end and entry.ticker):
        if entry.kind in ("dividend", "late_dividend"):
            dividends[entry.ticker] += entry.cash
        elif entry.kind != "rename":
            flows[entry.ticker].append((day, -entry.cash))
        elif sum(posting.shares for posting in entry.postings) < 0:
            former = entry.ticker
        else:
            flows[entry.ticker] += flows.pop(former)
            dividends[entry.ticker] += dividends.pop(former, 0)
    positions, companies = _book(record, end).positions, record.inputs.companies()
    for ticker in sorted({*flows, *dividends}):
        value, company = (
            positions[ticker].value if ticker in positions else 0,
            companies.get(ticker, Company(ticker, ticker)),
        )
        gain = value + dividends[ticker] - sum(cents for _, cents in flows[ticker])
        put_in = most_put_in((day, from_cents(cents)) for day, cents in flows[ticker])
        amounts = from_cents(gain), from_cents(dividends[ticker]), put_in
        yield StockResult(ticker, company.name, company.sector, *amounts, ticker in positions)


def _fees_in_cost(record: Record, until: date) -> dict[str, Cents]:
    """The book's cost includes purchase fees, and a holding's does not. They leave it pro rata, as cost does."""
    paid = (fill.fee for fill in record.books.fills() if fill.side == "buy")
    costs: dict[str, Cents] = defaultdict(int)
    fees: dict[str, Cents] = defaultdict(int)
    removed = 0
    for entry in (entry for day, entry in record.books.ledger() if day <= until):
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
