"""A daily run, its steps, and the result that each step stores."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Generic, Literal, NamedTuple, TypeVar

from paperfund.fund.accounting.benchmark import Benchmark
from paperfund.fund.accounting.book import Book
from paperfund.fund.accounting.corporate_actions import Correction, Restatement
from paperfund.fund.accounting.doubts import Doubt
from paperfund.fund.accounting.ledger import Entry
from paperfund.fund.accounting.orders_and_fills import Cut, Fill, Order, Rule, Trade
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.replay_inputs import ReplayInputs
from paperfund.fund.analysis.signals import Signals
from paperfund.fund.decisions.forecasts import Resolution
from paperfund.fund.decisions.meeting import ANALYSTS, DEBATERS, Audit, Decision, Note, Role
from paperfund.fund.decisions.memories import Recollection
from paperfund.fund.decisions.theses import Theses
from paperfund.fund.events import Event
from paperfund.fund.mandate import Limits, Mandate
from paperfund.fund.market_data import Bar, Flag

# The version of the book's rules. Raise it with any change to them, and keep the old rule for the runs before.
# 2: large dividends lower the cost for stops, orders wait out a day with no trading, a trim leaves room for a larger
#    sale, and every target that makes no order has a cut.
ACCOUNTING = 2
DIGEST_FORMAT = 2

Status = Literal["running", "completed", "failed", "missed"]
Mode = Literal["live", "simulated"]
# Every run settles the book and applies stops. This says whether the desk also meets, or why not.
Agenda = Literal["decide", "rest", "halted", "missed", "closed", "start"]


@dataclass(frozen=True)
class Terms:
    """The configuration that a run began with. Later edits do not affect it when it is resumed."""

    mandate: Mandate
    prompts: dict[str, str] = field(default_factory=dict)  # custom prompts, by role
    extensions: tuple[str, ...] = ()  # what custom code supplies, as in "signal gap"

    def on(self, day: date, events: tuple[Event, ...] | None = None) -> "Terms":
        """The terms on that day. `events`, if given, replace the mandate's."""
        mandate = self.mandate if events is None else replace(self.mandate, events=events)
        return replace(self, mandate=mandate.on(day))


class Release(NamedTuple):
    version: str = ""
    commit: str = ""  # empty where the installation does not say

    def __str__(self) -> str:
        return f"paperfund {self.version}" + (f" at commit {self.commit}" if self.commit else "")


@dataclass(frozen=True)
class Run:
    day: date
    mode: Mode
    agenda: Agenda
    cutoff: datetime
    terms: Terms
    release: Release = field(default_factory=Release)  # the last to work on it
    status: Status = "running"
    error: str = ""
    digest: str | None = None  # set once, when nothing more can happen to the run
    interim_digest: str | None = None  # of a failed run that can still be resumed
    accounting: int = ACCOUNTING
    digest_format: int = DIGEST_FORMAT
    backtest: bool | None = False  # None in the first digest format, which did not say

    @property
    def run_id(self) -> str:
        return self.day.isoformat()


@dataclass(frozen=True)
class Fetched:
    source: str
    missing: tuple[str, ...]  # watched tickers with no bar today
    unclassified: tuple[str, ...]
    late: tuple[Bar, ...] = ()  # earlier days' bars with a split or dividend that is still to be booked
    corrections: tuple[Correction, ...] = ()
    flags: tuple[Flag, ...] = ()
    restatements: tuple[Restatement, ...] = ()
    doubts: tuple[Doubt, ...] = ()


@dataclass(frozen=True)
class Settlement:
    book: Book
    entries: tuple[Entry, ...]
    fills: tuple[Fill, ...]
    cuts: tuple[Cut, ...]
    waiting: tuple[Order, ...]  # not due until a later open
    benchmark: Benchmark


@dataclass(frozen=True)
class Protection:
    orders: tuple[Order, ...]
    standing: tuple[Order, ...]  # earlier runs' orders that are left alone
    cuts: tuple[Cut, ...]  # earlier runs' orders that are cancelled
    cooldowns: dict[str, int]  # further trading days on which a stock cannot be bought
    barred: dict[str, Rule]  # what cannot be bought today, and why

    @property
    def waiting(self) -> tuple[Order, ...]:
        return self.standing + self.orders


@dataclass(frozen=True)
class Sizing:
    trades: tuple[Trade, ...]
    cuts: tuple[Cut, ...]


@dataclass(frozen=True)
class Execution:
    orders: tuple[Order, ...]
    committed_at: datetime | None  # of a live decision, which fills at the first open after it


@dataclass(frozen=True)
class Opening:
    """The state carried over from the previous run."""

    settlement: Settlement | None
    waiting: tuple[Order, ...]
    cooldowns: dict[str, int]
    limits: Limits | None


FIRST_OPENING = Opening(None, (), {}, None)


def opening_after(run: Run, settlement: Settlement, protection: Protection, execution: Execution | None) -> Opening:
    waiting = protection.waiting + (execution.orders if execution else ())
    return Opening(settlement, waiting, protection.cooldowns, run.terms.mandate.limits)


@dataclass(frozen=True)
class CustomReply:
    """The unchecked reply of custom code. Like a model's raw reply, it is never shown."""

    name: str
    reply: str
    heard_a_model: bool = False


T = TypeVar("T")


@dataclass(frozen=True)
class Step(Generic[T]):
    """A step's name in the record, and the type of what it stores."""

    name: str
    result: type[T]


FETCH = Step("fetch", Fetched)
SETTLE = Step("settle", Settlement)
RESOLVE = Step("resolve", Resolution)
PROTECT = Step("protect", Protection)
THESES = Step("current theses", Theses)
SIGNALS = Step("signals", Signals)
OBSERVE = Step("observe", Briefing)
RECALL = Step("recall", Recollection)
DECIDE = Step("manager", Decision)
AUDITED = Step("audit tests", Audit)
LIMIT = Step("limit", Sizing)
EXECUTE = Step("execute", Execution)
REPLAY_INPUTS = Step("replay inputs", ReplayInputs)
_FIXED = (FETCH, SETTLE, RESOLVE, PROTECT, SIGNALS, OBSERVE, RECALL, DECIDE, AUDITED, LIMIT, EXECUTE, REPLAY_INPUTS)
NOT_NOTES = frozenset(step.name for step in (*_FIXED, THESES))


def note_step(role: Role, round_: int = 1) -> Step[Note]:
    return Step(role if round_ == 1 else f"{role}_{round_}", Note)


def reply_step(role: Role, round_: int) -> Step[CustomReply]:
    return Step(f"{note_step(role, round_).name}_reply", CustomReply)


def speaking_order(debate_rounds: int, own_analysts: tuple[Role, ...] = ()) -> list[list[tuple[Role, int]]]:
    """The turns before the manager's. Those in one list run in parallel."""
    debate = [[(role, round_)] for round_ in range(1, debate_rounds + 1) for role in DEBATERS]
    return [[(role, 1) for role in (*ANALYSTS, *own_analysts)], *debate]


def turns_of(mandate: Mandate) -> list[tuple[Role, int]]:
    return [turn for turns in speaking_order(mandate.debate_rounds, mandate.own_analysts) for turn in turns]
