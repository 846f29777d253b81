"""What every reader starts from: a file's text, and a way to point at a line of it."""

import codecs
import re
from pathlib import Path

from paperfund.fund.errors import BadInput

MAX_BYTES = 100_000_000

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Western text has a few accents and curly quotes. A run of them is another alphabet, under the wrong code page.
_OTHER_ALPHABET = re.compile(rb"[\xa1-\xff]{3}|(?:[\x80-\x9f]\S){3}")


class BadLine(BadInput):
    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(f"{path}, line {line}: {problem}")


def read_text(path: Path, notes: list[str] | None = None) -> str:
    """The file's text, with every kind of line end made a newline. A guess at its encoding goes in `notes`."""
    raw = _read_bytes(path)
    encoding = _encoding(raw)
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8":
            raise BadInput(f"{path} is damaged or cut short. Save it again, as UTF-8.") from None
        # By line, since rows get added to a file with another editor.
        text = "\n".join(_western(path, number, line) for number, line in enumerate(raw.splitlines(), start=1))
        if notes is not None:
            notes.append("The text is not UTF-8, and was read as Windows-1252.")
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def _read_bytes(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise BadInput(f"{path} is not a file. Check the path, or put a file in its place.")
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(
                f"{path} is over {MAX_BYTES // 1_000_000} MB. Cut it down to the tickers and years you need."
            )
        raw = path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path} cannot be read ({error.strerror}). Check its permissions.") from error
    if raw.startswith(_WORKBOOKS):
        raise BadInput(f"{path} is a workbook or an archive. Save its table as CSV.")
    return raw


def _encoding(raw: bytes) -> str:
    if raw.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # With no mark, UTF-16 shows in the zero half of each plain letter.
    even, odd = raw[0:200:2], raw[1:200:2]
    if odd.count(0) > len(odd) / 2:
        return "utf-16-le"
    return "utf-16-be" if even.count(0) > len(even) / 2 else "utf-8"


def _western(path: Path, number: int, line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        text = line.decode("cp1252", errors="replace")
    if "\ufffd" in text or _OTHER_ALPHABET.search(line):
        raise BadLine(
            path, number, 'the encoding cannot be told. Save the file as UTF-8 (in a spreadsheet, "CSV UTF-8").'
        )
    return text
