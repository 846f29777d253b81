"""Tools on how a portfolio stands: its summary, holdings, accounts and concentration."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal

from paperfund.ask.tools.base import Arguments, PortfolioTools
from paperfund.ask.tools.evidence import PORTFOLIO, Evidence, Subject, tidy_name
from paperfund.ask.tools.symbols import Symbol, called, resolve, subject_for
from paperfund.fund.analysis.metrics import Metric
from paperfund.fund.market_data import UNCLASSIFIED
from paperfund.household.portfolio.amounts import known, or_unknown
from paperfund.household.portfolio.base import Account, Holding, Snapshot

_LISTED = 25
# Rules of thumb of our own. Nobody's circumstances are in them.
_GUIDES = {"holding": 0.20, "sector": 0.40, "foreign currency": 0.50, "account": 0.90}
_FEE_GUIDE = 0.01

_VALUE = Metric("nav", "value", "amount", "cash plus the value of every holding")
_COUNT = Metric("holding_count", "number of holdings", "count", "open positions, without cash")
_DEBTS = Metric("debts", "debts", "amount", "liabilities recorded in the portfolio")
_COST = Metric("cost_basis", "cost", "amount", "the moving average cost of what is held")
_CASH = Metric("cash_held", "cash held", "amount", "the account's latest cash balance")
_TOP = Metric("top_five_share", "top five share", "percent", "the weights of the five largest holdings")
_FEES = Metric("fee_ratio", "fee ratio", "percent", "all fees / all purchases and sales")


class HoldingArguments(Arguments):
    symbol: Symbol | None = None


class HoldingTools(PortfolioTools):
    def summary(self, asked: Arguments) -> Evidence:
        """The portfolio's value, cash, debts and number of holdings."""
        snapshot, found = self._now()
        found.say("The portfolio is worth {}.", found.figure(PORTFOLIO, _VALUE, snapshot.value))
        found.say("Its cash is {}.", found.figure(PORTFOLIO, "cash", snapshot.cash))
        found.say("The number of holdings is {}.", found.figure(PORTFOLIO, _COUNT, len(snapshot.holdings)))
        found.say("Its debts are {}.", found.figure(PORTFOLIO, _DEBTS, snapshot.liabilities or None))
        return found

    def holdings(self, asked: HoldingArguments) -> Evidence:
        """Quantity, value, weight, cost and open gain of the largest holdings, or of one."""
        snapshot, found = self._now()
        held = _one_to_a_name(snapshot.holdings)
        if asked.symbol:
            names = self.names()
            symbol = resolve(asked.symbol, names, or_any_ticker=True)
            subject = subject_for(symbol, names.get(symbol, symbol))
            if not (held := [each for each in held if subject_for(each.symbol, each.name).id == subject.id]):
                found.figure(subject, "shares_held", 0)
                found.say(f"The portfolio does not hold {called(subject)}.")
                return found
        for holding in held[:_LISTED]:
            _state_holding(found, holding, in_full=len(held) == 1)
        found.figure(PORTFOLIO, _VALUE, snapshot.value)
        found.figure(PORTFOLIO, "cash", snapshot.cash)
        if len(held) > _LISTED:
            found.warnings.append(f"Only the largest {_LISTED} of {len(held)} holdings are listed.")
        if not held:
            found.say("{}", found.words(PORTFOLIO, "no_holdings", "There are no holdings."))
        return found

    def accounts(self, asked: Arguments) -> Evidence:
        """Each account's value, cash and share of the whole."""
        snapshot, found = self._now()
        for number, account in enumerate(snapshot.accounts[:_LISTED], start=1):
            subject = _account(number, account)
            found.say(f"The {subject.name} is worth {{}}.", found.figure(subject, "market_value", account.value))
            found.say(f"The cash held in the {subject.name} is {{}}.", found.figure(subject, _CASH, account.cash))
            found.figure(subject, "weight", account.weight)
            if account.value is None:
                found.warnings.append(f"The value of the {subject.name} is unknown.")
        if not found.lines:
            found.say("{}", found.words(PORTFOLIO, "no_accounts", "No account with a known value is on record."))
        return found

    def risk(self, asked: Arguments) -> Evidence:
        """Concentration by holding, sector, currency and account, and fees, each beside a rule of thumb."""
        snapshot, found = self._now()
        weighed = [(held, held.weight) for held in _one_to_a_name(snapshot.holdings) if held.weight is not None]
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
        fees = [each.fee_in_base for each in activities]
        traded = [each.amount_in_base for each in activities if each.kind in ("buy", "sell")]
        if None in fees or None in traded or not any(traded):
            return None
        return sum(filter(None, fees), Decimal(0)) / sum(filter(None, traded))


