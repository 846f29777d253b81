"""Makes one attempt at a call: reserves its cost, sends it, validates the reply, and records the outcome."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from paperfund.gateway.budget import Admission
from paperfund.gateway.calls import AttemptOutcome, CallKey, CallLog, Usage
from paperfund.gateway.errors import PromptTooLong
from paperfund.gateway.output_schema import OutputSchema
from paperfund.gateway.providers import anthropic, litellm
from paperfund.gateway.providers.endpoint import Endpoint
from paperfund.gateway.providers.failures import diagnose
from paperfund.gateway.providers.libraries import load_anthropic, load_litellm
from paperfund.gateway.providers.request import Completion, Request
from paperfund.gateway.redaction import Redactor
from paperfund.gateway.tracing import Tracer
from paperfund.gateway.waits import Closed, Waiter

_LONGEST_DETAIL = 300
_BAD_STOPS = {
    "length": (
        "the reply was cut off at the output limit, and must be shorter",
        "Raise max_output_tokens, or context_window, under [models].",
    ),
    "refusal": ("the model refused to answer", "Choose another model, or add a fallback under [models]."),
    "off_schema": ("the reply left the schema", "Try again, or add a fallback under [models]."),
}


@dataclass(frozen=True)
class Attempt:
    """An attempt's outcome, with advice for the user and whether to retry."""

    outcome: AttemptOutcome
    cure: str = ""
    retry: bool = False
    retry_after: float = 0
    busy: bool = False
    truncated: bool = False


@dataclass(frozen=True)
class Attempts:
    admission: Admission
    log: CallLog
    redactor: Redactor
    waiter: Waiter
    tracer: Tracer

    def make(self, key: CallKey, endpoint: Endpoint, request: Request, schema: OutputSchema[Any]) -> Attempt:
        """Raises PromptTooLong or BudgetExceeded before sending anything, or Closed if the gateway is closed."""
        limit = endpoint.output_limit(request)
        if limit is None:
            raise PromptTooLong(
                f"a prompt of up to {request.cautious_tokens:,} tokens leaves no room for a reply in its "
                f"window of {endpoint.context_window:,}. Shorten the prompt, or raise context_window "
                "under [models]."
            )
        is_claude = endpoint.model.provider == "anthropic"
        send = anthropic.send if is_claude else litellm.send
        # The import takes seconds, which must not count against the request's timeout.
        self.waiter.run(load_anthropic if is_claude else load_litellm)
        worst_cost = endpoint.worst_cost_micros(request, limit)
        with self.admission.reserved(key, endpoint.model.name, request.to_json(), worst_cost) as number:
            with self.tracer.span(f"{key.role} {key.purpose}", endpoint.model.name) as generation:
                attempt = self._exchange(lambda: send(endpoint, request, limit), endpoint, schema, worst_cost)
                generation.answered(attempt.outcome)
            self.log.settle(key, number, attempt.outcome)
        return attempt

    def _exchange(
        self, send: Callable[[], Completion], endpoint: Endpoint, schema: OutputSchema[Any], reserved_micros: int
    ) -> Attempt:
        started = time.monotonic()
        try:
            completion = self.waiter.run(send, endpoint.model.timeout)
        except Closed:
            raise  # Like a kill, this leaves the attempt unsettled, and so charged in full.
        except Exception as error:
            failure = diagnose(error, endpoint)
            detail = self._one_line(failure.detail)
            problem = f"{failure.cause}: {detail}" if detail else failure.cause
            cost = reserved_micros if failure.billable else 0
            outcome = AttemptOutcome("error", "", problem, Usage(), cost, time.monotonic() - started)
            return Attempt(outcome, failure.cure, failure.retry, failure.retry_after, failure.busy)
        seconds = time.monotonic() - started
        # Validate the redacted text, which is what is stored, so that a replay parses exactly what this run did.
        reply = self.redactor.clean(completion.text)
        problem, cure = _BAD_STOPS.get(completion.stop) or _schema_problem(reply, schema)
        status: Literal["accepted", "rejected"] = "rejected" if problem else "accepted"
        cost = endpoint.price.cost_micros(completion.usage) if completion.metered else reserved_micros
        outcome = AttemptOutcome(status, reply, self._one_line(problem), completion.usage, cost, seconds)
        return Attempt(outcome, cure, truncated=completion.stop == "length")

    def _one_line(self, text: str) -> str:
        # Redact before truncating, which could leave half of a key that would no longer be recognised.
        start = self.redactor.clean(text)[:_LONGEST_DETAIL]
        return " ".join("".join(c if c.isprintable() else " " for c in start).split()).rstrip(".")


def _schema_problem(reply: str, schema: OutputSchema[Any]) -> tuple[str, str]:
    try:
        schema.parse(reply)
    except ValueError as error:
        return str(error), "Choose a more capable model, or add a fallback under [models]."
    return "", ""
