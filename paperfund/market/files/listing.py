"""Finds a folder's files whatever their letter case, so that it reads the same on every system."""

from pathlib import Path

from paperfund.fund.errors import BadInput

SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl")


class Listing:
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
