"""Verifies the public record in a site, with no fund. Nothing that is read here is trusted."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Annotated
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pydantic import BaseModel, Field

from paperfund.audit.checker import Checker, Failed
from paperfund.audit.download import Unreachable, exchange, read_file
from paperfund.audit.front_page import check_front_page
from paperfund.audit.league import check_league_page, combined
from paperfund.audit.links import Digest, LetterHeader, Link, Mismatch, Name, RunHeader, Unchecked
from paperfund.audit.public_record import FOLDER, FORMAT, INDEX, UNCHAINED
from paperfund.fund.analysis.price_history import DAYS_KEPT, KnownMarket
from paperfund.fund.analysis.replay_inputs import ReplayInputs, bars_of
from paperfund.fund.errors import BadInput
from paperfund.fund.runs import REPLAY_INPUTS, SETTLE, Release, Run
from paperfund.settings.league import LEAGUE_FOLDER
from paperfund.settings.sections import MAX_UNIVERSE
from paperfund.settings.variants import NAME_PATTERN
from paperfund.stores.columns import from_json
from paperfund.stores.fund.digest import hashed

LARGEST_FILE, LARGEST_SITE = 32_000_000, 2_000_000_000
SECONDS_A_FILE, SECONDS_A_SITE = 45, 3600

_ALTERED = "Try again, in case the site was down or being rebuilt. Otherwise it has been altered or damaged."
_Members = Annotated[list[Annotated[str, Field(pattern=f"^{NAME_PATTERN}$")]], Field(max_length=1000)]


class _IndexHeader(BaseModel):
    paperfund_record: int
    release: Name
    commit: Name
    members: _Members = []  # of a league
    left: _Members = []


class _IndexEntry(BaseModel):
    file: str = Field(pattern=r"^[0-9]{4}-[0-9]{2}\.jsonl$")
    sha256: Digest


class _Site:
    def __init__(self, given: str) -> None:
        url = urlsplit(given)
        self._is_served = url.scheme in ("http", "https")
        path = url.path if self._is_served else url2pathname(url.path) if url.scheme == "file" else given
        # People paste the address of the page that they are on.
        path = re.sub(r"(?:(?:^|[/\\])(?:days|stocks|letters))?(?:^|[/\\])[^/\\]+\.html$", "", path)
        self._root = f"{url.scheme}://{url.netloc}{path.rstrip('/')}" if self._is_served else path or "."
        if not self._is_served and not Path(self._root).is_dir():
            raise BadInput(f"{given} is not a folder. Give a site's folder, or its address with https://.")
        self._bytes_left, self._seconds_left = LARGEST_SITE, float(SECONDS_A_SITE)

    def read(self, name: str) -> str:
        began, max_bytes = monotonic(), min(LARGEST_FILE, self._bytes_left)
        try:
            if self._is_served:
                body = exchange(f"{self._root}/{name}", max_bytes, min(SECONDS_A_FILE, self._seconds_left))
            else:
                body = read_file(Path(self._root, name), max_bytes)
        except Unreachable as error:
            raise Unchecked(f"{name} could not be read, since {error}") from None
        self._bytes_left -= len(body)
        self._seconds_left = max(self._seconds_left - (monotonic() - began), 0.1)
        return body.decode().replace("\r\n", "\n")  # git on Windows may have changed the line endings


def verify_site(
    address: str, roots: Path | None = None, on_run: Callable[[str], None] = lambda run_id: None
) -> Checker:
    return _verify(_Site(address), "", roots, on_run)


def _verify(site: _Site, folder: str, roots: Path | None, on_run: Callable[[str], None]) -> Checker:
    """`folder` is that of a league's member, or empty."""
    checker, market = Checker(roots, _ALTERED), KnownMarket()
    with suppress(Failed):
        with checker.checking("The site"):
            heading, *listed, index_hash = _index(site, folder, checker)
            built = _IndexHeader.model_validate_json(heading)
        with checker.checking("The site", made_by=Release(built.release, built.commit)):
            if built.paperfund_record != FORMAT:
                raise Unchecked("its record is in a newer format than this release knows")
            if json.loads(index_hash) != {"sha256": hashed("".join(f"{line}\n" for line in (heading, *listed)))}:
                raise Mismatch(f"{FOLDER}/{INDEX} does not match its own hash")
            if (built.members or built.left) and not folder:
                _verify_league(site, built, checker, roots, on_run)
                return checker
            for file in map(_IndexEntry.model_validate_json, listed):
                text = site.read(f"{folder}{FOLDER}/{file.file}")
                for link in _links(text):
                    _check(checker, link, market)
                    on_run(str(link.header.run if isinstance(link.header, RunHeader) else link.header.letter))
                if hashed(text) != file.sha256:  # last, since the other checks can say more
                    raise Mismatch(f"{FOLDER}/{file.file} does not match its hash in the index")
            if not checker.summary:
                raise Unchecked("its record has no runs")
            check_front_page(site.read(f"{folder}index.html"), checker.summary, checker.result)
    return checker


