"""Reads and writes a link of the digest chain (a run or a letter) as JSON lines: a header, then its parts."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, Field

from paperfund.fund.mandate import Mandate
from paperfund.fund.runs import Agenda, Mode, Release, Run, Status, Terms
from paperfund.stores.fund.digest import HIDDEN, lines_of
from paperfund.stores.fund.letters import StoredLetter
from paperfund.stores.fund.record import Record
from paperfund.stores.fund.runs import StoredSteps

Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9.+!_-]{0,64}$")]  # it is printed, and may be pasted into a command

_LINE = re.compile(r'\{"(part|step)":("[^"]*"),"(value|hash)":(.*)\}')
_PUBLIC = ("run", "calls", "blocked", "letters")


class Mismatch(Exception):
    """Something in the record is not what it should be. The message completes "it does not verify: "."""


class Unchecked(Mismatch):
    """Something in the record cannot be checked by this release."""


class RunHeader(BaseModel):
    run: date
    digest: Digest | None  # None for a run that is in progress, or was killed
    sealed: bool
    digest_format: int = Field(ge=1)
    release: Name
    commit: Name
    backtest: bool = False  # only for the first digest format, whose runs do not say
    timestamp: str | None = None  # an RFC 3161 response, in base64

    @property
    def made_by(self) -> Release:
        return Release(self.release, self.commit)


class LetterHeader(BaseModel):
    letter: date
    digest: Digest | None


class _RunPart(BaseModel):
    run_id: date
    mode: Mode
    agenda: Agenda
    status: Status
    cutoff: AwareDatetime
    accounting: int
    backtest: bool
    mandate: Mandate


@dataclass
class Link:
    header: RunHeader | LetterHeader
    lines: list[str] = field(default_factory=list)
    inputs: str = ""  # replay inputs, for a run that did not store them. No digest covers these


class Parts:
    """A run's lines, by name."""

    def __init__(self, link: Link) -> None:
        found: dict[tuple[str, str], dict[str, str]] = {}
        for line in link.lines:
            if not (match := _LINE.fullmatch(line)):
                raise Unchecked("one of its lines is no part of a run")
            found.setdefault((match[1], match[3]), {})[json.loads(match[2])] = match[4]
        self._parts, steps = found.get(("part", "value"), {}), found.get(("step", "value"), {})
        self._hidden, self._count = found.get(("part", "hash"), {}), len(link.lines) - len(steps)
        self.steps = StoredSteps(steps)

    @property
    def accounting(self) -> int:
        """It is parsed separately, since the rest of a later version's run may not parse."""
        return int(json.loads(self._part("run"))["accounting"])

    @property
    def older(self) -> object:
        return json.loads(self._part("run"))["older"]

    @property
    def letters(self) -> list[str]:
        return list(json.loads(self._part("letters")))

    def run(self, header: RunHeader) -> Run:
        if (*self._parts, *self._hidden) != (*_PUBLIC, *HIDDEN) or self._count != len(_PUBLIC) + len(HIDDEN):
            raise Unchecked("a part of it is missing, repeated or unknown")
        part = _RunPart.model_validate_json(self._part("run"))
        return Run(
            part.run_id,
            part.mode,
            part.agenda,
            part.cutoff,
            Terms(part.mandate),
            header.made_by,
            part.status,
            digest=header.digest if header.sealed else None,
            accounting=part.accounting,
            digest_format=header.digest_format,
            backtest=part.backtest if header.digest_format > 1 else header.backtest,
        )

    def _part(self, name: str) -> str:
        if name not in self._parts:
            raise Unchecked(f"its {name} part is missing")
        return self._parts[name]


def in_chain_order(record: Record) -> Iterator[str | StoredLetter]:
    """Each run_id, with every letter ahead of the run whose digest covers it."""
    letters = record.letters.stored()[::-1]
    for run_id, digest_format in record.runs.digest_formats().items():
        while letters and digest_format > 1 and letters[-1].after < run_id:
            yield letters.pop()
        yield run_id
    yield from reversed(letters)


def run_header(record: Record, run: Run) -> RunHeader:
    return RunHeader(
        run=run.day,
        digest=run.digest or run.interim_digest,
        sealed=bool(run.digest),
        digest_format=run.digest_format,
        release=run.release.version,
        commit=run.release.commit,
        backtest=run.digest_format == 1 and bool(record.flag("backtest")),
        timestamp=record.timestamps.get(run.digest) if run.digest and run.mode == "live" else None,
    )


def run_link(record: Record, run: Run) -> Link:
    return Link(run_header(record, run), lines_of(record.database, run.run_id))


def letter_link(letter: StoredLetter) -> Link:
    return Link(LetterHeader(letter=letter.day, digest=letter.digest), [letter.line])
