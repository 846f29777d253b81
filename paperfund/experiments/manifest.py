"""The manifest that lets an experiment resume: its period, hashes of its settings, and spending caps."""

import json
from dataclasses import astuple
from datetime import date
from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel, ValidationError

from paperfund.fund.errors import BadInput
from paperfund.settings.loader import Settings
from paperfund.settings.variants import dotted

MANIFEST_FILE = "experiment.json"

# These may change on resuming: they set how a model is reached and paid for, or where the snapshot came from.
_UNHASHED_TABLES = ("data.", "publish.", "models.prices.", "models.training_cutoffs.")
_UNHASHED_KEYS = (
    ".base_url",
    ".api_key_env",
    ".timeout",
    ".retries",
    ".concurrency",
    ".max_output_tokens",
    ".budget_per_run",
    ".budget_per_month",
)


class Manifest(BaseModel):
    first: date
    last: date
    days: list[date] = []  # empty until the snapshot is complete
    tickers: list[str] = []
    fingerprints: dict[str, dict[str, str]] = {}  # by variant
    caps: dict[str, int] = {}  # micro-dollars that each backtest may have spent, in all
    discarded: int = 0  # spent by backtests that have been deleted

    def save(self, folder: Path) -> None:
        draft = folder / f".{MANIFEST_FILE}"
        draft.write_text(self.model_dump_json(indent=1), encoding="utf-8")
        draft.replace(folder / MANIFEST_FILE)


def read_manifest(folder: Path) -> Manifest | None:
    if not (path := folder / MANIFEST_FILE).is_file():
        return None
    try:
        return Manifest.model_validate_json(path.read_bytes())
    except ValidationError:
        raise BadInput(f"{path} is not an experiment's record. Choose another --out.") from None


def fingerprint(settings: Settings) -> dict[str, str]:
    """A short hash of each thing that can change a result, by key."""
    tables = settings.file.model_dump()
    tables["models"]["fallback"] = dict(enumerate(tables["models"]["fallback"], start=1))  # so that keys match
    # Defaults hash as in releases that lacked these keys, so that their experiments still resume.
    tables["fund"]["holidays"] = tables["fund"]["holidays"] or None
    tables["fund"]["start_with"] = tables["fund"]["start_with"] or None
    tables["fund"]["universe"] = list(map(astuple, settings.terms.mandate.members)) or tables["fund"]["universe"]
    tables["events"] = [{k: v for k, v in each.items() if (k, v) != ("amount", None)} for each in tables["events"]]
    values = {
        key: value
        for key, value in dotted(tables)
        if not key.startswith(_UNHASHED_TABLES) and not key.endswith(_UNHASHED_KEYS)
    }
    values |= {f"prompts/{role}": text for role, text in settings.terms.prompts.items()}
    if code := settings.file.python.file:
        values[code] = (settings.home / code).read_bytes()
    return {key: _hash(value) for key, value in values.items()}


def changed_keys(before: dict[str, str], after: dict[str, str]) -> list[str]:
    """A key that one side lacks counts as unset, since a later version may know more keys."""
    return sorted(key for key in {*before, *after} if before.get(key, _hash(None)) != after.get(key, _hash(None)))


def _hash(value: object) -> str:
    return sha256(json.dumps(value, default=str).encode()).hexdigest()[:12]
