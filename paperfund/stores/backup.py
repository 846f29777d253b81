"""The whole database as text: a file of JSON lines for each run, to which lines are only ever added."""

import json
from contextlib import closing
from itertools import product
from pathlib import Path

from sqlalchemy.exc import StatementError

from paperfund.fund.errors import BadInput
from paperfund.stores import schema
from paperfund.stores.database import Database
from paperfund.stores.record import DATABASE_FILE, Record, writer_lock
from paperfund.stores.rows import PlainRow, add_rows, key_of, rows_of

FORMAT = 1

_FUND_FILE = "fund.jsonl"  # the format, and what belongs to no run
_RUN_FILES = "????-??-??.jsonl"
_HEADER = json.dumps({"paperfund_backup": FORMAT})
_MUTABLE = ("runs", "attempts", "flags")


def back_up(record: Record, folder: Path) -> int:
    """Returns how many files were written. Nothing is written over another fund's backup, or a later one."""
    digests = record.runs.digests()
    if (folder / _FUND_FILE).exists():
        _check_format(folder)
    if extra := sorted({path.stem for path in folder.glob(_RUN_FILES)} - set(digests)):
        raise _not_ours(folder, extra[0])
    due: list[str | None] = [
        None,
        *(run_id for run_id, digest in digests.items() if not _is_final(folder, run_id, digest)),
    ]
    for run_id in due:
        if _path(folder, run_id).exists():
            _new_lines(record, folder, run_id)  # every refusal comes before the first write

    folder.mkdir(parents=True, exist_ok=True)
    written = 0
    for run_id in due:
        path = _path(folder, run_id)
        before = path.read_bytes().removesuffix(b"\n") + b"\n" if path.exists() else b""
        lines = ([] if run_id or before else [_HEADER]) + _new_lines(record, folder, run_id)
        if lines:
            # Written beside it and swapped in, so that a kill leaves the old file or the new.
            partial = folder / ".partial"
            partial.write_bytes(before + "".join(line + "\n" for line in lines).encode())
            partial.replace(path)
            written += 1
    return written


def restore(folder: Path, fund: Path) -> None:
    if not (folder / _FUND_FILE).is_file():
        raise BadInput(f"{folder} has no {_FUND_FILE}. Name a folder that `paperfund backup` wrote.")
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
                schema.prepare(database)
                with database.one_commit():
                    for path in [folder / _FUND_FILE, *sorted(folder.glob(_RUN_FILES))]:
                        _load(database, path)
            partial.replace(fund / DATABASE_FILE)
        finally:
            partial.unlink(missing_ok=True)


def _load(database: Database, path: Path) -> None:
    try:
        add_rows(database, _read(path).values())
    except StatementError:
        raise BadInput(f"{path} holds rows that do not fit the record. Fetch that file again.") from None


def _new_lines(record: Record, folder: Path, run_id: str | None) -> list[str]:
    path = _path(folder, run_id)
    saved, lines = _read(path) if path.exists() else {}, []
    for row in rows_of(record.database, run_id):
        name, values = row
        earlier = saved.pop(key_of(row), None)
        if earlier != row:
            if earlier and (name not in _MUTABLE or earlier[1].get("digest")):
                raise _not_ours(folder, path.stem)
            lines.append(json.dumps({"table": name} | values, separators=(",", ":")))
    if saved:
        raise _not_ours(folder, path.stem)
    return lines


def _read(path: Path) -> dict[tuple[object, ...], PlainRow]:
    """A later line replaces an earlier one with the same key, as when a failed run is resumed."""
    rows = {}
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            if line.strip() and not (number == 1 and path.name == _FUND_FILE):
                try:
                    values = json.loads(line)
                    row = values.pop("table"), values
                    rows[key_of(row)] = row
                except (ValueError, KeyError, TypeError, AttributeError):
                    raise BadInput(f"{path}, line {number}, is damaged. Fetch that file again.") from None
    return rows


def _is_final(folder: Path, run_id: str, digest: str | None) -> bool:
    """A sealed run's own row is the last line of its file, so years of files need not be parsed."""
    path = _path(folder, run_id)
    if not digest or not path.exists():
        return False
    last_line = path.read_bytes().rstrip().rpartition(b"\n")[2]
    return f'"digest":"{digest}"'.encode() in last_line


def _check_format(folder: Path) -> None:
    with (folder / _FUND_FILE).open(encoding="utf-8-sig", errors="replace") as file:
        if file.readline().strip() != _HEADER:
            raise BadInput(f"{folder} is not a backup that this version can read. If it is a newer one's, upgrade.")


def _path(folder: Path, run_id: str | None) -> Path:
    return folder / (f"{run_id}.jsonl" if run_id else _FUND_FILE)


def _not_ours(folder: Path, name: str) -> BadInput:
    return BadInput(f"{folder} is another fund's backup, or a later one: {name}.jsonl differs. Choose another folder.")
