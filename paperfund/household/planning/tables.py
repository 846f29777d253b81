"""Loads the public figures that calculators look up, and merges a user's tables file over them."""

import re
import tomllib
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from paperfund.fund.errors import BadInput
from paperfund.fund.validation import explain
from paperfund.household.inputs import Place
from paperfund.household.planning.table_schema import ByPlace, Parities, Rise, Survey, TableRow, TaxYear
from paperfund.tabular.text import read_text

Found = tuple[Decimal, ByPlace]  # a figure, and the table that has it


class Tables(TableRow):
    """A lookup takes the newest year, and of two tables for one year, the one listed later."""

    tax: tuple[TaxYear, ...] = ()
    prices: tuple[Parities, ...] = ()
    rents: tuple[ByPlace, ...] = ()
    childcare: tuple[ByPlace, ...] = ()
    childcare_rise: tuple[Rise, ...] = ()
    net_worth: tuple[Survey, ...] = ()
    other_names: dict[Place, tuple[Place, ...]] = {}  # noqa: RUF012 (pydantic copies it)

    @property
    def survey(self) -> Survey:
        return max(reversed(self.net_worth), key=lambda survey: survey.year)

    def tax_year(self, year: int) -> TaxYear:
        years = {table.year: table for table in self.tax}
        year = min(year, max(years))  # the calculators say so
        if year not in years:
            raise BadInput(
                f"The tables have no tax figures for {year}. Give year as {' or '.join(map(str, sorted(years)))}, "
                "or add that year's figures in a tables file of your own, as docs/tax.md describes."
            )
        return years[year]

    def by_year(self, tables: Sequence[ByPlace], place: str) -> dict[int, Found]:
        return {
            table.year: (figure, table)
            for table in tables
            for name, figure in table.places.items()
            if self.is_same_place(name, place)
        }

    def latest(self, tables: Sequence[ByPlace], place: str) -> Found | None:
        years = self.by_year(tables, place)
        return years[max(years)] if years else None

    def has(self, place: str) -> bool:
        return bool(self.by_year((*self.prices, *self.rents, *self.childcare), place))

    def is_same_place(self, one: str, other: str) -> bool:
        usual = {_letters(name): _letters(place) for place, names in self.other_names.items() for name in names}
        one, other = _letters(one), _letters(other)
        return usual.get(one, one) == usual.get(other, other)


def load_tables(extra: Path | None = None) -> Tables:
    shipped = _shipped()
    if extra is None:
        return shipped
    custom = _read_user_tables(extra, shipped)
    added = {name: getattr(shipped, name) + rows for name, rows in custom if isinstance(rows, tuple)}
    names = {place: shipped.other_names.get(place, ()) + names for place, names in custom.other_names.items()}
    return Tables(**added, other_names=shipped.other_names | names)


@cache
def _shipped() -> Tables:
    text = files("paperfund.household.planning").joinpath("tables.toml").read_text(encoding="utf-8")
    return Tables.model_validate(tomllib.loads(text, parse_float=Decimal))


def _read_user_tables(path: Path, shipped: Tables) -> Tables:
    try:
        # Text pasted from a web page brings no-break spaces, which TOML refuses.
        document = tomllib.loads(read_text(path).replace("\xa0", " "), parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} is not valid TOML: {error}. Write numbers as 1850 or 1_850, and quote text.") from None
    for name, rows in document.items():
        # [rents] for [[rents]] can mean only one thing.
        if name != "other_names" and isinstance(rows, dict):
            document[name] = [rows]
    if isinstance(document.get("tax"), list):
        document["tax"] = [_merge_tax_year(row, shipped) for row in document["tax"]]
    try:
        return Tables.model_validate(document)
    except ValidationError as error:
        raise BadInput(f"{path}: {explain(error.errors())} docs/tax.md describes the tables.") from None


def _merge_tax_year(row: Any, shipped: Tables) -> Any:
    """Fills in a user's tax table from the bundled one for the same year. A new year inherits nothing."""
    base = next(
        (each for each in shipped.tax if isinstance(row, dict) and str(each.year) == str(row.get("year"))), None
    )
    if base is None or not isinstance(row.get("source"), str) or not row["source"].strip():
        return row if base is None else base.model_dump(exclude={"source"}) | row
    merged = base.model_dump() | row | {"source": f"{row['source'][:100]}, and otherwise {base.source}"}
    for status, schedule in base.schedules.items():
        if isinstance(row.get(status), dict):
            merged[status] = schedule.model_dump() | row[status]
    return merged


def _letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())
