"""Finds a folder's files whatever their letter case, so that it reads the same on every system."""

from pathlib import Path

from paperfund.fund.errors import BadInput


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

    def stems(self, suffix: str) -> list[str]:
        """In capitals, the names that end in `suffix`, without it."""
        return [name[: -len(suffix)] for name in self._entries if name.endswith(suffix.upper())]
