"""The fund's memories. They are stored in the record, and the search index is built from them."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from hashlib import sha256
from typing import Literal

MemoryKind = Literal["decision", "outcome", "lesson", "note", "filing"]


@dataclass(frozen=True)
class Memory:
    kind: MemoryKind
    known: date  # no run for an earlier day may recall it
    text: str
    ticker: str = ""
    source: str = ""  # a note's file and headings, a filing's form and section, or who wrote it

    @cached_property
    def key(self) -> str:
        """32 hex digits. A note's key omits the date, so that an undated note is not new each day."""
        dated = "" if self.kind == "note" else self.known
        return sha256(f"{self.kind}|{dated}|{self.ticker}|{self.source}|{self.text}".encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Recollection:
    recalled: tuple[Memory, ...] = ()
    new_notes: tuple[Memory, ...] = ()  # first seen by this run
    notice: str = ""  # why the day ran without memory, or without some notes
