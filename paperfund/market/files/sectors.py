"""Reads sectors.csv."""

import unicodedata
from pathlib import Path

from paperfund.fund.inputs import UNCLASSIFIED, Company
from paperfund.market.files import values
from paperfund.market.files.records import Column, read_table, without_repeats
from paperfund.market.names import prose_name

_COLUMNS = {
    "ticker": Column(values.ticker, required=True),
    "name": Column(values.text, blank=""),
    "sector": Column(values.text, blank=""),
}


def read_sectors(path: Path) -> dict[str, Company]:
    # "Energy" and "energy" must be one sector, or each would get a whole sector limit.
    spellings = {_letters(UNCLASSIFIED): UNCLASSIFIED}
    companies = {}
    for _, row in without_repeats(path, read_table(path, _COLUMNS), "ticker"):
        ticker, sector = row["ticker"], row["sector"] or UNCLASSIFIED
        name = prose_name(row["name"]) or ticker
        companies[ticker] = Company(ticker, name, spellings.setdefault(_letters(sector), sector))
    return companies


def _letters(sector: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", sector).casefold()))
