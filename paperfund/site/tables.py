"""Prepares a table's rows for a narrow screen, on which each cell stands under its own heading."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, repeat, starmap

from markupsafe import Markup, escape

from paperfund.site.formats import escaped

_CELL = re.compile(r"<(t[dh])\b([^>]*)>(.*)", re.DOTALL)
_CELL_END = re.compile(r"(</t[dh]>)")
_TAG = re.compile(r"<[^>]*>")
_LONGEST_IN_A_COLUMN = 24  # characters; a longer cell gets a line to itself


def labelled(rows: Markup, headings: Sequence[str]) -> Markup:
    """`rows` is a template's output, in which all text is escaped, so every tag is the template's own."""
    labels, html = [escaped(heading.lstrip(">")) for heading in headings], []
    for row in str(escape(rows)).split("</tr>"):
        pieces = _CELL_END.split(row)
        cells = zip(pieces[:-1:2], chain(labels, repeat("")), strict=False)
        pieces[:-1:2] = starmap(_with_label, cells)
        html.append("".join(pieces))
    return Markup("</tr>".join(html))


@lru_cache(maxsize=2048)  # most cells, such as a fact's meaning, come up on page after page
def _with_label(piece: str, label: str) -> str:
    """`piece` ends with a cell that lacks its closing tag."""
    if not (cell := _CELL.search(piece)):
        return piece
    tag, attributes, content = cell.groups()
    long = " data-long" * (len(_TAG.sub("", content)) > _LONGEST_IN_A_COLUMN)
    return f'{piece[: cell.start()]}<{tag}{attributes} data-label="{label}"{long}>{content}'
