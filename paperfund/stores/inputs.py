"""Bars, headlines, filings and companies, each stored once with the run that first saw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from sqlalchemy import select, text

from paperfund.fund.inputs import Bar, Company, Filing, Headline
from paperfund.stores import tables
from paperfund.stores.codec import from_row, to_row
from paperfund.stores.database import Database


@dataclass(frozen=True)
class Batch:
    bars: Sequence[Bar]
    headlines: Sequence[Headline]
    filings: Sequence[Filing]
    companies: Sequence[Company]


class Inputs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, run_id: str, batch: Batch) -> None:
        for table, values in (
            (tables.bars, batch.bars),
            (tables.headlines, batch.headlines),
            (tables.filings, batch.filings),
            (tables.companies, batch.companies),
        ):
            self._database.insert(table, [to_row(value, run_id=run_id) for value in values], keep_first=True)

    def since(self, bars: date, headlines: datetime, filings: date) -> Batch:
        """What is stored from these times on, and every company, oldest first."""
        read = self._database.execute
        return Batch(
            [from_row(Bar, row) for row in read(select(tables.bars).where(tables.bars.c.day >= bars))],
            [
                from_row(Headline, row)
                for row in read(select(tables.headlines).where(tables.headlines.c.published >= headlines))
            ],
            [from_row(Filing, row) for row in read(select(tables.filings).where(tables.filings.c.filed >= filings))],
            list(self.companies().values()),
        )

    def companies(self) -> dict[str, Company]:
        rows = self._database.execute(select(tables.companies).order_by(tables.companies.c.run_id))
        return {row.ticker: from_row(Company, row) for row in rows}

    def splits(self) -> list[Bar]:
        query = select(tables.bars).where(text(tables.IS_SPLIT)).order_by(tables.bars.c.day)
        return [from_row(Bar, row) for row in self._database.execute(query)]
