"""Splits a document into chunks for search: at headings, then paragraphs, then sentences."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

MAX_CHARACTERS = 600
_MAX_HEADING = 100

# Only blocks are parsed. Lists are left as text, since the parser drops whatever is nested too deep.
_MARKDOWN = MarkdownIt("zero").enable(["heading", "lheading", "fence", "hr", "code"])
_LIST_ITEM_OR_ROW = r"(?:[-*+]|\d+[.)]) |\|"
_FILING_HEADING = re.compile(r"(?:(part [ivx]+)|item \d+(?:\.\d+|[a-c])?)(?:[.:]|$| (?-i:[^a-z]))", re.IGNORECASE)
_BEFORE_TABLE_ROW = re.compile(r"\n(?=\|)")
# Coarsest first. A full stop before a lower-case letter or a digit usually ends an abbreviation.
_BREAKS = (re.compile(r"(?<=[.!?]) (?![a-z\d])|(?<=\u3002)"), re.compile(" "))


@dataclass(frozen=True)
class Chunk:
    headings: tuple[str, ...]
    text: str


@dataclass
class _Section:
    level: int
    heading: str
    paragraphs: list[str] = field(default_factory=list)


def chunks_of(document: str, markdown: bool) -> Iterator[Chunk]:
    sections = _sections(document, markdown)
    path: list[_Section] = []
    for section, following in zip(sections, [*sections[1:], None], strict=True):
        path = [*(parent for parent in path if parent.level < section.level), section]
        headings = tuple(parent.heading[:_MAX_HEADING] for parent in path if parent.heading)
        paragraphs = list(section.paragraphs)
        # "# Avoid airlines" may be all that a note says, and a long heading is cut short in the path.
        is_parent = following is not None and following.level > section.level
        if len(section.heading) > _MAX_HEADING or not (paragraphs or is_parent):
            paragraphs.insert(0, section.heading)
        for text in _packed(paragraphs):
            if any(map(str.isalnum, text)):
                yield Chunk(headings, text)


def pieces_of(paragraph: str) -> list[str]:
    return list(_packed([one_line(paragraph)]))


def one_line(text: str) -> str:
    """The text on one line, without control characters or the invisible ones that can hide or reorder words."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else "" if unicodedata.category(c) == "Cf" else " " for c in text)
    return " ".join(text.split())


def _sections(document: str, markdown: bool) -> list[_Section]:
    sections, source = [_Section(0, "")], [line.rstrip() for line in document.splitlines()]
    for opening, token in pairwise([Token("start", "", 0), *_MARKDOWN.parse("\n".join(source))]):
        if token.type == "fence":
            sections[-1].paragraphs += map(one_line, token.content.split("\n\n"))
        elif opening.type == "heading_open":
            sections.append(_Section(int(opening.tag[1]), one_line(token.content)))
        elif token.type in ("inline", "code_block") and token.map:
            for block in "\n".join(map(one_line, source[slice(*token.map)])).split("\n\n"):
                lines = block.strip().splitlines()
                while lines and not markdown and (level := _filing_level(lines)):
                    sections.append(_Section(level, lines.pop(0)))
                parts = re.split(rf"\n(?={_LIST_ITEM_OR_ROW})", "\n".join(lines))
                sections[-1].paragraphs += filter(None, map(one_line, parts))
    return sections


def _filing_level(paragraph: list[str]) -> int | None:
    """The level of the first line, if it is a filing's heading such as "PART I", "Item 1A." or "RISKS"."""
    line = paragraph[0]
    if len(line) > _MAX_HEADING:
        return None
    if numbered := _FILING_HEADING.match(line):
        return 2 if numbered[1] else 3
    return (
        4 if len(paragraph) == 1 and line.isupper() and not re.search(rf"\d|^(?:{_LIST_ITEM_OR_ROW})", line) else None
    )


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
