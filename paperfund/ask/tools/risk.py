"""The tool on how concentrated a portfolio is."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal

from paperfund.ask.tools.base import Arguments, PortfolioTools
from paperfund.ask.tools.evidence import PORTFOLIO, Evidence, Subject, tidy_name
from paperfund.ask.tools.holdings import LISTED, account_subject, one_to_a_name
from paperfund.ask.tools.symbols import called, sector_key, subject_for
from paperfund.fund.analysis.metrics import Metric
from paperfund.fund.market_data import UNCLASSIFIED
from paperfund.household.portfolio.base import Holding, Snapshot

# Rules of thumb of our own. Nobody's circumstances are in them.
_GUIDES = {"holding": 0.20, "sector": 0.40, "foreign currency": 0.50, "account": 0.90}


_FEE_GUIDE = 0.01


_TOP = Metric("top_five_share", "top five share", "percent", "the weights of the five largest holdings")


_FEES = Metric("fee_ratio", "fee ratio", "percent", "all fees / all purchases and sales")


class RiskTools(PortfolioTools):
    def risk(self, asked: Arguments) -> Evidence:
        """Concentration by holding, sector, currency and account, and fees, each beside a rule of thumb."""
        snapshot, found = self._snapshot()
        weighed = [(held, held.weight) for held in one_to_a_name(snapshot.holdings) if held.weight is not None]
        largest = {"holding": _holdings(found, weighed), "sector": _sectors(found, weighed)}
        largest["foreign currency"] = _currencies(found, weighed)
        largest["account"] = _accounts(found, snapshot)
        over = [f"one {kind} is over {_GUIDES[kind]:.0%}" for kind, weight in largest.items() if weight > _GUIDES[kind]]
        if (fees := self._fee_ratio()) is not None:
            found.say("The fee ratio is {}.", found.figure(PORTFOLIO, _FEES, fees))
            over += [f"fees are over {_FEE_GUIDE:.0%} of what was traded"] * (fees > _FEE_GUIDE)
        verdict = (
            f"By rule of thumb, {', and '.join(over)}." if over else "No rule of thumb on concentration is broken."
        )
        found.lines.insert(0, found.words(PORTFOLIO, "risk_verdict", verdict if weighed else "No weights are known."))
        if any(held.sector == UNCLASSIFIED for held, _ in weighed):
            found.warnings.append("Holdings with no known sector are left out of the sector weights.")
        return found

    def _fee_ratio(self) -> Decimal | None:
        activities = self.portfolio.activities()
        fees = [each.fee_in_base for each in activities if each.kind != "dividend"]
        traded = [each.amount_in_base for each in activities if each.kind in ("buy", "sell")]
        if None in fees or None in traded or not any(traded):
            return None
        return sum(filter(None, fees), Decimal(0)) / sum(filter(None, traded))


def _holdings(found: Evidence, weighed: list[tuple[Holding, float]]) -> float:
    ranked = sorted(weighed, key=lambda pair: -pair[1])
    for place, (held, weight) in enumerate(ranked[:LISTED]):
        subject = subject_for(held.symbol, held.name)
        reference = found.figure(subject, "weight", weight)
        if not place:
            leads = len(ranked) > 1 and weight > ranked[1][1]
            found.say(f"{called(subject)} has {'the largest weight, at' if leads else 'a weight of'} {{}}.", reference)
    if len(ranked) > 5:
        found.say("The top five share is {}.", found.figure(PORTFOLIO, _TOP, sum(weight for _, weight in ranked[:5])))
    return ranked[0][1] if ranked else 0


def _sectors(found: Evidence, weighed: list[tuple[Holding, float]]) -> float:
    totals = _totals((held.sector, weight) for held, weight in weighed if held.sector != UNCLASSIFIED)
    for place, (sector, weight) in enumerate(totals.items()):
        name = tidy_name(sector).title()
        reference = found.figure(Subject(name, name), "weight", weight)
        for topic in ("sectors", f"sector:{sector_key(sector)}"):
            found.offer(topic, f"The {name} sector has a weight of {{}}.", reference)
        if not place:
            found.say(f"The {name} sector has a weight of {{}}.", reference)
    return max(totals.values(), default=0)


def _currencies(found: Evidence, weighed: list[tuple[Holding, float]]) -> float:
    totals = _totals((held.currency, weight) for held, weight in weighed if held.currency != found.currency)
    for currency, weight in totals.items():
        metric = Metric(f"share_of_{currency.lower()}", f"{currency} share", "percent", f"holdings in {currency}")
        found.say(
            f"The portfolio's {currency} share is {{}}.", found.figure(PORTFOLIO, metric, weight), topic="currencies"
        )
    return max(totals.values(), default=0)


def _accounts(found: Evidence, snapshot: Snapshot) -> float:
    """With a single account there is nothing to compare."""
    weighed = [
        (a.weight, account_subject(n, a)) for n, a in enumerate(snapshot.accounts, start=1) if a.weight is not None
    ]
    if len(weighed) < 2:
        return 0
    weight, subject = max(weighed, key=lambda pair: pair[0])
    found.say(f"The {subject.name} has a weight of {{}}.", found.figure(subject, "weight", weight))
    return weight


def _totals(weights: Iterable[tuple[str, float]]) -> Mapping[str, float]:
    """Largest first."""
    totals = defaultdict[str, float](float)
    for name, weight in weights:
        totals[name] += weight
    return dict(sorted(totals.items(), key=lambda pair: -pair[1]))
