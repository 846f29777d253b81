"""Who is in a league, and where their folders are. It validates little, so that a typo blocks no backup or halt."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paperfund.fund.decisions.meeting import RULES
from paperfund.fund.errors import BadInput
from paperfund.settings.variants import SAME_DATA, dotted, is_name, name_fault
from paperfund.tabular.text import read_text

SETTINGS_FILE = "fund.toml"
LEAGUE_FOLDER = "league"
MAX_MEGABYTES = 1
MAX_MEMBERS = 20

_SHARED = (
    *SAME_DATA,
    *("events", "fund.benchmark", "fund.holidays", "league"),
    *("models.budget_per_month", "publish.repository", "publish.site", "publish.url"),
)
_DESK_MODELS = ("analyst", "debate", "manager", "letter")


@dataclass(frozen=True)
class Member:
    name: str
    folder: Path
    has_left: bool = False  # its table was removed, and its record remains
    is_baseline: bool = False  # the rules, added to a league that lists none


def members_of(folder: Path) -> list[Member]:
    """In the order of fund.toml, and then those that have left. Empty if the folder holds no league."""
    stored = [each.name for each in stored_members(folder)]
    if (document := _document(folder)) is None:  # a restored league has only its records
        return [Member(name, folder / LEAGUE_FOLDER / name) for name in stored]
    if not (current := overrides_by_member(document)):
        return []
    return [
        Member(name, folder / LEAGUE_FOLDER / name, name not in current, name in {*current} - {*document["league"]})
        for name in dict.fromkeys([*current, *stored])
    ]


def current_members(folder: Path) -> list[Member]:
    return [member for member in members_of(folder) if not member.has_left]


def stored_members(folder: Path, file: str = "fund.db") -> list[Path]:
    """The members' folders that hold this file."""
    return sorted(path.parent for path in folder.glob(f"{LEAGUE_FOLDER}/*/{file}") if is_name(path.parent.name))


def home_of(folder: Path) -> Path:
    """The folder with this fund's fund.toml and .env, which for a member is its league's."""
    whole = folder.resolve()
    if (folder / SETTINGS_FILE).exists() or whole.parent.name != LEAGUE_FOLDER:
        return folder
    home = folder.parent.parent if folder.parent.name == LEAGUE_FOLDER else whole.parent.parent
    return home if (home / SETTINGS_FILE).is_file() else folder


def overrides_by_member(document: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """The tables under [league]. The rules cost nothing and are the baseline, so they join where none is listed."""
    faults = _faults(document)
    tables = {name: table for name, table in _table(document, "league").items() if name not in faults}
    base = _table(document, "models")
    if not tables or RULES in map(str.lower, tables):
        return tables
    if any(_manager({**base, **_table(table, "models")}) == RULES for table in tables.values()):
        return tables
    return tables | {RULES: {"models": dict.fromkeys(("default", *({*_DESK_MODELS} & {*base})), RULES)}}


def bad_tables(folder: Path) -> dict[str, Exception]:
    """What under [league] makes no member, and why. It is left out, so that it holds no other."""
    faults = _faults(_document(folder) or {})
    return {name: BadInput(f"{folder / SETTINGS_FILE}: [league.{name}] {fault}") for name, fault in faults.items()}


def check_overrides(overrides: Mapping[str, Any], where: str) -> None:
    for key, _ in dotted(overrides):
        if key.startswith(_SHARED):
            raise BadInput(f"{where} sets {key}, which the whole league shares. Set it above, outside [league].")


def require_known_member(folder: Path) -> None:
    if (home := home_of(folder)) != folder and folder.resolve().name not in (
        names := [m.name for m in members_of(home)]
    ):
        raise BadInput(f"{folder} is no member's folder. The league has {', '.join(names) or 'no members'}.")


def require_one_fund(folder: Path) -> None:
    require_known_member(folder)
    if members := members_of(folder):
        raise BadInput(
            f"{folder.resolve()} is a league, and this works on one fund. "
            f"Name a member's folder, as in --fund {members[0].folder}."
        )


def _document(folder: Path) -> dict[str, Any] | None:
    with suppress(BadInput, OSError, tomllib.TOMLDecodeError):
        return tomllib.loads(read_text(folder / SETTINGS_FILE, MAX_MEGABYTES, is_prose=True))
    return None


def _faults(document: Mapping[str, Any]) -> dict[str, str]:
    faults, earlier = {}, list[str]()
    for name, table in _table(document, "league").items():
        if not isinstance(table, Mapping):
            faults[name] = "must be a table of that member's settings. Write it as a heading."
        elif fault := name_fault(name, earlier):
            faults[name] = fault
        elif len(earlier) == MAX_MEMBERS:
            faults[name] = f"is one too many: a league may have {MAX_MEMBERS} members at most."
        else:
            earlier.append(name)
    return faults


def _manager(models: Mapping[str, Any]) -> object:
    entry = models.get("manager") or models.get("default")
    return entry.get("name") if isinstance(entry, Mapping) else entry


def _table(document: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    return table if isinstance(table := document.get(key), Mapping) else {}
