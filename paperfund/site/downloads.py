"""The export as a site's files, joined from pieces so that a past month's rows are written out only once."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from io import StringIO
from itertools import chain, groupby

from paperfund.scoring.days import ScoredDay
from paperfund.site.cache import Cache, Content
from paperfund.site.export import COLUMNS, VERSION, Rows, as_objects, forecast_rows, table, write_rows
from paperfund.stores.fund.record import Record

FILES = ("record.json", *(f"{name}.csv" for name in COLUMNS))


@dataclass(frozen=True)
class TableText:
    """Some of a table's rows, with no brackets and no heading."""

    json: str
    csv: str


def table_text(name: str, rows: Rows) -> TableText:
    rows, file = list(rows), StringIO()
    write_rows(file, rows)
    return TableText(json.dumps(as_objects(name, rows), separators=(",", ":"))[1:-1], file.getvalue())


def downloads(record: Record, written: Mapping[str, Sequence[TableText]]) -> Iterator[Content]:
    """The tables that are not `written` are read from the record."""
    tables = {name: written.get(name) or [table_text(name, table(record, name)[1])] for name in COLUMNS}
    yield "data/record.json", _json(tables)
    for name, pieces in tables.items():
        yield f"data/{name}.csv", chain([",".join(COLUMNS[name]) + "\r\n"], [piece.csv for piece in pieces])


def forecast_texts(days: Sequence[ScoredDay], fingerprints: Mapping[str, str], cache: Cache) -> list[TableText]:
    """By month. A month's rows change until the last of its forecasts has an outcome."""
    resolvers = defaultdict[tuple[int, int], list[ScoredDay]](list)
    for each in days:
        for month in {(outcome.forecast_day.year, outcome.forecast_day.month) for outcome in each.outcomes}:
            resolvers[month].append(each)
    texts = []
    for month, group in groupby(days, lambda each: (each.day.year, each.day.month)):
        made = list(group)
        last = max(each.day for each in (*made, *resolvers[month]))
        write = partial(_forecast_text, made, resolvers[month])
        texts.append(cache.value((month, fingerprints[str(last)]), TableText, write))
    return texts


def _forecast_text(made: Iterable[ScoredDay], resolvers: Iterable[ScoredDay]) -> TableText:
    forecasts = ((each.day, each.author or "", each.forecasts) for each in made)
    return table_text("forecasts", forecast_rows(forecasts, ((each.day, each.outcomes) for each in resolvers)))


def _json(tables: Mapping[str, Sequence[TableText]]) -> Iterator[str]:
    yield f'{{"version":{VERSION}'
    for name, pieces in tables.items():
        yield f',"{name}":['
        for number, text in enumerate(piece.json for piece in pieces if piece.json):
            yield f",{text}" if number else text
        yield "]"
    yield "}"
