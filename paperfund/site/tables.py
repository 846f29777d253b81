"""Prepares a table's rows for a narrow screen, on which each cell stands under its own heading."""

import re
from collections.abc import Sequence

from markupsafe import Markup, escape

_ROW = re.compile(r"<tr\b.*?</tr>", re.DOTALL)
_CELL = re.compile(r"<(t[dh])\b([^>]*)>(.*?)</\1>", re.DOTALL)
_TAG = re.compile(r"<[^>]*>")
_LONGEST_IN_A_COLUMN = 24  # characters; a longer cell gets a line to itself


def labelled(rows: Markup, headings: Sequence[str]) -> Markup:
    """`rows` is a template's output, in which all text is escaped, so every tag is the template's own."""
    labels = [escape(heading.lstrip(">")) for heading in headings]

    def with_labels(row: re.Match[str]) -> str:
        remaining = iter(labels)

        def with_label(cell: re.Match[str]) -> str:
            tag, attributes, content = cell.groups()
            long = " data-long" * (len(_TAG.sub("", content)) > _LONGEST_IN_A_COLUMN)
            return f'<{tag}{attributes} data-label="{next(remaining, "")}"{long}>{content}</{tag}>'

        return _CELL.sub(with_label, row[0])

    return Markup(_ROW.sub(with_labels, str(escape(rows))))
