"""Finds the rows in a JSON file: objects on a line each, in an array, or in a vendor's reply."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from paperfund.tabular import headings, vendor_layouts
from paperfund.tabular.sheet import Column, Sheet
from paperfund.tabular.text import BadLine

_BETWEEN_OBJECTS = re.compile(r"(?:[\s,\]]|\[(?!\s*\[)|(?://|#|```).*)*+")
_TRAILING_COMMA = re.compile(r",(?=\s*[}\]])")
_TRAILING_COMMA_OR_STRING = re.compile(rf'("(?:[^"\\\n]|\\.)*+"?)|{_TRAILING_COMMA.pattern}')


def is_json(path: Path, text: str) -> bool:
    return path.suffix.lower() in (".json", ".jsonl") or re.match(r'\s*(\[\s*)?\{\s*"', text) is not None


def read_json(path: Path, text: str, columns: Mapping[str, Column]) -> Sheet:
    objects = list(_objects(path, text))
    if "close" in columns and len(objects) == 1 and (days := vendor_layouts.days(path, objects[0][1])):
        objects = [(objects[0][0], day) for day in days]
    if not objects:
        return Sheet(path, [], {})
    # Objects need not agree on their keys' order or letter case.
    keys = {written: headings.key(written) for written in dict.fromkeys(key for _, each in objects for key in each)}
    spellings = {key: written for written, key in keys.items()}
    order = list(spellings)
    used = {order[at]: name for name, at in headings.positions(list(spellings.values()), columns).items()}
    rows = []
    for line, fields in objects:
        cells = {keys[key]: value for key, value in fields.items() if keys[key] in used and value is not None}
        for key, value in cells.items():
            if not isinstance(value, str):
                raise BadLine(path, line, f"{used[key]} is not text. Write it as one string, in double quotes.")
        rows.append((line, [cells.get(key, "") for key in order]))
    return headings.named_sheet(path, rows[0][0], list(spellings.values()), rows, columns)


def _objects(path: Path, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    if _TRAILING_COMMA.search(text):
        text = _TRAILING_COMMA_OR_STRING.sub(r"\1", text)
    # Numbers stay as written, for the column's parser. NaN is how pandas writes a missing value.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            fields, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise BadLine(
                path, line, 'what starts here is not a JSON object. Write it like {"key": "value"}, or delete it.'
            )
        yield line, fields
