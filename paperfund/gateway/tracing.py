"""Optional tracing. A trace holds names, tokens, cost and scores, and never a prompt or a reply."""

from collections.abc import Iterator
from contextlib import contextmanager

from paperfund.gateway.calls import AttemptOutcome


class TraceSpan:
    """A span of a trace. This base class records nothing."""

    def fail(self, message: str) -> None:
        """`message` must already be free of keys."""

    def answered(self, outcome: AttemptOutcome) -> None:
        """Record how a generation's attempt ended."""

    @property
    def trace_id(self) -> str | None:
        return None


class Tracer:
    """Spans nest as the calls do, across threads too. This base class records nothing."""

    @contextmanager
    def span(self, name: str, model: str | None = None) -> Iterator[TraceSpan]:
        """Opens a span, or with `model` a generation. The outermost span is the trace."""
        yield TraceSpan()

    def score(self, name: str, value: float, comment: str = "") -> None:
        """Attach a score to the current span."""

    def score_trace(self, trace_id: str, name: str, value: float) -> None:
        """Score a trace that has ended. A later score of the same name replaces it."""

    def close(self) -> None:
        """Flush pending traces, within a few seconds."""