def _one_to_a_name(holdings: Iterable[Holding]) -> list[Holding]:
    """Ghostfolio gives a free-text asset a new symbol at each purchase, and one fact would replace the other."""
    merged: dict[str, Holding] = {}
    for held in holdings:
        key = subject_for(held.symbol, held.name).id
        first = merged.get(key)
        merged[key] = held
        if first:
            merged[key] = replace(
                first,
                quantity=known(or_unknown(first.quantity) + or_unknown(held.quantity)),
                cost_in_base=known(or_unknown(first.cost_in_base) + or_unknown(held.cost_in_base)),
                value=known(or_unknown(first.value) + or_unknown(held.value)),
                weight=None if first.weight is None or held.weight is None else first.weight + held.weight,
            )
    return sorted(merged.values(), key=lambda held: -abs(held.weight or 0))


def _state_holding(found: Evidence, held: Holding, in_full: bool) -> None:
    subject, day = subject_for(held.symbol, held.name), held.priced_on
    name, weight = called(subject), found.figure(subject, "weight", held.weight, day)
    shares, cost = found.figure(subject, "shares_held", held.quantity), found.figure(subject, _COST, held.cost_in_base)
    value = found.figure(subject, "market_value", held.value, day) if held.price is not None else ""
    if value and weight:
        found.say(f"{name} is worth {{}}, with a weight of {{}}.", value, weight)
    elif cost:
        found.say(f"{name} has a cost basis of {{}}.", cost)
    else:
        found.say(f"{name} has a weight of {{}}.", weight)
    if in_full or not (cost or weight):
        found.say(f"The share count of {name} is {{}}.", shares)
    if value and held.value is not None and held.cost_in_base is not None:
        gain = found.figure(subject, "unrealized_pnl", held.value - held.cost_in_base, day)
        if in_full:
            found.say(f"{name} has a cost basis of {{}}, and its unrealised result is {{}}.", cost, gain)


def _holdings(found: Evidence, weighed: list[tuple[Holding, float]]) -> float:
    ranked = sorted(weighed, key=lambda pair: -pair[1])
    for place, (held, weight) in enumerate(ranked[:_LISTED]):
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
        if place < 2:
            found.say(f"The {name} sector has a weight of {{}}.", reference)
    return max(totals.values(), default=0)


def _currencies(found: Evidence, weighed: list[tuple[Holding, float]]) -> float:
    totals = _totals((held.currency, weight) for held, weight in weighed if held.currency != found.currency)
    for currency, weight in totals.items():
        metric = Metric(f"share_of_{currency.lower()}", f"{currency} share", "percent", f"holdings in {currency}")
        found.say(f"The portfolio's {currency} share is {{}}.", found.figure(PORTFOLIO, metric, weight))
    return max(totals.values(), default=0)


def _accounts(found: Evidence, snapshot: Snapshot) -> float:
    """With a single account there is nothing to compare."""
    weighed = [(a.weight, _account(n, a)) for n, a in enumerate(snapshot.accounts, start=1) if a.weight is not None]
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


def _account(number: int, account: Account) -> Subject:
    name = re.sub("^(?i:the|my) ", "", re.sub("^No account$", "unassigned", tidy_name(account.name))) or "unnamed"
    return Subject(f"account_{number}", name if name.lower().endswith("account") else f"{name} account")
