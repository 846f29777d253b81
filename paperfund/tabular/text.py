"""Reads a user's file as text."""

import re
from pathlib import Path

from charset_normalizer import from_bytes

from paperfund.fund.errors import BadInput

# In order of preference, since the library's best match mistakes some short UTF-8 for Windows-1252.
_ENCODINGS = {"utf_32": 0, "utf_16": 0, "utf_8": 0, "cp1252": 1, "utf_16_le": 2, "utf_16_be": 2}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Western text has a few accents and curly quotes. A run of them is another alphabet, under the wrong code page.
_OTHER_ALPHABET = re.compile(rb"[\xa1-\xff]{3}|(?:[\x80-\x9f]\S){3}|[\xc2\xc3][\x80-\xbf]")
_SAVE_AGAIN = 'Save the file as UTF-8 (in a spreadsheet, "CSV UTF-8").'


class BadFile(BadInput):
    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(f"{path} {problem}")
        self.problem = problem


class BadLine(BadInput):
    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(f"{path}, line {line}: {problem}")


def read_text(path: Path, max_megabytes: int = 100, *, is_prose: bool = False) -> str:
    """The file's text, with every kind of line end made a newline."""
    raw = _read_bytes(path, max_megabytes)
    possible = [name for name in _ENCODINGS if b"\0" in raw or not name.startswith("utf_16_")]  # UTF-16 has zero bytes
    matches = from_bytes(raw, threshold=1, cp_isolation=possible, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.get(match.encoding, 0), default=None)
    if match is None:
        raise BadFile(path, f"is not text in a known encoding. {_SAVE_AGAIN}")
    if match.encoding == "cp1252" and not is_prose and (foreign := _OTHER_ALPHABET.search(raw)):
        line = raw.count(b"\n", 0, foreign.start()) + 1
        raise BadFile(path, f"is in an unknown or mixed encoding, on line {line}: {_SAVE_AGAIN}")
    return str(match).replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def _read_bytes(path: Path, max_megabytes: int) -> bytes:
    try:
        if not path.is_file():  # a pipe would block for ever
            raise BadFile(path, "is not a file. Check the path.")
        if path.stat().st_size > max_megabytes * 1_000_000:
            raise BadFile(path, f"is over {max_megabytes} MB. Check that it is the right file, or cut it down.")
        raw = path.read_bytes()
    except OSError as error:
        raise BadFile(path, f"cannot be read ({error.strerror}). Check its permissions.") from error
    if raw.startswith(_WORKBOOKS):
        raise BadFile(path, "is a workbook or an archive. Save its table as CSV.")
    return raw
