"""From a file to an export, or to a refusal that names the row and the field."""

import json
import re
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from paperfund.fund.errors import BadInput
from paperfund.fund.validation import explain
from paperfund.household.portfolio.files.activities_csv import read_table
from paperfund.household.portfolio.files.export import Export
from paperfund.tabular.text import BadLine, read_text

MAX_MEGABYTES = 20


def read_export(path: Path) -> tuple[Export, list[str]]:
    """Also what was assumed in reading it."""
    text = read_text(path, MAX_MEGABYTES)
    if path.suffix.lower() == ".json" or re.match(r'\s*(\[\s*)?\{\s*"', text):
        return _checked(path, _parsed(path, text), lambda row: f"activity {row + 1}"), []
    rows, lines, notes = read_table(path, text)
    return _checked(path, {"activities": rows}, lambda row: f"line {lines[row]}"), notes


def _parsed(path: Path, text: str) -> Any:
    try:
        content = json.loads(text, parse_float=Decimal)
    except json.JSONDecodeError as error:
        raise BadLine(path, error.lineno, f"this is not JSON ({error.msg}). Export it from Ghostfolio again.") from None
    except (ValueError, ArithmeticError, RecursionError):
        content = None
    if isinstance(content, list):
        return {"activities": content}
    if not isinstance(content, dict) or not content.keys() & {"activities", "orders"}:
        raise BadInput(f"{path} has no list of activities. Export it from Ghostfolio again.")
    return content


def _checked(path: Path, content: Any, name_row: Callable[[int], str]) -> Export:
    try:
        export = Export.model_validate(content)
    except ValidationError as error:
        problem, where = error.errors()[0], str(path)
        if (place := problem["loc"])[0] in ("activities", "orders") and len(place) > 1:
            problem["loc"], where = place[2:], f"{path}, {name_row(int(place[1]))}"
        cure = " Export it from Ghostfolio again." * problem["type"].endswith("_type")
        raise BadInput(f"{where}: {explain([problem])}{cure}") from None
    with_currency = {asset.symbol for asset in export.asset_profiles or () if asset.currency}
    for number, row in enumerate(export.activities):
        if not row.currency and row.symbol not in with_currency:
            raise BadInput(f"{path}, {name_row(number)}: currency is missing. Fill it in.")
    return export
