"""Cuts prose and Markdown into sentences, keeping every offset."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from paperfund.guardrails.grounding.verdicts import Span

_MARKUP = re.compile(
    r"^[ \t]*(?:#{1,6}|>|[-+•]|\d{1,2}[.)])[ \t]|[*`_]|\[(?=[^\[\]\n]{1,200}\]\()|\]\([^()\s]{0,300}\)", re.M
)
_LOOKALIKES = str.maketrans("\u2018\u2019\u2212\u2010\u2011\u00a0\u202f\u2009\u00d7\uff05", "''---   x%")
_END = re.compile(r"[.!?][\"”')]?(?=\s)")
_ABBREVIATION = re.compile(
    r"(?:\b(?:vs|inc|corp|co|ltd|approx|avg|no|mr|ms|dr|st|jan|feb|aug|sept?|oct|nov|dec|e\.g|i\.e)|\b[a-z]\.[a-z])$",
    re.I,
)
_RULE = re.compile(r"[\s|:-]*")


@dataclass(frozen=True, slots=True)
class Sentence:
    span: Span
    labels: tuple[Span, ...] = ()  # for a table's cell: its row's first cell and its column's heading


def plain(text: str) -> str:
    """Markup turned to spaces, and typographic marks to plain ones. The length stays the same."""
    return _MARKUP.sub(lambda match: " " * len(match[0]), text.translate(_LOOKALIKES))


def sentences(text: str) -> Iterator[Sentence]:
    """`text` has been through `plain`."""
    headings: list[Span] = []
    for line in re.finditer(r"[^\n]+", text):
        start, end = line.span()
        if "|" not in line[0] or not (headings or _rule_follows(text, end)):
            headings = []
            yield from _prose(text, start, end)
        elif not _RULE.fullmatch(line[0]):
            cells = _cells(line[0], start)
            for number, cell in enumerate(cells):
                labels = (cells[0], *headings[number : number + 1]) if headings and number else ()
                yield Sentence(cell, labels)
            headings = headings or cells


def _prose(text: str, start: int, end: int) -> Iterator[Sentence]:
    for stop in _END.finditer(text, start, end):
        if not _ABBREVIATION.search(text, max(start, stop.start() - 7), stop.start()):
            yield Sentence(Span(start, stop.end()))
            start = stop.end()
    if text[start:end].strip():
        yield Sentence(Span(start, end))


def _rule_follows(text: str, position: int) -> bool:
    line = text[position + 1 : position + 400].partition("\n")[0]
    return "-" in line and bool(_RULE.fullmatch(line))


def _cells(line: str, offset: int) -> list[Span]:
    row = line.strip().removeprefix("|").removesuffix("|")
    position, cells = offset + line.index(row), []
    for cell in row.split("|"):
        cells.append(Span(position, position + len(cell)))
        position += len(cell) + 1
    return cells
