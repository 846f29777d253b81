"""Bars, headlines, filings and companies, each stored once with the run that first saw it."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime
from functools import cache
from itertools import starmap
from typing import Any, TypeVar, cast

from sqlalchemy import Select, Table, bindparam, func, select, text, tuple_

from paperfund.fund.market_data import Bar, Company, Filing, Headline
from paperfund.stores.columns import to_row
from paperfund.stores.database import Database
from paperfund.stores.fund import tables
from paperfund.stores.prepared import Prepared

T = TypeVar("T")

_ADD_BAR = (
    "INSERT INTO bars (run_id, day, ticker, volume, source, open, high, low, close, dividend, split) "
    "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
)


@dataclass(frozen=True)
class Batch:
    bars: Sequence[Bar]
    headlines: Sequence[Headline]
    filings: Sequence[Filing]
    companies: Sequence[Company]
    corrections: Sequence[Bar] = ()  # stored bars, with a split or dividend that has changed since


class MarketData:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, run_id: str, batch: Batch) -> None:
        # Bars are most of what is written, and the column types would convert them four times as slowly.
        self._database.insert_plain(_ADD_BAR, [_bar_values(run_id, bar) for bar in batch.bars])
        for table, values in (
            (tables.headlines, batch.headlines),
            (tables.filings, batch.filings),
            (tables.companies, batch.companies),
            (tables.corrections, batch.corrections),
        ):
            self._database.insert(table, [to_row(value, run_id=run_id) for value in values], keep_first=True)

    def since(self, bars: date, headlines: datetime, filings: date) -> Batch:
        """What is stored from these times on, and every company, oldest first."""
        return Batch(
            self._read(Bar, tables.bars, tables.bars.c.day >= bars),
            self._read(Headline, tables.headlines, tables.headlines.c.published >= headlines),
            self._read(Filing, tables.filings, tables.filings.c.filed >= filings),
            self._read(Company, tables.companies),
            self._read(Bar, tables.corrections, tables.corrections.c.day >= bars),
        )

    def first_seen_by(self, run_id: str) -> Batch:
        def read(kind: type[T], table: Table) -> list[T]:
            return list(
                starmap(kind, self._database.execute(_first_seen(cast(Hashable, kind), table), {"run_id": run_id}))
            )

        return Batch(
            read(Bar, tables.bars),
            read(Headline, tables.headlines),
            read(Filing, tables.filings),
            read(Company, tables.companies),
            read(Bar, tables.corrections),
        )

    def splits(self) -> list[Bar]:
        """The splits, then the corrections. A later bar replaces an earlier one for the same stock and day."""
        return self._read(Bar, tables.bars, text(tables.IS_SPLIT)) + self._read(Bar, tables.corrections)

    def last_bars(self, tickers: Iterable[str]) -> list[Bar]:
        bars = tables.bars
        latest = select(func.max(bars.c.day), bars.c.ticker).where(bars.c.ticker.in_(tickers)).group_by(bars.c.ticker)
        return self._read(Bar, bars, tuple_(bars.c.day, bars.c.ticker).in_(latest))

    def bars_between(self, tickers: Sequence[str], first: date, last: date) -> list[Bar]:
        """The bars as known to the run of `last`. A later bar replaces an earlier one for the same stock and day."""
        return [
            bar
            for table in (tables.bars, tables.corrections)
            for bar in self._read(
                Bar, table, table.c.day.between(first, last), table.c.ticker.in_(tickers), table.c.run_id <= str(last)
            )
        ]

    def companies(self) -> dict[str, Company]:
        return {company.ticker: company for company in self._read(Company, tables.companies)}

    def headlines(self, since: datetime) -> list[Headline]:
        return self._read(Headline, tables.headlines, tables.headlines.c.published >= since)

    def _read(self, kind: type[T], table: Table, *conditions: Any) -> list[T]:
        return list(starmap(kind, self._database.execute(_select(kind, table).where(*conditions))))


def _select(kind: Any, table: Table) -> Select[Any]:
    """In the order of the dataclass's fields."""
    return select(*(table.c[field.name] for field in fields(kind))).order_by(*table.primary_key)


@cache
def _first_seen(kind: Any, table: Table) -> Prepared:
    return Prepared(_select(kind, table).where(table.c.run_id == bindparam("run_id")))


def _bar_values(run_id: str, bar: Bar) -> tuple[object, ...]:
    decimals = (bar.open, bar.high, bar.low, bar.close, bar.dividend, bar.split)
    texts = [None if d is None else f"{d:f}" for d in decimals]
    return run_id, bar.day.isoformat(), bar.ticker, bar.volume, bar.source, *texts
