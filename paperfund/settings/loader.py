"""Loads settings, keys and prompts, and says what is wrong with them."""

import os
import tomllib
from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass, replace
from decimal import Decimal
from difflib import get_close_matches
from io import StringIO
from pathlib import Path
from typing import Any

from dotenv import dotenv_values
from pydantic import ValidationError

from paperfund.fund.decisions.meeting import LETTER, ROLES, RULES
from paperfund.fund.errors import BadInput
from paperfund.fund.mandate import Mandate
from paperfund.fund.runs import Terms
from paperfund.fund.validation import Location, explain
from paperfund.settings.league import (
    LEAGUE_FOLDER,
    MAX_MEGABYTES,
    SETTINGS_FILE,
    bad_tables,
    check_overrides,
    home_of,
    overrides_by_member,
)
from paperfund.settings.members import read_members
from paperfund.settings.sections import FundFile, ModelsSection
from paperfund.tabular.text import read_text

_NO_MODELS = {"models": {"default": RULES}}


@dataclass(frozen=True)
class Settings:
    folder: Path
    file: FundFile
    terms: Terms
    text: str  # the TOML that `file` was read from
    model_problem: str = ""  # the error under [models], if that section was ignored
    member: str = ""  # its name in a league

    def changed(self, overrides: Mapping[str, Any], where: str) -> "Settings":
        """With some settings replaced, as in `{"desk": {"memory": False}}`. `where` begins any error."""
        text = _with_overrides(self.text, overrides, where)
        file = parse_settings(text, where, _NO_MODELS if self.model_problem else None)
        return replace(self, file=file, terms=replace(self.terms, mandate=_mandate(self.home, file)), text=text)

    def overrides_of(self, member: str) -> Mapping[str, Any]:
        return overrides_by_member(tomllib.loads(self.text))[member]

    @property
    def home(self) -> Path:
        """Where fund.toml is, and so where its paths start from."""
        return home_of(self.folder) if self.member else self.folder

    @property
    def data_folder(self) -> Path:
        return self.home / os.path.expanduser(self.file.data.path)  # noqa: PTH111 (Path's raises on "~nobody")


def load_settings(folder: Path, *, allow_model_errors: bool = False) -> Settings:
    """With `allow_model_errors`, an error under [models] is stored, not raised, so stop-losses can still run."""
    home = home_of(folder)
    path, member = home / SETTINGS_FILE, "" if home == folder else folder.resolve().name
    if not path.is_file():
        raise BadInput(f"There is no {SETTINGS_FILE} in {folder}. Pass --fund DIR, or make one with `paperfund init`.")
    text = read_text(path, MAX_MEGABYTES, is_prose=True)
    where = f"{path}: [league.{member}]" if member else str(path)
    if member:
        text = _as_member(text, path, member, where)
    try:
        file, problem = parse_settings(text, where), ""
    except BadInput as error:
        if not allow_model_errors:
            raise
        file, problem = parse_settings(text, where, _NO_MODELS), str(error)
    if file.league and not overrides_by_member(tomllib.loads(text)):  # or it would run as a single fund
        raise next(iter(bad_tables(home).values()))
    return Settings(folder, file, Terms(_mandate(home, file), _prompts(home / "prompts")), text, problem, member)


def parse_settings(text: str, where: str, sections: Mapping[str, Any] | None = None) -> FundFile:
    try:
        # A float's shortest form is what the user typed, so 0.1 becomes exactly Decimal("0.1").
        file = FundFile.model_validate({"fund": {}} | tomllib.loads(text) | dict(sections or {}))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{where} is not valid TOML: {error}. Mend that line.") from None
    except ValidationError as error:
        raise BadInput(f"{where}: {explain(error.errors(), _setting_name, _suggestion)}") from None
    if any(entry.name == RULES for entry in file.models.fallback):
        raise BadInput(
            f'{where}: [models] fallback cannot hold "{RULES}": when models fail, the fund holds. Remove it.'
        )
    if any(section.event().ends_ticker and section.ticker == file.fund.benchmark for section in file.events):
        raise BadInput(f"{where}: the benchmark cannot be delisted or renamed. Start a new fund for another one.")
    if "tiingo" in (file.data.source, file.data.fallback) and file.fund.currency != "USD":
        raise BadInput(
            f"{where}: Tiingo's prices are in dollars, and the fund is not. Use another source under [data]."
        )
    return file


