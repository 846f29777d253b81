"""Tells whether the record up to a run is as it was, without decompressing or parsing any of it.

A digest would not do: it leaves out timestamps, failed requests and unfinished runs, and it does not follow an edit.
"""

from functools import cache
from hashlib import sha256
from typing import Any

from sqlalchemy import Column, FromClause, LargeBinary, Select, Table, bindparam, func, select, type_coerce

from paperfund.stores.columns import CompressedText
from paperfund.stores.fund.record import Record
from paperfund.stores.fund.tables import attempts, letters, metadata, runs, timestamps
from paperfund.stores.prepared import Prepared

_PAGE = 50


def fingerprints(record: Record) -> dict[str, str]:
    """By run_id, oldest first, a hash of all that is stored for that run and for every run before it."""
    run_ids, found, chain = list(record.runs.digests()), dict[str, str](), sha256()
    owners = ["", *run_ids]  # the letters of the first format follow no run
    for start in range(0, len(owners), _PAGE):
        page = {owner: sha256() for owner in owners[start : start + _PAGE]}
        for number, query in enumerate(_queries()):
            for row in record.database.execute(query, {"first": min(page), "last": max(page)}):
                owner, stored = row[0], row[-1]
                if owner in page:
                    page[owner].update(b"%d %d " % (number, len(stored)))
                    page[owner].update(stored)
        for owner, own in page.items():
            chain.update(own.digest())
            found[owner] = chain.hexdigest()
    return {run_id: found[run_id] for run_id in run_ids}


@cache
def _queries() -> list[Prepared]:
    """Each gives run_ids, and bytes that belong to them."""
    owned: list[tuple[Table, Column[Any], FromClause]] = [
        *((table, table.c.run_id, table) for table in metadata.sorted_tables if "run_id" in table.c),
        (attempts, attempts.c.scope, attempts),
        (letters, letters.c.after, letters),
        (timestamps, runs.c.run_id, runs.join(timestamps, runs.c.digest == timestamps.c.digest)),
    ]
    queries: list[Select[Any, Any]] = []
    for table, owner, source in owned:
        rows = select(owner).select_from(source).where(owner.between(bindparam("first"), bindparam("last")))
        plain = func.json_array(*(column for column in table.c if not isinstance(column.type, CompressedText)))
        queries.append(rows.add_columns(func.group_concat(plain).cast(LargeBinary)).group_by(owner))
        # Requests are most of a model's record, and nothing that is published depends on them.
        packed = (c for c in table.c if isinstance(c.type, CompressedText) and c is not attempts.c.request)
        queries += [rows.add_columns(type_coerce(c, LargeBinary)).order_by(owner, *table.primary_key) for c in packed]
    return list(map(Prepared, queries))
