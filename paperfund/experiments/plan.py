"""Reads and validates an experiment's TOML file. Errors name the key at fault."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from paperfund.fund.errors import BadInput
from paperfund.fund.validation import Location, explain
from paperfund.settings.league import SETTINGS_FILE, home_of
from paperfund.settings.loader import Settings, load_settings
from paperfund.settings.sections import Count, Number
from paperfund.settings.variants import SAME_DATA, dotted, name_fault
from paperfund.tabular.text import read_text

MAX_BACKTESTS = 200


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, Field(min_length=1, max_length=100)] | None = None
    fund: str = "."
    first: Annotated[date, Field(alias="from", strict=True)]
    last: Annotated[date, Field(alias="to", strict=True)]
    repeats: Annotated[Count, Field(ge=1)] = 1
    budget: Number | None = None
    baseline: str | None = None
    variants: dict[str, dict[str, Any]]

    @field_validator("variants", mode="before")
    @classmethod
    def _has_tables(cls, variants: object) -> object:
        if not (isinstance(variants, dict) and variants and all(isinstance(each, dict) for each in variants.values())):
            raise ValueError("it must hold a table for each variant, such as [variants.base]")
        return variants


@dataclass(frozen=True)
class Variant:
    name: str
    overrides: Mapping[str, Any]
    settings: Settings


@dataclass(frozen=True)
class ExperimentPlan:
    path: Path
    name: str
    base: Settings
    first: date
    last: date
    repeats: int
    budget: Decimal
    baseline: str
    variants: tuple[Variant, ...]


def read_plan(path: Path) -> ExperimentPlan:
    file = _parse(path)
    if file.last < file.first:
        raise BadInput(f"{path}: to = {file.last} is before from = {file.first}. Swap them.")
    if len(file.variants) * file.repeats > MAX_BACKTESTS:
        raise BadInput(f"{path}: repeats = {file.repeats} makes over {MAX_BACKTESTS} backtests in all. Ask for fewer.")
    baseline = next(iter(file.variants)) if file.baseline is None else file.baseline
    if baseline not in file.variants:
        raise BadInput(f"{path}: baseline names no variant. Choose among {', '.join(file.variants)}.")
    folder = Path(os.path.realpath(path.parent / os.path.expanduser(file.fund)))  # noqa: PTH111 (as in Settings)
    if not (home_of(folder) / SETTINGS_FILE).is_file():
        raise BadInput(f"{path}: fund leads to {folder}, which has no {SETTINGS_FILE}. Name the base fund's folder.")
    base = load_settings(folder)
    for number, name in enumerate(file.variants):
        if fault := name_fault(name, list(file.variants)[:number]):
            raise BadInput(f"{path}: [variants.{name}] {fault}")
    variants = tuple(_variant(base, name, overrides, path) for name, overrides in file.variants.items())
    budget = base.file.models.budget_per_month if file.budget is None else file.budget
    return ExperimentPlan(
        path, file.name or path.stem, base, file.first, file.last, file.repeats, budget, baseline, variants
    )


def _parse(path: Path) -> _File:
    if not path.is_file():
        raise BadInput(f"There is no file {path}. Name an experiment's TOML file.")
    try:
        return _File.model_validate(tomllib.loads(read_text(path, is_prose=True)))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} is not valid TOML: {error}. Mend that line.") from None
    except ValidationError as error:
        raise BadInput(f"{path}: {explain(error.errors(), if_unknown=_suggestion)}") from None


def _variant(base: Settings, name: str, overrides: Mapping[str, Any], path: Path) -> Variant:
    where = f"{path}: [variants.{name}]"
    for key, _ in dotted(overrides):
        if key.startswith(SAME_DATA):
            raise BadInput(f"{where} sets {key}, but all variants see the same data. Set it in the base fund.")
        if key == "models.budget_per_month":
            raise BadInput(f"{where} sets {key}, but all variants share one budget. Set `budget` at the top.")
    settings = base.changed(overrides, where)
    if (code := settings.file.python.file) and not (base.home / code).is_file():
        raise BadInput(f"{where}: [python] file leads to no file. Give its path from {base.home}.")
    return Variant(name, overrides, settings)


def _suggestion(location: Location) -> str:
    keys = [field.alias or name for name, field in _File.model_fields.items()]
    near = get_close_matches(str(location[0]), keys, n=1)
    return f"Did you mean {near[0]}?" if near else "A fund's settings go under [variants.NAME]."