def load_secrets(folder: Path) -> Mapping[str, str]:
    """The folder's `.env`, overridden by environment variables. `os.environ` is not changed."""
    path = home_of(folder) / ".env"
    stored = (
        dotenv_values(stream=StringIO(read_text(path, MAX_MEGABYTES, is_prose=True)), interpolate=False)
        if path.is_file()
        else {}
    )
    return {name: value for name, value in (*stored.items(), *os.environ.items()) if value}


def _mandate(folder: Path, file: FundFile) -> Mandate:
    universe = file.fund.universe
    if not isinstance(universe, str):
        return file.mandate()
    return file.mandate(read_members(folder / os.path.expanduser(universe)))  # noqa: PTH111 (as in Settings)


def _as_member(text: str, path: Path, name: str, where: str) -> str:
    """The fund.toml that a member would have on its own. Its site is built with the league's."""
    league = parse_settings(text, str(path), _NO_MODELS)
    if (overrides := overrides_by_member(tomllib.loads(text)).get(name)) is None:
        raise BadInput(f"{path} has no [league.{name}]. Add that table, or name another member.")
    check_overrides(overrides, where)
    publish: dict[str, Any] = {"site": False}
    if league.publish.url:
        publish["url"] = f"{league.publish.url.rstrip('/')}/{LEAGUE_FOLDER}/{name}/"
    own = {"fund": {"name": f"{league.fund.name[:58]}: {name}"}, "publish": publish}
    return _with_overrides(_with_overrides(text, own, where), overrides, where)


def _with_overrides(text: str, overrides: Mapping[str, Any], where: str) -> str:
    """The result is one fund, even if the text is a league's."""
    import tomlkit

    document = tomlkit.parse(text)
    document.pop("league", None)
    _merge(document, overrides, where)
    return tomlkit.dumps(document)


def _merge(table: MutableMapping[str, Any], overrides: Mapping[str, Any], where: str) -> None:
    for key, value in overrides.items():
        # A model entry with a `name` replaces the old entry whole, so that it does not inherit its base_url.
        is_a_model = key in ModelsSection.model_fields and isinstance(value, Mapping) and "name" in value
        is_whole = is_a_model or key == "start_with"  # merged weights could never drop a stock
        if isinstance(value, Mapping) and isinstance(table.get(key), MutableMapping) and not is_whole:
            _merge(table[key], value, where)
            continue
        try:
            table.pop(key, None)
            table[key] = float(value) if isinstance(value, Decimal) else value
        except (TypeError, ValueError):
            raise BadInput(f"{where}: {key} is given a value that fund.toml cannot hold. Use plain values.") from None


def _prompts(folder: Path) -> dict[str, str]:
    prompts, roles = {}, (*ROLES, LETTER)
    for path in sorted(folder.glob("[!.]*[!~]")):
        if path.stem not in roles or path.suffix not in (".md", ".txt") or path.stem in prompts:
            names = ", ".join(f"{role}.md" for role in roles)
            raise BadInput(f"{path} is no role's prompt. Remove it, or give it a free name among {names}.")
        if not (text := read_text(path, MAX_MEGABYTES, is_prose=True).strip()):
            raise BadInput(f"{path} is empty. Write the role's prompt in it, or remove it.")
        prompts[path.stem] = text
    return prompts


def _setting_name(location: Location) -> str:
    section, *keys = (part for part in location if isinstance(part, str))
    return f"[{section}] {'.'.join(keys)}".strip()


def _suggestion(location: Location) -> str:
    known = {name: f"[{name}]" for name in FundFile.model_fields}
    for name, field in FundFile.model_fields.items():
        known |= {key: f"{key} under [{name}]" for key in getattr(field.annotation, "model_fields", ())}
    near = get_close_matches(str(location[-1]), known, n=1)
    return f"Did you mean {known[near[0]]}? If not, remove it." if near else "Remove it."
