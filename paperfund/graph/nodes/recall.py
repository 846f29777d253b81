"""Chooses a few memories for the day's desk."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import date
from hashlib import sha256
from itertools import chain, zip_longest
from pathlib import Path

from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.decisions.memories import Memory, Recollection
from paperfund.memory.index import MemoryIndex, MemoryUnavailable
from paperfund.memory.notes import read_notes
from paperfund.settings.loader import Settings
from paperfund.stores.fund.record import Record

INDEX_FOLDER = "memory"

_STOCK_QUERIES = 4


class Recaller:
    def __init__(
        self, record: Record, index: MemoryIndex, notes: Path, items: int, *, of_the_past: bool = False
    ) -> None:
        """With no `items`, notes are still stored, but the index is never opened."""
        self._record, self._index, self._notes, self._items = record, index, notes, items
        self._of_the_past = of_the_past

    def __call__(self, briefing: Briefing) -> Recollection:
        day = briefing.day
        notes, notices = self._read_notes(day)
        stored = {memory.key for memory in self._record.memories.all("note")} if notes else set()
        new_notes = tuple({note.key: note for note in notes if note.key not in stored}.values())
        recalled: tuple[Memory, ...] = ()
        if self._items and (memories := [*self._current(notes), *new_notes]):
            try:
                recalled = self._choose(memories, briefing)
            except MemoryUnavailable as error:
                notices.insert(0, f"The day ran without memory. {error}")
        return Recollection(recalled, new_notes, " ".join(notices[:3]))

    def search(self, query: str, known_by: date, limit: int) -> list[Memory]:
        notes, _ = self._read_notes(known_by)
        self._index.sync(list({memory.key: memory for memory in (*notes, *self._current(notes))}.values()))
        return self._index.search(query, known_by, limit)

    def _read_notes(self, day: date) -> tuple[list[Memory], list[str]]:
        # In a backtest, a note with no date could know how the period turned out.
        notes, notices = read_notes(self._notes, None if self._of_the_past or self._record.flag("backtest") else day)
        return [note for note in notes if note.known <= day], notices

    def _current(self, notes: list[Memory]) -> list[Memory]:
        """A note that has been edited or deleted stays in the record, but is no longer recalled."""
        current_keys = {note.key for note in notes}
        return [memory for memory in self._record.memories.all() if memory.kind != "note" or memory.key in current_keys]

    def _choose(self, memories: list[Memory], briefing: Briefing) -> tuple[Memory, ...]:
        self._index.sync(memories)
        by_move = sorted(briefing.shortlist, key=lambda c: -abs(briefing.number(c.ticker, "return_5d") or 0))
        queries = [" ".join([briefing.mandate.strategy, *(f"{c.name} {c.ticker}" for c in briefing.shortlist)])]
        queries += [f"{company.name} {company.ticker}" for company in by_move[:_STOCK_QUERIES]]
        found = [self._index.search(query, briefing.day, self._items) for query in queries]
        latest_lesson = [memory for memory in memories if memory.kind == "lesson"][-1:]
        interleaved = dict.fromkeys(chain(latest_lesson, *zip_longest(*found)))
        return tuple(memory for memory in interleaved if memory)[: self._items]


def open_index(settings: Settings, secrets: Mapping[str, str], folder: Path, ticker: str = "") -> MemoryIndex:
    """The fund's own memories or, with `ticker`, that stock's filings."""
    section, part = settings.file.memory, f"filings-{ticker.encode().hex()}" if ticker else ""
    fund = sha256(str(folder.resolve()).encode()).hexdigest()[:12] if section.url else ""
    collection = "-".join(filter(None, ("paperfund", fund, part)))
    location = section.url or folder / INDEX_FOLDER / part
    return MemoryIndex(location, section.embedder, collection, secrets.get("QDRANT_API_KEY"))


@contextmanager
def open_recaller(
    settings: Settings, secrets: Mapping[str, str], record: Record, folder: Path, *, searchable: bool
) -> Iterator[Recaller]:
    """`folder` is where the record lives, which for a backtest is not where its notes do."""
    section = settings.file.memory
    with closing(open_index(settings, secrets, folder)) as index:
        yield Recaller(record, index, settings.home / section.notes, section.items if searchable else 0)
