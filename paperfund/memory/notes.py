"""Reads the user's folder of notes and filings."""

import os
import re
from contextlib import suppress
from datetime import date
from pathlib import Path

from paperfund.fund.decisions.memories import Memory
from paperfund.memory.chunks import chunks_of, one_line
from paperfund.tabular.text import BadFile, read_text

MAX_MEGABYTES = 2

_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f]")
_FRONT_MATTER = re.compile(r"---[ \t]*\n((?:#.*\n|\n)*+[\w-]+[ \t]*:.*\n(?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)")
_DATE_FIELD = re.compile(r"^date[ \t]*:[ \t\"']*(.*)", re.IGNORECASE | re.MULTILINE)
_DATE = re.compile(r"((?:19|20)\d\d)(?:[-_./](\d\d?)[-_./](\d\d?)|(\d\d)(\d\d))(?!\d)")


class _SkippedNote(Exception):
    """Why a file is not read."""


def read_notes(folder: Path, undated: date | None) -> tuple[list[Memory], list[str]]:
    """The chunks of every note, and a notice for each file left out. `undated` dates the notes that give no date."""
    notes: list[Memory] = []
    notices: list[str] = []
    for name in note_names(folder):
        try:
            notes += _read_note(folder, name, undated)
        except _SkippedNote as reason:
            notices.append(f"The note {one_line(name)} was left out: {reason}.")
    return list(dict.fromkeys(notes)), notices


def note_names(folder: Path) -> list[str]:
    root = Path(os.path.realpath(folder))
    names = []
    for parent, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(parent, name) for name in files if not name.startswith(".")):
            if path.suffix.lower() in (".md", ".txt") and _leads_to_visible_file(path, root):
                names.append(path.relative_to(root).as_posix())
    return sorted(names)


def _leads_to_visible_file(path: Path, root: Path) -> bool:
    """Notes are published, so a link must not bring in a file that the user did not put there."""
    target = Path(os.path.realpath(path))
    return target.is_relative_to(root) and not any(part.startswith(".") for part in target.relative_to(root).parts)


def _read_note(folder: Path, name: str, undated: date | None) -> list[Memory]:
    path = folder / name
    text = _read_text(path)
    stated = None
    if front_matter := _FRONT_MATTER.match(text):
        text = text[front_matter.end() :]
        stated = _DATE_FIELD.search(front_matter[1])
    if stated and not _leading_date(stated[1]):
        raise _SkippedNote("its date cannot be read; write it as 2024-03-01")
    known = _leading_date(stated[1] if stated else "") or _leading_date(path.name) or undated
    if known is None:
        raise _SkippedNote("it has no date; start its name with one, as in 2024-03-01")
    return [
        Memory("note", known, chunk.text, source=" > ".join((one_line(name), *chunk.headings)))
        for chunk in chunks_of(text, markdown=path.suffix.lower() == ".md")
    ]


def _read_text(path: Path) -> str:
    try:
        text = read_text(path, MAX_MEGABYTES, is_prose=True)
    except BadFile as error:
        raise _SkippedNote(f"it {error.problem.rstrip('.')}") from None
    # A stray escape is harmless; many mean a binary file.
    if text.startswith("%PDF-") or len(_CONTROLS.findall(text)) > max(4, len(text) // 50):
        raise _SkippedNote("it is not text; save it as UTF-8")
    return text


def _leading_date(text: str) -> date | None:
    if found := _DATE.match(text):
        with suppress(ValueError):
            return date(*(int(part) for part in found.groups() if part))
    return None
