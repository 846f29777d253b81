"""Works on a league's members at once, on shared data. One member's error or slow model holds only that member."""

import logging
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from paperfund.fund.errors import FundError
from paperfund.graph.league_history import histories
from paperfund.market.shared import SharedSource
from paperfund.settings.league import Member, current_members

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
        except SystemExit:
            self[name] = FundError("Its Python called sys.exit. Raise an error there instead.")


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


def oldest_first(league: Path) -> list[Member]:
    """The oldest has stored the most company names and news, which its source then need not fetch."""
    began = {name: history.first_day for name, history in histories(league).items()}
    return sorted(current_members(league), key=lambda member: began.get(member.name, date.max))


def side_by_side(work: Mapping[str, Callable[[], T]], errors: MemberErrors) -> dict[str, T]:
    results = {}
    with ThreadPoolExecutor(len(work) or 1) as pool:
        for name, future in {name: pool.submit(each) for name, each in work.items()}.items():
            with errors.catching(name):
                results[name] = future.result()
    return results
