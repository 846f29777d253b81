"""Reads sectors.csv."""

import unicodedata
from pathlib import Path

from paperfund.fund.market_data import UNCLASSIFIED, Company
from paperfund.market.company_names import prose_name
from paperfund.tabular import values
from paperfund.tabular.numbers import MISSING
from paperfund.tabular.sheet import Column
from paperfund.tabular.table import read_sheet, records, without_repeats

_COLUMNS = {
    "ticker": Column(values.ticker, aliases="symbol", required=True),
    "name": Column(values.text, aliases="company companyname security", blank="", minor=True),
    "sector": Column(values.text, aliases="gicssector", blank=""),
}


def read_sectors(path: Path) -> dict[str, Company]:
    # "Energy" and "energy" must be one sector, or each would get a whole sector limit.
    spellings = {_letters(UNCLASSIFIED): UNCLASSIFIED}
    companies = {}
    for _, row in without_repeats(path, records(read_sheet(path, _COLUMNS), _COLUMNS), "ticker"):
        ticker, sector = row["ticker"], UNCLASSIFIED if row["sector"].lower() in MISSING else row["sector"]
        name = prose_name(row["name"]) or ticker
        companies[ticker] = Company(ticker, name, spellings.setdefault(_letters(sector), sector))
    return companies


def _letters(sector: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", sector).casefold()))
