"""The caps on spend, in micro-dollars."""

from dataclasses import dataclass

from paperfund.gateway.calls import Spend

_WHOLE_BUDGET = "--budget"


@dataclass(frozen=True)
class Budget:
    """With `monthly` false, `per_period_micros` is a backtest's budget for the whole."""

    per_scope_micros: int
    per_period_micros: int
    monthly: bool = True

    def objection(self, spend: Spend, cost_micros: int) -> str | None:
        """Why a request that may cost this much must not be sent, or None if it may be."""
        if cost_micros == 0:
            return None
        if spend.period_micros + cost_micros > self.per_period_micros:
            spent, cap = spend.period_micros, self.per_period_micros
            whose, setting = (
                ("this month's", "budget_per_month under [models]")
                if self.monthly
                else ("the backtest's", _WHOLE_BUDGET)
            )
        elif spend.scope_micros + cost_micros > self.per_scope_micros:
            spent, cap = spend.scope_micros, self.per_scope_micros
            whose, setting = "this run's", "budget_per_run under [models]"
        else:
            return None
        return (
            f"the next request could cost {_dollars(cost_micros)}, and {_dollars(spent)} of {whose} "
            f"{_dollars(cap)} is spent. Raise {setting}, or lower max_output_tokens."
        )


def is_out_of_whole_budget(error: str) -> bool:
    """Of a run's stored error, which is all that outlives the process."""
    return f"Raise {_WHOLE_BUDGET}," in error


def _dollars(micros: int) -> str:
    whole, fraction = divmod(micros, 1_000_000)
    return f"${whole:,}.{f'{fraction:06}'.rstrip('0'):0<2}"
