"""Orders, fills, postings and daily valuations."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import groupby
from typing import Any

from sqlalchemy import Row, Text, bindparam, select

from paperfund.fund.accounting.ledger import Entry, Posting
from paperfund.fund.accounting.orders_and_fills import Fill, Order
from paperfund.fund.money import Cents
from paperfund.fund.runs import Settlement
from paperfund.stores.columns import from_row, to_row
from paperfund.stores.database import Database
from paperfund.stores.fund.tables import fills, orders, postings, valuations
from paperfund.stores.prepared import Prepared

_RUN_ID = bindparam("run_id", type_=Text)
_NAVS = Prepared(select(valuations.c.nav).order_by(valuations.c.run_id.desc()).limit(bindparam("count")))
_FILLS = select(fills).order_by(*fills.primary_key)
_ALL_FILLS = Prepared(_FILLS)
_FILLS_ORDERED = Prepared(_FILLS.where(fills.c.run_id > _RUN_ID, fills.c.ordered_by == _RUN_ID))
_FILLS_SETTLED, _ORDERS, _POSTINGS, _VALUATION = (
    Prepared(select(table).where(table.c.run_id == _RUN_ID).order_by(*table.primary_key))
    for table in (fills, orders, postings, valuations)
)


@dataclass(frozen=True, slots=True)
class Valuation:
    day: date
    cash: Cents
    nav: Cents
    benchmark: Decimal  # the growth of one unit invested in the benchmark


class Books:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_settlement(self, run_id: str, settlement: Settlement) -> None:
        lines = [
            to_row(posting, run_id=run_id, entry=number, line=line, kind=entry.kind, ticker=entry.ticker)
            for number, entry in enumerate(settlement.entries)
            for line, posting in enumerate(entry.postings)
        ]
        filled = [
            to_row(fill, run_id=run_id, number=number, ordered_by=fill.run_id)
            for number, fill in enumerate(settlement.fills)
        ]
        self._database.insert(postings, lines)
        self._database.insert(fills, filled)
        book = settlement.book
        self._database.insert(
            valuations,
            [{"run_id": run_id, "cash": book.cash, "nav": book.nav, "benchmark": settlement.benchmark.level}],
        )

    def add_orders(self, queued: Sequence[Order]) -> None:
        self._database.insert(orders, [to_row(order) for order in queued])

    def fills(self, ordered_by: str | None = None, settled_by: str | None = None) -> list[Fill]:
        query = _FILLS_ORDERED if ordered_by else _FILLS_SETTLED if settled_by else _ALL_FILLS
        rows = self._database.execute(query, {"run_id": ordered_by or settled_by})
        return [from_row(Fill, row, run_id=row.ordered_by, day=date.fromisoformat(row.run_id)) for row in rows]

    def orders(self, run_id: str) -> list[Order]:
        rows = self._database.execute(_ORDERS, {"run_id": run_id})
        return [from_row(Order, row) for row in rows]

    def entries(self, run_id: str) -> list[Entry]:
        rows = self._database.execute(_POSTINGS, {"run_id": run_id})
        return [entry for _, entry in _dated_entries(rows)]

    def ledger(self) -> list[tuple[date, Entry]]:
        """Every entry, oldest first."""
        return _dated_entries(self._database.execute(select(postings).order_by(*postings.primary_key)))

    def valuation(self, run_id: str) -> Valuation | None:
        rows = self._database.execute(_VALUATION, {"run_id": run_id})
        return from_row(Valuation, rows[0], day=date.fromisoformat(run_id)) if rows else None

    def recent_navs(self, count: int) -> list[Cents]:
        return [row[0] for row in reversed(self._database.execute(_NAVS, {"count": count}))]

    def navs_between(self, first: date, last: date) -> dict[date, Cents]:
        query = select(valuations).where(valuations.c.run_id.between(first.isoformat(), last.isoformat()))
        return {date.fromisoformat(row.run_id): row.nav for row in self._database.execute(query.order_by("run_id"))}

    def valuations(self, last: int | None = None) -> list[Valuation]:
        """Oldest first."""
        rows = self._database.execute(select(valuations).order_by(valuations.c.run_id.desc()).limit(last))
        return [Valuation(date.fromisoformat(run_id), *rest) for run_id, *rest in reversed(rows)]


def _dated_entries(rows: Sequence[Row[Any]]) -> list[tuple[date, Entry]]:
    groups = groupby(rows, key=lambda row: (row.run_id, row.entry, row.kind, row.ticker))
    return [
        (date.fromisoformat(run_id), Entry(kind, ticker, tuple(from_row(Posting, row) for row in lines)))
        for (run_id, _, kind, ticker), lines in groups
    ]
