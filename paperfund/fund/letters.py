"""The weekly letter."""

from dataclasses import dataclass
from datetime import date

from paperfund.fund.decisions import AuditTest, Passage
from paperfund.fund.facts import Fact

LETTER = "letter"  # the role that writes it


@dataclass(frozen=True)
class Letter:
    day: date  # the week's last trading day
    author: str
    paragraphs: tuple[Passage, ...]
    facts: tuple[Fact, ...]  # those that it cites, or ranks a stock against
    audit: tuple[AuditTest, ...] = ()
