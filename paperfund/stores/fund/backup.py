"""Backs up and restores the database as append-only JSON Lines files, one for each run."""

import json
from collections.abc import Sequence
from contextlib import closing
from hashlib import sha256
from itertools import product
from pathlib import Path

from sqlalchemy.exc import StatementError

from paperfund.fund.errors import BadInput
from paperfund.stores.database import Database
from paperfund.stores.fund.record import DATABASE_FILE, SCHEMA, Record, writer_lock
from paperfund.stores.fund.rows import PlainRow, add_rows, key_of, rows_of, run_row, with_defaults

FORMAT = 2

FUND_FILE = "fund.jsonl"  # the format, and what belongs to no run
RUN_FILES = "????-??-??.jsonl"
_HEADERS = [json.dumps({"paperfund_backup": number}).encode() for number in range(1, FORMAT + 1)]
_HASH_KEY = "lines_above"  # the key, in a sealed run's last line, for the hash of the other lines
_REPAIR_ADVICE = "Fetch that file again; or, if the fund verifies, delete the file and back up again."
_MUTABLE = ("runs", "attempts", "flags")


def back_up(record: Record, folder: Path) -> int:
    """Returns how many files were written. Nothing is written over another fund's backup, or a later one."""
    digests = record.runs.digests()
    if (folder / FUND_FILE).exists():
        _check_format(folder)
    if extra := sorted({path.stem for path in folder.glob(RUN_FILES)} - set(digests)):
        raise _conflict(folder, extra[0])
    incomplete = (run_id for run_id, digest in digests.items() if not (digest and _is_complete(record, folder, run_id)))
    due: list[str | None] = [None, *incomplete]
    for run_id in due:
        if _path(folder, run_id).exists():
            _updated_lines(record, folder, run_id)  # raises any error before the first write

    folder.mkdir(parents=True, exist_ok=True)
    written = 0
    for run_id in due:
        if lines := _updated_lines(record, folder, run_id):
            # Write to a temporary file and rename it, so that a kill leaves the old file or the new.
            partial = folder / ".partial"
            partial.write_bytes(b"".join(line + b"\n" for line in lines))
            partial.replace(_path(folder, run_id))
            written += 1
    return written


def restore(folder: Path, fund: Path) -> list[Path]:
    """Returns the sealed files that no longer have the lines that they were written with."""
    if not (folder / FUND_FILE).is_file():
        raise BadInput(f"{folder} has no {FUND_FILE}. Name a folder that `paperfund backup` wrote.")
    _check_format(folder)
    fund.mkdir(parents=True, exist_ok=True)
    with writer_lock(fund):
        if (fund / DATABASE_FILE).exists():
            raise BadInput(
                f"{fund / DATABASE_FILE} exists, and is never overwritten. "
                "Restore into another --fund, or move it away together with any fund.db-wal."
            )
        partial = fund / f"{DATABASE_FILE}.restoring"
        # Logs that a killed process left would be applied to the new file.
        partial.unlink(missing_ok=True)
        for name, log in product((partial.name, DATABASE_FILE), ("wal", "shm", "journal")):
            (fund / f"{name}-{log}").unlink(missing_ok=True)
        try:
            with closing(Database(partial, writable=True)) as database:
                SCHEMA.prepare(database)
                with database.one_commit():
                    for path in [folder / FUND_FILE, *sorted(folder.glob(RUN_FILES))]:
                        _load(database, path)
            partial.replace(fund / DATABASE_FILE)
        finally:
            partial.unlink(missing_ok=True)
    return [path for path in sorted(folder.glob(RUN_FILES)) if _is_changed(path.read_bytes().splitlines())]


def _load(database: Database, path: Path) -> None:
    try:
        add_rows(database, _read(path).values())
    except StatementError:
        raise BadInput(f"{path} holds rows that do not fit the record. Fetch that file again.") from None


def _updated_lines(record: Record, folder: Path, run_id: str | None) -> list[bytes]:
    """The lines that the file should have, or none if it has them already."""
    path, rows = _path(folder, run_id), list(rows_of(record.database, run_id))
    saved, before = (_read(path), path.read_bytes().splitlines()) if path.exists() else ({}, [])
    was_sealed = any(name == "runs" and values.get("digest") for name, values in saved.values())
    new = []
    for row in rows:
        if (earlier := saved.pop(key_of(row), None)) != row:
            if earlier and (row[0] not in _MUTABLE or was_sealed):
                raise _conflict(folder, path.stem)
            new.append(row)
    if saved:
        raise _conflict(folder, path.stem)
    if not run_id:
        return [_HEADERS[-1], *before[1:], *map(_line, new)] if new or before[:1] != _HEADERS[-1:] else []
    if not new and not _is_changed(before):
        return []
    # A file that has lost lines is rewritten. Every row that it still holds is in the database.
    existing, new = ([], rows) if was_sealed else (before, new)
    lines, (name, run_values) = [*existing, *(_line(row) for row in new if row is not rows[-1])], rows[-1]
    return [*lines, _line((name, run_values | {_HASH_KEY: _hash(lines)} if run_values["digest"] else run_values))]


def _line(row: PlainRow) -> bytes:
    return json.dumps({"table": row[0]} | row[1], separators=(",", ":")).encode()


def _hash(lines: Sequence[bytes]) -> str:
    return sha256(b"\n".join(line for line in lines if line.strip())).hexdigest()


def _is_changed(lines: Sequence[bytes]) -> bool:
    """Whether the lines contradict their hash. Unsealed runs and backups in the first format have no hash."""
    *above, last = [line for line in lines if line.strip()] or [b"{}"]
    return json.loads(last).get(_HASH_KEY) not in (None, _hash(above))


def _read(path: Path) -> dict[tuple[object, ...], PlainRow]:
    """A later line replaces an earlier one with the same key, as when a failed run is resumed."""
    rows = {}
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            if line.strip() and not (number == 1 and path.name == FUND_FILE):
                try:
                    values = json.loads(line)
                    values.pop(_HASH_KEY, None)
                    row = with_defaults((values.pop("table"), values))
                    rows[key_of(row)] = row
                except (ValueError, KeyError, TypeError, AttributeError):
                    raise BadInput(f"{path}, line {number}, is damaged. {_REPAIR_ADVICE}") from None
    return rows


def _is_complete(record: Record, folder: Path, run_id: str) -> bool:
    """A sealed run's row comes last, with a hash of the rest, so years of files need not be parsed."""
    path = _path(folder, run_id)
    lines = path.read_bytes().splitlines() if path.exists() else []
    name, run_values = run_row(record.database, run_id)
    return lines[-1:] == [_line((name, run_values | {_HASH_KEY: _hash(lines[:-1])}))]


def _check_format(folder: Path) -> None:
    with (folder / FUND_FILE).open(encoding="utf-8-sig", errors="replace") as file:
        if file.readline().strip().encode() not in _HEADERS:
            raise BadInput(f"{folder} is not a backup that this version can read. If it is a newer one's, upgrade.")


def _path(folder: Path, run_id: str | None) -> Path:
    return folder / (f"{run_id}.jsonl" if run_id else FUND_FILE)


def _conflict(folder: Path, name: str) -> BadInput:
    return BadInput(
        f"{folder} is another fund's backup, a later one or a damaged one: {name}.jsonl differs. "
        "Choose another folder; or, if it is this fund's and the fund verifies, delete that file."
    )
