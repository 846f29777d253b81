"""Prices from a folder of files, each in a currency of its own."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from pathlib import Path

from paperfund.fund.errors import BadInput
from paperfund.fund.market_data import Headline
from paperfund.household.portfolio.pricing.source import Listed, spellings
from paperfund.market.files import FileSource
from paperfund.market.files.folder import FolderListing, PriceFolder
from paperfund.market.files.prices import PriceFile


class FolderPrices:
    """A fund's data folder, or one with a file named for each symbol."""

    name = "price files"

    def __init__(self, folder: Path, currency: str | None = None) -> None:
        """`currency` is that of files which name none."""
        if not folder.is_dir():
            raise BadInput(f"There is no folder {folder}. Give --prices a folder with files such as MSFT.csv.")
        self._folder, self._unless_stated = folder, (currency,) if currency else ()

    def look_up(self, since: Mapping[str, date], through: date) -> dict[str, Listed | str]:
        top = FolderListing(self._folder)
        # Loose files count only by name: a list of activities among them would pass for a table of prices.
        nested = PriceFolder(top) if top.find("prices") or top.find_data("prices") else None
        companies = {company.ticker: company for company in FileSource(self._folder).companies(list(since))}
        found: dict[str, Listed | str] = dict.fromkeys(since, "The price files have none.")
        for symbol in since:
            for spelling in spellings(symbol):
                if file := _file(top, nested, spelling):
                    stated = file.currencies(spelling)
                    history = file.history(spelling, next(iter(stated), None))
                    if bars := [bar for bar in history.bars if bar.day <= through and bar.close > 0]:
                        found[symbol] = Listed(bars, _narrowed(stated, self._unless_stated), companies.get(symbol))
        return found

    def headlines(self, symbol: str, after: datetime, through: datetime) -> Sequence[Headline]:
        return FileSource(self._folder).headlines([symbol], after, through)


def _file(top: FolderListing, nested: PriceFolder | None, symbol: str) -> PriceFile | None:
    if nested:
        return nested.find(symbol)
    path = top.find_data(symbol, f"{symbol}.us")
    return PriceFile(path) if path else None


def _narrowed(stated: tuple[str, ...], usual: tuple[str, ...]) -> tuple[str, ...]:
    return usual if not stated or set(stated) & set(usual) else stated