def _verify_league(
    site: _Site, index: _IndexHeader, checker: Checker, roots: Path | None, on_run: Callable[[str], None]
) -> None:
    names = dict.fromkeys([*index.members, *index.left])
    members = {name: _verify(site, f"{LEAGUE_FOLDER}/{name}/", roots, on_run) for name in names}
    checker.result = combined({name: member.result for name, member in members.items()})
    if not checker.result.problem:
        current = {name: summary for name in index.members if (summary := members[name].summary)}
        check_league_page(site.read("index.html"), current, len(index.left))


def _index(site: _Site, folder: str, checker: Checker) -> list[str]:
    try:
        return site.read(f"{folder}{FOLDER}/{INDEX}").removesuffix("\n").split("\n")
    except Unchecked as error:
        checker.result.problem = f"The site does not verify: {error}."
        checker.result.cure = "Check the address. A site that paperfund 0.1 built has no record until it is rebuilt."
        raise Failed from None


def _links(text: str) -> Iterator[Link]:
    link = None
    for line in text.removesuffix("\n").split("\n"):
        if line.startswith(('{"run":', '{"letter":')):
            yield from [link] if link else []
            link = Link((RunHeader if line.startswith('{"run":') else LetterHeader).model_validate_json(line))
        elif not link:
            raise Mismatch("a file of its record does not begin with a run or a letter")
        elif line.startswith(UNCHAINED):
            link.inputs = line.removeprefix(UNCHAINED).removesuffix("}")
        else:
            link.lines.append(line)
    yield from [link] if link else []


def _check(checker: Checker, link: Link, market: KnownMarket) -> None:
    if isinstance(header := link.header, LetterHeader):
        with checker.checking(f"The letter of {header.letter}"):
            checker.letter(header, link)
        return
    with checker.checking(f"Run {header.run}", str(header.run), header.made_by):
        run, steps = checker.read(header, link)
        if steps.get(SETTLE):
            is_chained = run.digest and run.digest_format > 1
            inputs = steps.get(REPLAY_INPUTS) if is_chained or not link.inputs else from_json(ReplayInputs, link.inputs)
            if not inputs:
                raise Unchecked(f"its {REPLAY_INPUTS.name} step is missing")
            _check_inputs(run, inputs, market)
            market.add(run.day, inputs)
            checker.replay(run, steps, inputs, market)
        checker.finish(header, run, steps)


def _check_inputs(run: Run, inputs: ReplayInputs, market: KnownMarket) -> None:
    window, bars = list(inputs.window), [*bars_of(inputs.closes), *inputs.bars]
    if max(len(run.terms.mandate.universe), len(inputs.shortlist)) > 2 * MAX_UNIVERSE or len(window) > DAYS_KEPT:
        raise Mismatch("it is larger than any run can be")
    if (window and (window != sorted(set(window)) or window[-1] != run.day)) or any(
        bar.day > run.day for bar in (*bars, *inputs.late, *(each.bar for each in inputs.corrections))
    ):
        raise Mismatch("it holds data from after its cut-off")
    if any((known := market.prices.on(bar.day).get(bar.ticker)) and known.close != bar.close for bar in bars):
        raise Mismatch("it changes a close that an earlier run published")
    if inputs.aliases and not run.terms.mandate.blind:
        raise Mismatch("it gives its stocks other names, and is not blind")
