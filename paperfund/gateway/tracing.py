"""Optional tracing. A trace holds names, tokens, cost and scores, and never a prompt or a reply."""

from collections.abc import Iterator
from contextlib import contextmanager

from paperfund.gateway.calls import AttemptOutcome


class TraceSpan:
    """A piece of traced work. This one records nothing."""

    def fail(self, message: str) -> None:
        """`message` must already be free of keys."""

    def answered(self, outcome: AttemptOutcome) -> None:
        """For a generation: how the attempt ended."""

    @property
    def trace_id(self) -> str | None:
        return None


class Tracer:
    """Spans nest as the calls do, across threads too. This one records nothing."""

    @contextmanager
    def span(self, name: str, model: str | None = None) -> Iterator[TraceSpan]:
        """With `model`, a generation. The outermost span is the trace."""
        yield TraceSpan()

    def score(self, name: str, value: float, comment: str = "") -> None:
        """Attach a score to the current span."""

    def score_trace(self, trace_id: str, name: str, value: float, comment: str = "") -> None:
        """Score a trace that has ended. A later score of the same name replaces it."""

    def close(self) -> None:
        """Send what is waiting, within a few seconds."""
