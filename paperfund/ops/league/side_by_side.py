"""Works on a league's members at once, on shared data. One member's error or slow model holds only that member."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import date
from typing import TYPE_CHECKING, TypeVar

from paperfund.fund.errors import FundError
from paperfund.market.shared import SharedSource
from paperfund.settings.league import Member
from paperfund.stores.fund.record import read_record

if TYPE_CHECKING:
    from paperfund.graph.run_setup import RunSetup

T = TypeVar("T")

_log = logging.getLogger(__name__)


class MemberErrors(dict[str, Exception]):
    @contextmanager
    def catching(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            _log.debug("%s failed.", name, exc_info=True)
            self[name] = error


class SharedData:
    """The first member to join lends its source to the rest."""

    def __init__(self) -> None:
        self.source: SharedSource | None = None
        self._fallback: SharedSource | None = None

    def join(self, setup: "RunSetup") -> None:
        if not self.source:
            self.source = SharedSource(setup.source)
            self._fallback = SharedSource(setup.fallback) if setup.fallback else None
        setup.read_from(self.source, self._fallback)


def oldest_first(members: Iterable[Member]) -> list[Member]:
    """The oldest has stored the most company names and news, which its source then need not fetch."""

    def first_day(member: Member) -> date:
        with suppress(FundError), read_record(member.folder) as record:
            return record.runs.first_day() or date.max
        return date.max

    return sorted(members, key=first_day)


def side_by_side(work: Mapping[str, Callable[[], T]], errors: MemberErrors) -> dict[str, T]:
    results = {}
    with ThreadPoolExecutor(len(work) or 1) as pool:
        for name, future in {name: pool.submit(each) for name, each in work.items()}.items():
            with errors.catching(name):
                results[name] = future.result()
    return results
