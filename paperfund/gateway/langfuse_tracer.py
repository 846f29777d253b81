"""Tracing through the Langfuse SDK. Imported only when there are keys for it."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from threading import Thread

from langfuse import Langfuse, LangfuseGeneration, LangfuseSpan
from opentelemetry.sdk.trace import TracerProvider

from paperfund.gateway.calls import AttemptOutcome
from paperfund.gateway.tracing import Tracer, TraceSpan

_FLUSH_SECONDS = 5

_log = logging.getLogger(__name__)


class _Observation(TraceSpan):
    def __init__(self, observation: LangfuseSpan | LangfuseGeneration) -> None:
        self._observation = observation

    @property
    def trace_id(self) -> str | None:
        return self._observation.trace_id

    def fail(self, message: str) -> None:
        self._observation.update(level="ERROR", status_message=message)

    def answered(self, outcome: AttemptOutcome) -> None:
        usage = outcome.usage
        # Langfuse adds these up, so the cached tokens come out of the input.
        tokens = {
            "input": usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens,
            "input_cache_read": usage.cache_read_tokens,
            "input_cache_write": usage.cache_write_tokens,
            "output": usage.output_tokens,
        }
        self._observation.update(usage_details=tokens, cost_details={"total": outcome.cost_micros / 1e6})
        if outcome.problem:
            self.fail(outcome.problem)


class LangfuseTracer(Tracer):
    def __init__(self, secrets: Mapping[str, str]) -> None:
        self._client = Langfuse(
            public_key=secrets["LANGFUSE_PUBLIC_KEY"],
            secret_key=secrets["LANGFUSE_SECRET_KEY"],
            base_url=secrets.get("LANGFUSE_BASE_URL") or secrets.get("LANGFUSE_HOST"),
            # A separate provider, so that no other library's spans are exported with these.
            tracer_provider=TracerProvider(shutdown_on_exit=False),
        )
        # Their error logs quote the server, which may echo a key.
        for name in ("langfuse", "opentelemetry"):
            logging.getLogger(name).setLevel(logging.CRITICAL)

    @contextmanager
    def span(self, name: str, model: str | None = None) -> Iterator[TraceSpan]:
        start, stack = self._client.start_as_current_observation, ExitStack()
        observation: LangfuseSpan | LangfuseGeneration
        if model:
            observation = stack.enter_context(start(name=name, as_type="generation", model=model))
        else:
            observation = stack.enter_context(start(name=name))
        try:
            yield _Observation(observation)
        finally:
            stack.close()  # without the exception, whose message the SDK would send unmasked

    def score(self, name: str, value: float, comment: str = "") -> None:
        self._client.score_current_span(name=name, value=value, data_type="NUMERIC", comment=comment or None)

    def score_trace(self, trace_id: str, name: str, value: float) -> None:
        self._client.create_score(score_id=f"{trace_id}-{name}", trace_id=trace_id, name=name, value=value)

    def close(self) -> None:
        sending = Thread(target=self._client.flush, daemon=True)
        sending.start()
        sending.join(_FLUSH_SECONDS)
        if sending.is_alive():
            _log.warning("Langfuse did not answer, so some traces are lost. The fund's own record is whole.")
            # Shutting down first cancels the SDK's flush at exit, which would wait without limit.
            stopping = Thread(target=self._client.shutdown, daemon=True)
            stopping.start()
            stopping.join(0.2)
