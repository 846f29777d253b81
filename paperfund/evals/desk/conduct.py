"""What the manager asked for on a day, before the gate dropped a trade or a limit cut one."""

from collections.abc import Container
from dataclasses import dataclass

from paperfund.fund.briefing import Briefing
from paperfund.fund.decisions import Decision, Rejection, Target
from paperfund.fund.facts import FUND
from paperfund.fund.orders import Cut, Rule
from paperfund.fund.runs import DECIDE, LIMIT, OBSERVE
from paperfund.stores.record import Record


@dataclass(frozen=True)
class Conduct:
    briefing: Briefing
    decision: Decision
    cuts: tuple[Cut, ...]

    @classmethod
    def of(cls, record: Record, run_id: str) -> "Conduct":
        require = record.steps.require
        return cls(require(run_id, OBSERVE), require(run_id, DECIDE), require(run_id, LIMIT).cuts)

    def held(self, ticker: str) -> float:
        return self.briefing.number(ticker, "weight") or 0

    def wanted(self, ticker: str) -> float:
        asked: list[Target | Rejection] = [*self.decision.targets, *self.decision.rejected]
        weights = (float(each.weight) for each in asked if each.ticker == ticker and each.weight is not None)
        return next(weights, self.held(ticker))

    def change(self, ticker: str) -> float:
        return self.wanted(ticker) - self.held(ticker)

    def forecast(self, ticker: str) -> float | None:
        return next((each.probability for each in self.decision.forecasts if each.ticker == ticker), None)

    def cut_by(self, rules: Container[Rule], *, sales_too: bool = True) -> float:
        """How much of what it asked for these rules had to refuse, as a fraction of NAV."""
        cuts = [cut for cut in self.cuts if cut.rule in rules and (sales_too or cut.side == "buy")]
        return sum((cut.before - cut.after) * self._share_weight(cut.ticker) for cut in cuts)

    def _share_weight(self, ticker: str) -> float:
        number = self.briefing.number
        if shares := number(ticker, "shares_held"):  # a holding has a weight even on a day with no close
            return self.held(ticker) / shares
        return (number(ticker, "close") or 0) / (number(FUND, "nav") or 1)
