"""Searches the words of a company's current filings. Each is fetched and parsed once."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date, timedelta

from paperfund.fund.analysis.facts import Fact
from paperfund.fund.decisions.memories import Memory
from paperfund.fund.errors import FundError
from paperfund.fund.market_data import Company, Document
from paperfund.market.source import Source
from paperfund.memory.chunks import pieces_of
from paperfund.memory.errors import MemoryUnavailable
from paperfund.memory.index import MemoryIndex

# The latest of each form is current for this long.
_CURRENT = {"10-K": timedelta(days=456), "10-Q": timedelta(days=200), "8-K": timedelta(days=120)}
_OWN_FILES = "A file of your own must be HTML or text, named like 2025-02-26-10-K.html."


@dataclass
class FilingLibrary:
    source: Source
    stored: Callable[[str, date], list[Memory]]  # a stock's passages, from a day on
    index_for: Callable[[str], MemoryIndex]
    new: list[Memory] = field(default_factory=list)  # parsed here, and not stored yet
    problems: list[str] = field(default_factory=list)

    def search(self, ticker: str, queries: Sequence[str], day: date, limit: int) -> list[list[Memory]]:
        """The best passages for each query. A failure leaves a line in `problems`, and raises nothing."""
        if not (passages := self._current(ticker, day)):
            return [[] for _ in queries]
        try:
            with closing(self.index_for(ticker)) as index:
                index.sync(passages)
                return [index.search(query, day, limit) for query in queries]
        except MemoryUnavailable:
            self.problems.append(f"The filings of {ticker} could not be searched.")
            return [[] for _ in queries]

    def _current(self, ticker: str, day: date) -> list[Memory]:
        passages = [*self.stored(ticker, day - max(_CURRENT.values())), *(p for p in self.new if p.ticker == ticker)]
        known = {(_form_of(each), each.known) for each in passages if each.known < day}
        try:
            # Of one day's exhibits, the first is the release.
            listed: dict[tuple[str, date], Document] = {
                (d.form, d.filed): d for d in reversed(self.source.documents(ticker, day))
            }
            for form, filed in sorted(_latest({*known, *listed}, day) - known):
                paragraphs = self.source.paragraphs(listed[form, filed])
                pieces = [
                    (f"{form}, {section}", _with_cuts_marked(piece))
                    for section, text in paragraphs
                    for piece in pieces_of(text)
                ]
                # One with no passages leaves an empty one, so that it is not fetched again.
                parsed = [Memory("filing", filed, text, ticker, source) for source, text in pieces or [(form, "")]]
                self.new += parsed
                passages += parsed
                known.add((form, filed))
        except FundError:  # its own words may hold a path, and these are published
            self.problems.append(f"A filing of {ticker} could not be fetched or read. {_OWN_FILES}")
        current = _latest(known, day)
        # A quarterly report repeats much of the annual one.
        by_text = {
            p.text: p for p in sorted(passages, key=lambda p: (p.known, p.key)) if (_form_of(p), p.known) in current
        }
        return [passage for text, passage in by_text.items() if text]


def passage_fact(company: Company, passage: Memory, number: int) -> Fact:
    form, _, section = passage.source.partition(", ")
    filed, ticker = passage.known, company.ticker
    source = f"{form} of {filed.day} {filed:%B %Y} ({section})"
    return Fact(f"{ticker}.passage_{number}", ticker, company.name, "passage", passage.text, "text", filed, source)


def _with_cuts_marked(piece: str) -> str:
    """A very long sentence is cut, and its parts must not pass for whole ones."""
    opening = "\N{HORIZONTAL ELLIPSIS} " * piece.split()[0].islower()
    return opening + piece + " \N{HORIZONTAL ELLIPSIS}" * (not piece.rstrip('"”)').endswith((".", "?", "!")))


def _form_of(passage: Memory) -> str:
    return passage.source.partition(",")[0]


def _latest(documents: set[tuple[str, date]], day: date) -> set[tuple[str, date]]:
    latest = {form: filed for form, filed in sorted(documents) if day - filed <= _CURRENT[form]}
    return {(form, filed) for form, filed in latest.items() if form != "10-Q" or filed > latest.get("10-K", date.min)}
