"""Which stocks the desk looks at today. A fixed number keeps a day's cost flat as the universe grows."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import chain, zip_longest
from math import isnan
from zlib import crc32

MIN_NEWCOMERS = 5


def pick_shortlist(
    held: Sequence[str],
    candidates: Sequence[str],
    size: int,
    metrics: Mapping[str, Mapping[str, float]],
    headline_counts: Mapping[str, int],
    day: date,
) -> list[str]:
    """Every holding, then the top of each ranking in turn, so that no one style is favoured."""

    def ranked(metric: str, sign: int) -> list[str]:
        values = metrics[metric]
        return sorted((t for t in candidates if not isnan(values[t])), key=lambda t: sign * values[t])

    day_moves = metrics["return_1d"]
    rankings = (
        ranked("return_60d", -1),  # momentum
        ranked("drawdown", +1),  # out of favour
        sorted((t for t in candidates if headline_counts.get(t)), key=lambda t: -headline_counts[t]),
        ranked("volatility_20d", +1),  # steady
        sorted((t for t in candidates if not isnan(day_moves[t])), key=lambda t: -abs(day_moves[t])),
        # A daily shuffle, so that a stock that leads no ranking is still seen now and then.
        sorted(candidates, key=lambda t: crc32(f"{day}{t}".encode()) * 2654435761 % 2**32),
    )
    in_turn = dict.fromkeys(chain.from_iterable(zip_longest(*rankings)))
    newcomers = [ticker for ticker in in_turn if ticker is not None]
    return sorted([*held, *newcomers[: max(size - len(held), MIN_NEWCOMERS)]])
