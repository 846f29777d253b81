"""Model spend, added up."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from paperfund.stores.calls import Attempt


@dataclass(frozen=True)
class Total:
    requests: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost_micros: int


GROUPINGS: dict[str, Callable[[Attempt], str]] = {
    # A run's spend belongs to its trading day, and any other to the day on which it was spent.
    "day": lambda attempt: attempt.scope if attempt.scope[0].isdigit() else str(attempt.started_at.date()),
    "role": lambda attempt: attempt.role,
    "model": lambda attempt: attempt.model,
}


def total(attempts: Iterable[Attempt]) -> Total:
    figures = [(1, a.input_tokens, a.cache_read_tokens, a.output_tokens, a.cost_micros) for a in attempts]
    return Total(*map(sum, zip((0, 0, 0, 0, 0), *figures, strict=True)))


def totals_by(grouping: str, attempts: Iterable[Attempt]) -> dict[str, Total]:
    groups: dict[str, list[Attempt]] = {}
    for attempt in attempts:
        groups.setdefault(GROUPINGS[grouping](attempt), []).append(attempt)
    return {name: total(groups[name]) for name in sorted(groups)}
