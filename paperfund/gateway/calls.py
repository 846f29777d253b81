"""The types of a model call, and the protocols for making one and for logging its attempts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Literal, Protocol, TypeVar

from pydantic import BaseModel

from paperfund.gateway.output_schema import OutputSchema

T = TypeVar("T")
ReplyT = TypeVar("ReplyT", bound=BaseModel)


@dataclass(frozen=True)
class CallKey:
    """Identifies a call. The model is left out, so that it can be changed between attempts."""

    scope: str
    role: str
    round: int = 1
    purpose: str = "write"


@dataclass(frozen=True)
class Prompt:
    """`shared` is the stable system prefix; `cache` asks the provider to cache it."""

    shared: str
    task: str
    cache: bool = False
    exact: bool = False  # reuse a stored reply only if it answered this same task


@dataclass(frozen=True)
class AuthoredReply(Generic[T]):
    """A reply, and the model that gave it, which may be a fallback."""

    value: T
    model: str


@dataclass(frozen=True)
class Usage:
    """`input_tokens` is the whole input, cached tokens included."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0


@dataclass(frozen=True)
class AttemptOutcome:
    """How an attempt ended: a usable reply, an unusable reply, or no reply."""

    status: Literal["accepted", "rejected", "error"]
    reply: str
    problem: str
    usage: Usage
    cost_micros: int
    seconds: float


@dataclass(frozen=True)
class Spend:
    scope_micros: int
    period_micros: int


class CallLog(Protocol):
    """The durable record of attempts. It is called from several threads."""

    def accepted(self, key: CallKey, task: str = "") -> AuthoredReply[str] | None:
        """The raw text of this call's accepted reply, if it has one whose request began with `task`."""

    def reserve(self, key: CallKey, model: str, request: str, cost_micros: int) -> int:
        """Durably record an attempt, charged at `cost_micros` until settled, and return its number."""

    def settle(self, key: CallKey, attempt: int, outcome: AttemptOutcome) -> None:
        """Replace an attempt's reservation with its outcome."""

    def spend(self, scope: str, *, this_month: bool) -> Spend:
        """What is charged, reservations included. The period is the UTC month, or else all time."""


class Asker(Protocol):
    def ask(
        self, key: CallKey, prompt: Prompt, schema: OutputSchema[ReplyT], after: Sequence[str] = ()
    ) -> AuthoredReply[ReplyT]:
        """The call's reply, parsed by the schema. Raises ModelError if no model gives a usable one.

        With `after`, only the fallbacks that come after those models are asked.
        """

    def fits(self, role: str, prompt: Prompt, schema: OutputSchema[ReplyT]) -> bool:
        """Whether the role's primary model has room for this prompt and a reply."""
