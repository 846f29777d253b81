"""Takes a call through retries, one repair and the fallback models, and opens the tracer."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from paperfund.gateway.attempts import Attempt, Attempts
from paperfund.gateway.budget import Admission, Budget
from paperfund.gateway.calls import AuthoredReply, CallKey, CallLog, Prompt, ReplyT, Usage
from paperfund.gateway.errors import BadReply, BudgetExceeded, ModelError, ModelSetupError, PromptTooLong
from paperfund.gateway.models import Model, Policy
from paperfund.gateway.output_schema import OutputSchema
from paperfund.gateway.providers.endpoint import Endpoint, resolve
from paperfund.gateway.providers.libraries import load_anthropic, load_litellm
from paperfund.gateway.providers.request import Request
from paperfund.gateway.redaction import Redactor
from paperfund.gateway.tracing import Tracer
from paperfund.gateway.waits import Waiter


class _ModelFailure(NamedTuple):
    model: str
    kind: type[ModelError]
    message: str


class Gateway:
    """Safe to share between threads. `routes` maps a role to its model and then its fallbacks.

    `secrets` is the environment merged with .env.
    """

    def __init__(
        self,
        routes: Mapping[str, Sequence[Model]],
        policy: Policy,
        budget: Budget,
        log: CallLog,
        secrets: Mapping[str, str],
        tracer: Tracer | None = None,
    ) -> None:
        self._routes = routes
        self._policy = policy
        self._log = log
        self._secrets = secrets
        self._redactor = Redactor(secrets, chain.from_iterable(routes.values()))
        self._waiter = Waiter()
        admission = Admission(budget, policy.concurrency, log, self._waiter)
        self._attempts = Attempts(admission, log, self._redactor, self._waiter, tracer or Tracer())

    def check(self) -> None:
        """Raise ModelSetupError unless every model, fallbacks too, could be called. Sends nothing."""
        for role in self._routes:
            self._callable_endpoints(role)

    def load_clients(self, roles: Iterable[str]) -> None:
        """Import the client library of each role's primary model now, since that takes seconds."""
        for provider in {self._routes[role][0].provider for role in roles}:
            load_anthropic() if provider == "anthropic" else load_litellm()

    def fits(self, role: str, prompt: Prompt, schema: OutputSchema[ReplyT]) -> bool:
        return self._endpoints(role)[0].output_limit(self._request(prompt, schema)) is not None

    def estimate(self, role: str, prompt: Prompt, schema: OutputSchema[ReplyT], output_tokens: int) -> int:
        """A typical cost in micro-dollars: one attempt, on the role's primary model, with no cache."""
        endpoint = self._endpoints(role)[0]
        input_tokens = self._request(prompt, schema).typical_tokens
        return endpoint.price.cost_micros(Usage(input_tokens, min(output_tokens, endpoint.max_output_tokens)))

    def ask(
        self, key: CallKey, prompt: Prompt, schema: OutputSchema[ReplyT], after: Sequence[str] = ()
    ) -> AuthoredReply[ReplyT]:
        """The call's reply: the one in the log if there is one, or else a new one."""
        request = self._request(prompt, schema)
        stored = self._log.accepted(key, request.user if prompt.exact else "")
        reply = stored or self._ask_with_fallbacks(key, request, schema, after)
        try:
            return AuthoredReply(schema.parse(reply.value), reply.model)
        except ValueError as error:
            raise ModelError(
                f"The stored {key.role} reply of {key.scope} cannot be read: {error}. "
                "Finish that run with the version of paperfund that began it."
            ) from None

    def close(self) -> None:
        """End every wait, and start nothing more. May be called from any thread."""
        self._waiter.close()

    def _ask_with_fallbacks(
        self, key: CallKey, request: Request, schema: OutputSchema[ReplyT], after: Sequence[str]
    ) -> AuthoredReply[str]:
        failures: list[_ModelFailure] = []
        endpoints = self._callable_endpoints(key.role)
        start = max((n for n, each in enumerate(endpoints, start=1) if each.model.name in after), default=0)
        if start == len(endpoints):
            raise BadReply(f"The {key.role} call has no model left to ask. Add a fallback under [models].")
        for endpoint in endpoints[start:]:
            name = endpoint.model.name
            try:
                for attempt in self._attempts_on(key, endpoint, request, schema, endpoint is endpoints[-1]):
                    if attempt.outcome.status == "accepted":
                        return AuthoredReply(attempt.outcome.reply, name)
                    kind = BadReply if attempt.outcome.status == "rejected" else ModelError
                    failures.append(_ModelFailure(name, kind, f"{attempt.outcome.problem}. {attempt.cure}"))
            except (BudgetExceeded, PromptTooLong) as error:
                failures.append(_ModelFailure(name, type(error), str(error)))
                # Fallbacks are for failures: a spent budget must not move work from a working model to another.
                if isinstance(error, BudgetExceeded) and len(failures) == 1:
                    break
        raise _combined_error(key, failures)

    def _attempts_on(
        self, key: CallKey, endpoint: Endpoint, request: Request, schema: OutputSchema[ReplyT], is_last: bool
    ) -> Iterator[Attempt]:
        """The only retry loop: yields attempts on one model, for as long as another is worth making."""
        policy, admission = self._policy, self._attempts.admission
        retries, repaired, backoff = 0, False, policy.backoff
        while True:
            attempt = self._attempts.make(key, endpoint, request, schema)
            yield attempt
            allowed = policy.retries * (policy.patience if attempt.busy and is_last else 1)
            if attempt.outcome.status == "rejected" and not repaired:
                request, repaired = request.repair(attempt.outcome.problem), True
                endpoint = self._with_more_room(key, endpoint, request) if attempt.truncated else endpoint
            elif attempt.retry and retries < allowed and admission.can_spare(key.scope, attempt.outcome.cost_micros):
                self._waiter.sleep(min(max(backoff * random.uniform(0.5, 1), attempt.retry_after), policy.max_wait))
                retries, backoff = retries + 1, backoff * 2
            else:
                return

    def _with_more_room(self, key: CallKey, endpoint: Endpoint, request: Request) -> Endpoint:
        """The endpoint for repairing a truncated reply. It is unchanged if the window or the budget has no room."""
        other = endpoint.after_truncation()
        limit = other.output_limit(request)
        fits = limit and self._attempts.admission.can_afford(key.scope, other.worst_cost_micros(request, limit))
        return other if fits or other.effort != endpoint.effort else endpoint

    def _request(self, prompt: Prompt, schema: OutputSchema[ReplyT]) -> Request:
        redacted = Prompt(self._redactor.clean(prompt.shared), self._redactor.clean(prompt.task), prompt.cache)
        return Request.of(redacted, schema.schema(), schema.longest)

    def _endpoints(self, role: str) -> list[Endpoint]:
        models = self._routes.get(role)
        if not models:
            raise ModelSetupError(f"No model is set for the {role} role. Set default under [models].")
        # A fallback list is shared by all roles, so it may repeat a role's primary model.
        return [resolve(model, self._secrets) for i, model in enumerate(models) if model not in models[:i]]

    def _callable_endpoints(self, role: str) -> list[Endpoint]:
        endpoints = self._endpoints(role)
        for endpoint in endpoints:
            endpoint.require_key()
        return endpoints


def _combined_error(key: CallKey, failures: Sequence[_ModelFailure]) -> ModelError:
    """One error that gives the last failure of each kind for each model."""
    last = {(failure.model, failure.kind): failure.message for failure in failures}
    details = " Then ".join(f"{model}: {message}" for (model, _), message in last.items())
    message = f"The {key.role} call got no answer. {details}"
    kinds = {failure.kind for failure in failures}
    if BudgetExceeded in kinds:
        return BudgetExceeded(f"The budget did not allow the {key.role} call. {details}")
    return kinds.pop()(message) if len(kinds) == 1 else ModelError(message)


def open_tracer(secrets: Mapping[str, str]) -> Tracer:
    if "LANGFUSE_PUBLIC_KEY" not in secrets or "LANGFUSE_SECRET_KEY" not in secrets:
        return Tracer()
    from paperfund.gateway.langfuse_tracer import LangfuseTracer

    return LangfuseTracer(secrets)
