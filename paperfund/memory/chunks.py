"""Cuts a document along its headings, then its paragraphs, then its sentences."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

MAX_CHARACTERS = 600
_MAX_HEADING = 100

_MARKDOWN_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_FILING_HEADING = re.compile(r"(?:(part [ivx]+)|item \d+(?:\.\d+|[a-c])?)(?:[.:]|$| (?-i:[^a-z]))", re.IGNORECASE)
_LIST_ITEM_OR_ROW = re.compile(r"(?:[-*+]|\d+[.)]) |\|")
# Coarsest first. A full stop before a small letter or a digit is more often an abbreviation's.
_BREAKS = (re.compile(r"(?<=[.!?]) (?![a-z\d])|(?<=\u3002)"), re.compile(" "))


@dataclass(frozen=True)
class Chunk:
    headings: tuple[str, ...]
    text: str


@dataclass
class _Section:
    level: int
    heading: str
    paragraphs: list[list[str]] = field(default_factory=list)


def chunks_of(document: str, markdown: bool) -> Iterator[Chunk]:
    sections = _sections(document, markdown)
    path: list[_Section] = []
    for section, following in zip(sections, [*sections[1:], None], strict=True):
        path = [*(parent for parent in path if parent.level < section.level), section]
        headings = tuple(parent.heading[:_MAX_HEADING] for parent in path if parent.heading)
        paragraphs = [" ".join(lines) for lines in section.paragraphs]
        # "# Avoid airlines" may be all that a note says, and a long heading is cut short in the path.
        is_parent = following is not None and following.level > section.level
        if len(section.heading) > _MAX_HEADING or not (paragraphs or is_parent):
            paragraphs.insert(0, section.heading)
        for text in _packed(paragraphs):
            if any(map(str.isalnum, text)):
                yield Chunk(headings, text)


def one_line(text: str) -> str:
    """Without control characters, or the invisible ones that can hide or reorder words."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else "" if unicodedata.category(c) == "Cf" else " " for c in text)
    return " ".join(text.split())


def _sections(document: str, markdown: bool) -> list[_Section]:
    sections = [_Section(0, "")]
    lines = document.splitlines()
    fence, in_paragraph = "", False
    for raw, below in zip(lines, [*lines[1:], ""], strict=False):
        line = one_line(raw)
        if line.startswith(fence or ("```", "~~~")) and line.count(line[0] * 3) == 1:
            fence, in_paragraph = "" if fence else line[:3], False
        elif not line or _UNDERLINE.fullmatch(line):
            in_paragraph = False
        elif not fence and (section := _opened_by(raw, below.strip(), in_paragraph, markdown)):
            sections.append(section)
            in_paragraph = False
        elif in_paragraph and not _LIST_ITEM_OR_ROW.match(line):
            sections[-1].paragraphs[-1].append(line)
        else:
            sections[-1].paragraphs.append([line])
            in_paragraph = True
    return sections


def _opened_by(line: str, below: str, in_paragraph: bool, markdown: bool) -> _Section | None:
    if marked := _MARKDOWN_HEADING.match(line):
        return _Section(len(marked[1]), one_line(re.sub(r" #+$", "", one_line(marked[2]))))
    line = one_line(line)
    if in_paragraph or len(line) > _MAX_HEADING or _LIST_ITEM_OR_ROW.match(line):
        return None
    if _UNDERLINE.fullmatch(below):
        return _Section(1 if below[0] == "=" else 2, line)
    if markdown:
        return None
    if numbered := _FILING_HEADING.match(line):
        return _Section(2 if numbered[1] else 3, line)
    if line.isupper() and not below and not any(map(str.isdigit, line)):
        return _Section(4, line)
    return None


def _packed(parts: Iterable[str], depth: int = 0) -> Iterator[str]:
    """Joins neighbours while they fit, and cuts a part that is too long at the next finer break."""
    chunk = ""
    for part in filter(None, parts):
        if chunk and len(chunk) + 1 + len(part) > MAX_CHARACTERS:
            yield chunk
            chunk = ""
        if len(part) <= MAX_CHARACTERS:
            chunk = f"{chunk} {part.strip()}".strip()
        elif depth < len(_BREAKS):
            yield from _packed(_BREAKS[depth].split(part), depth + 1)
        else:
            yield from (part[start : start + MAX_CHARACTERS] for start in range(0, len(part), MAX_CHARACTERS))
    if chunk:
        yield chunk
