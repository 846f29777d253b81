"""Finds the data folder's files, whatever their letter case, and the file that holds a ticker's prices."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from paperfund.fund.errors import BadInput
from paperfund.market.files.prices import PriceFile, symbol

SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl")
_MOST_NAMED = 30


class FolderListing:
    """Names are looked up and never joined to the path, so a ticker cannot lead out of the folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._entries: dict[str, list[Path]] = {}
        try:
            for entry in sorted(path.iterdir()):
                self._entries.setdefault(entry.name.upper(), []).append(entry)
        except (FileNotFoundError, NotADirectoryError):
            raise BadInput(
                f"There is no folder {path}. "
                "Set path in [data] to a folder that holds prices/<TICKER>.csv for each ticker."
            ) from None
        except OSError as error:
            raise BadInput(f"{path} cannot be read ({error.strerror}). Check its permissions.") from error

    def find(self, name: str) -> Path | None:
        matches = self._entries.get(name.upper(), [])
        if len(matches) > 1:
            raise BadInput(f"{matches[0]} and {matches[1].name} differ only in letter case. Remove one.")
        return matches[0] if matches else None

    def find_data(self, *stems: str) -> Path | None:
        """The one file with any of these names and any suffix that is read."""
        matches = [path for stem in stems for suffix in SUFFIXES if (path := self.find(stem + suffix))]
        if len(matches) > 1:
            raise BadInput(f"{matches[0]} and {matches[1].name} are two files for the same data. Remove one.")
        return matches[0] if matches else None

    def data_files(self) -> list[Path]:
        paths = (path for same_name in self._entries.values() for path in same_name)
        return [path for path in paths if path.suffix.lower() in SUFFIXES and not path.name.startswith(".")]


class PriceFolder:
    """Finds a ticker's prices in the file named for it or, failing that, in any file with a ticker column."""

    def __init__(self, top: FolderListing) -> None:
        self._combined_file = top.find_data("prices")
        folder = top.find("prices")
        self._listing = FolderListing(folder or top.path / "prices") if folder or not self._combined_file else None
        self.path = self._listing.path if self._listing else top.path
        self._unreadable: list[BadInput] = []

    def find(self, ticker: str) -> PriceFile | None:
        path = self._named_for(ticker)
        return PriceFile(path) if path else self._containing(ticker)

    def require(self, tickers: Sequence[str]) -> None:
        missing = [each for each in dict.fromkeys(tickers) if not (self._named_for(each) or self._containing(each))]
        if missing:
            # It may well be in the file that could not be read.
            hint = f" One file there could not be searched: {self._unreadable[0]}" if self._unreadable else ""
            named = ", ".join(map(self._with_suggestion, missing[:_MOST_NAMED]))
            more = f" and {len(missing) - _MOST_NAMED} more" if len(missing) > _MOST_NAMED else ""
            raise BadInput(
                f"{self.path} has no price file for {named}{more}. "
                f"Add prices/<TICKER>.csv, or correct universe or benchmark in fund.toml.{hint}"
            )

    def _named_for(self, ticker: str) -> Path | None:
        return self._listing.find_data(ticker, f"{ticker}.us") if self._listing else None

    def _containing(self, ticker: str) -> PriceFile | None:
        files = self._by_ticker.get(symbol(ticker), [])
        if len(files) > 1:
            raise BadInput(f"{files[0].path} and {files[1].path} both have prices for {ticker}. Keep them in one.")
        return files[0] if files else None

    def _with_suggestion(self, ticker: str) -> str:
        available = {symbol(path.stem) for path in self._paths} | self._by_ticker.keys()
        near = get_close_matches(ticker.upper(), available, n=2, cutoff=0.65)
        return f"{ticker} (did you mean {' or '.join(near)}?)" if near else ticker

    @cached_property
    def _paths(self) -> list[Path]:
        return self._listing.data_files() if self._listing else []

    @cached_property
    def _by_ticker(self) -> dict[str, list[PriceFile]]:
        by_ticker: dict[str, list[PriceFile]] = {}
        for path in filter(None, [self._combined_file, *self._paths]):
            try:
                file = PriceFile(path)
            except BadInput as error:
                self._unreadable.append(error)
                continue
            for ticker in file.tickers:
                by_ticker.setdefault(ticker, []).append(file)
        return by_ticker
