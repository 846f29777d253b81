"""A month's day pages and record file, made in one pass over its runs, which also sums it up for the other pages."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from itertools import groupby

from paperfund.audit.public_record import PublicRecord
from paperfund.audit.timestamps import stamp_of
from paperfund.fund.runs import Run
from paperfund.scoring.days import ScoredDay, scored_day
from paperfund.site.cache import Cache, Content, Part
from paperfund.site.changes import Change, ChangeLog
from paperfund.site.days import meeting
from paperfund.site.downloads import TableText, table_text
from paperfund.site.export import DAILY_ROWS
from paperfund.site.frame import Frame
from paperfund.site.journal import journal_entry
from paperfund.site.stocks import Chapter, chapters
from paperfund.stores.fund.digest import hashed
from paperfund.stores.fund.journal import read_days
from paperfund.stores.fund.record import Record


@dataclass
class Month:
    name: str  # as in 2022-06
    # The last run that its orders' outcomes depend on, or "" while one still waits, and the record's fingerprint there.
    reach: tuple[str, str] = ("", "")
    record_hash: str = ""
    journal: str = ""  # its section, as HTML
    titles: dict[date, str] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    players: dict[str, str] = field(default_factory=dict)  # the last to play each role, by its end
    stamped: list[bool] = field(default_factory=list)  # for each live decision, whether in time
    chapters: list[Chapter] = field(default_factory=list)
    scored: list[ScoredDay] = field(default_factory=list)
    tables: dict[str, TableText] = field(default_factory=dict)


class Months:
    def __init__(self, record: Record, runs: Sequence[Run], fingerprints: Mapping[str, str], cache: Cache) -> None:
        self._record, self._runs, self._fingerprints, self._cache = record, runs, fingerprints, cache
        self._public = PublicRecord(record)
        numbers = groupby(range(len(runs)), lambda number: runs[number].run_id[:7])
        self._spans = {name: list(span) for name, span in numbers}

    def pages(self, frame: Frame) -> Generator[Content, None, list[Month]]:
        months, framing = list[Month](), repr(frame)
        for name, span in self._spans.items():
            following = self._run(span[-1] + 1)
            fingerprint = self._fingerprints[self._runs[span[-1]].run_id]
            inputs = framing, fingerprint, following and following.day, self._public.links[name]
            make = partial(self._make, frame, name, months[-1].players if months else {})
            months.append((yield from self._cache.part(inputs, Month, make, self._is_current)))
        return months

    def _make(self, frame: Frame, name: str, players: dict[str, str]) -> Part[Month]:
        record, span, month = self._record, self._spans[name], Month(name)
        runs, before = self._runs[span[0] : span[-1] + 1], self._run(span[0] - 1)
        log, pieces = ChangeLog(before.terms if before else None, players), frame.macros("chapter.html", "../")
        entries, ends, rows = [], [runs[-1].day], {table: list[tuple[object, ...]]() for table in DAILY_ROWS}
        for number, day in zip(span, read_days(record, runs), strict=True):
            run, held = day.run, meeting(record, day, self._runs[number + 1 :])
            entries.append(entry := journal_entry(day, log.read(day)))
            stamp = stamp_of(record, run, day.steps)
            around = {"previous": self._run(number - 1), "following": self._run(number + 1)}
            yield frame.page(f"days/{run.run_id}.html", "day.html", meeting=held, entry=entry, stamp=stamp, **around)

            ends += [outcome.ended or date.max for outcome in held.outcomes]
            month.titles[run.day] = entry.title
            month.changes += entry.changes
            month.stamped += [stamp.in_time] if stamp else []
            month.chapters += chapters(held, pieces)
            month.scored += filter(None, [scored_day(day.steps)])
            for table, found in rows.items():
                found += DAILY_ROWS[table](day.steps)
        path, text = self._public.month(name, runs)
        yield path, text

        last = "" if max(ends) == date.max else str(max(ends))
        month.reach, month.record_hash, month.players = (last, self._fingerprint(last)), hashed(text), log.players
        month.journal = str(frame.macros("journal_month.html", "").section(entries[::-1]))
        month.tables = {table: table_text(table, found) for table, found in rows.items()}
        return month

    def _is_current(self, month: Month) -> bool:
        return self._fingerprint(month.reach[0]) == month.reach[1]

    def _fingerprint(self, run_id: str) -> str:
        return self._fingerprints.get(run_id or self._runs[-1].run_id, "")

    def _run(self, number: int) -> Run | None:
        return self._runs[number] if 0 <= number < len(self._runs) else None
