"""Tools on what a portfolio holds: its summary, holdings and accounts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from paperfund.ask.tools.base import AccountName, Arguments, Day, PortfolioTools, account_title
from paperfund.ask.tools.evidence import ANY_TOPIC, PORTFOLIO, Evidence, Subject
from paperfund.ask.tools.symbols import Symbol, called, resolve, subject_for
from paperfund.fund.analysis.metrics import Metric
from paperfund.household.portfolio.amounts import ZERO, fraction, known, or_unknown
from paperfund.household.portfolio.base import Account, Holding
from paperfund.household.portfolio.periods import STALE_AFTER

LISTED = 25

_VALUE = Metric("nav", "value", "amount", "cash plus the value of every holding")
_COUNT = Metric("holding_count", "number of holdings", "count", "open positions, without cash")
_DEBTS = Metric("debts", "debts", "amount", "liabilities recorded in the portfolio")
_COST = Metric("cost_basis", "cost", "amount", "the moving average cost of what is held")
_EACH = Metric("average_cost", "average cost a share", "price", "cost over the number of shares")
_CASH = Metric("cash_held", "cash held", "amount", "the account's latest cash balance")


class DayArguments(Arguments):
    day: Day = None


class SummaryArguments(DayArguments):
    account: AccountName = None


class HoldingArguments(SummaryArguments):
    symbol: Symbol | None = None


class HoldingTools(PortfolioTools):
    def summary(self, asked: SummaryArguments) -> Evidence:
        """The value and cash of the portfolio or an account, now or on a past day; its debts and number of holdings."""
        (account, whose, where), on = self._account(asked.account), f" on {asked.day}" if asked.day else ""
        snapshot, found = self._snapshot(asked.day, where=where)
        part = next((each for each in snapshot.accounts if each.name == account), None)
        value, cash = (part.value, part.cash) if part else (ZERO, None) if account else (snapshot.value, snapshot.cash)
        old = f", at prices of {snapshot.as_of}" * bool(asked.day and asked.day - snapshot.as_of > STALE_AFTER)
        share = found.figure(PORTFOLIO, "weight", part.weight if part else None)
        found.offer("weight", f"{whose} {_is(asked)} {{}} of the portfolio{on}.", share)
        found.say(f"{whose} {_is(asked)} worth {{}}{on}{old}.", found.figure(PORTFOLIO, _VALUE, value), topic="value")
        if cash is None:
            found.offer("cash", "{}", found.words(PORTFOLIO, "no_cash", f"The cash{found.where} is not on record."))
        elif share := found.figure(PORTFOLIO, "cash_weight", fraction(cash, value)):
            sentence = f"{whose}'s cash{on} {_is(asked)} {{}}, or {{}} of it."
            found.say(sentence, found.figure(PORTFOLIO, "cash", cash), share, topic="cash")
        if not account:
            found.figure(PORTFOLIO, _COUNT, len(snapshot.holdings))
            debts = found.figure(PORTFOLIO, _DEBTS, snapshot.liabilities)
            found.offer("total_debt", f"{whose}'s debts{on} are {{}}.", debts)
            found.say("Its debts are {}.", debts if snapshot.liabilities else "")
        return found

    def holdings(self, asked: HoldingArguments) -> Evidence:
        """Quantity, price, value, weight, cost and open gain of the largest holdings, or of one: now or on a past
        day, in all or in one account."""
        account, whose, where = self._account(asked.account)
        snapshot, found = self._snapshot(asked.day, account, where)
        held, on = one_to_a_name(snapshot.holdings), f" on {asked.day}" if asked.day else ""
        found.figure(PORTFOLIO, "cash", snapshot.cash)
        value = found.figure(PORTFOLIO, _VALUE, snapshot.value)
        if asked.symbol:
            names = self.names()
            symbol = resolve(asked.symbol, names, or_any_ticker=True)
            subject = subject_for(symbol, names.get(symbol, symbol))
            if mine := [each for each in held if subject_for(each.symbol, each.name).id == subject.id]:
                _state_in_full(found, mine[0], _is(asked))
            else:
                found.figure(subject, "shares_held", 0)
                said = f"{whose} {'did' if asked.day else 'does'} not hold {called(subject)}{on}."
                found.say("{}", found.words(subject, "not_held", said), topic=ANY_TOPIC)
            return found
        count = found.figure(PORTFOLIO, _COUNT, len(held))
        lead = f"{whose} {'had' if asked.day else 'has'} {{}} holding{'s' * (len(held) != 1)}{on}"
        found.say(
            *((f"{lead}, and {_is(asked)} worth {{}}.", count, value) if value else (f"{lead}.", count)), topic="count"
        )
        _state_list(found, held, _is(asked))
        return found

    def accounts(self, asked: DayArguments) -> Evidence:
        """Each account's value, cash and share of the whole."""
        snapshot, found = self._snapshot(asked.day)
        for number, account in sorted(enumerate(snapshot.accounts, 1), key=lambda pair: -(pair[1].value or 0))[:LISTED]:
            subject = account_subject(number, account)
            value, cash = (
                found.figure(subject, "market_value", account.value),
                found.figure(subject, _CASH, account.cash),
            )
            weight = found.figure(subject, "weight", account.weight)
            found.say(f"The {subject.name} {_is(asked)} worth {{}}{found.where}, or {{}} of the whole.", value, weight)
            found.offer("cash", f"The cash in the {subject.name}{found.where} {_is(asked)} {{}}.", cash)
            if account.value is None:
                found.warnings.append(f"The value of the {subject.name} is unknown.")
        if not found.lines:
            found.say("{}", found.words(PORTFOLIO, "no_accounts", "No account with a known value is on record."))
        return found


def account_subject(number: int, account: Account) -> Subject:
    return Subject(f"account_{number}", account_title(account.name))


def one_to_a_name(holdings: Iterable[Holding]) -> list[Holding]:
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


def _is(asked: DayArguments) -> str:
    return "was" if asked.day else "is"


def _figures(found: Evidence, held: Holding) -> tuple[str, str, str, str, str]:
    """Its shares, value, weight, cost and open gain."""
    subject, day, value = subject_for(held.symbol, held.name), held.priced_on, held.price and held.value
    return (
        found.figure(subject, "shares_held", held.quantity),
        found.figure(subject, "market_value", value, day),
        found.figure(subject, "weight", held.weight, day),
        found.figure(subject, _COST, held.cost_in_base),
        found.figure(subject, "unrealized_pnl", known(or_unknown(value) - or_unknown(held.cost_in_base)), day),
    )


def _state_list(found: Evidence, held: Sequence[Holding], verb: str) -> None:
    cost = sum((or_unknown(each.cost_in_base) for each in held), ZERO)
    gain = sum((or_unknown(each.price and each.value) for each in held), -cost)
    found.offer(
        "cost", f"The cost basis of all holdings{found.where} {verb} {{}}.", found.figure(PORTFOLIO, _COST, known(cost))
    )
    total = found.figure(PORTFOLIO, "unrealized_pnl", known(gain))
    found.offer("unrealised", f"The unrealised result of all holdings{found.where} {verb} {{}}.", total)
    for place, each in enumerate(held):
        if place >= LISTED and each is not held[-1]:
            continue
        name, (shares, value, weight, basis, open_gain) = (
            called(subject_for(each.symbol, each.name)),
            _figures(found, each),
        )
        size = [
            ("{} shares", shares),
            ("worth {}", value),
            ("at a cost of {}", "" if value else basis),
            ("a weight of {}", weight),
        ]
        text, references = (
            ", ".join(words for words, figure in size if figure),
            [figure for _, figure in size if figure],
        )
        if place < LISTED:
            found.say(f"{name}: {text}.", *references)
            found.offer("unrealised", f"{name}: {{}}.", open_gain)
        for topic in ["largest"] * (not place) + ["smallest"] * (each is held[-1]):
            found.offer(topic, f"The {topic} holding{found.where} {verb} {name}: {text}.", *references)
    if len(held) > LISTED:
        found.warnings.append(f"Only the largest {LISTED} of {len(held)} holdings are listed.")


def _state_in_full(found: Evidence, held: Holding, verb: str) -> None:
    subject, (shares, value, weight, cost, gain) = subject_for(held.symbol, held.name), _figures(found, held)
    lead = f"The {called(subject)} holding{found.where}"
    found.figure(subject, "close", held.price if held.currency == found.currency else None, held.priced_on)
    found.say(f"{lead} {verb} {{}} shares, worth {{}}.", shares, value)
    if not found.lines:
        found.say(f"{lead} {verb} {{}} shares.", shares)
    found.offer("weight", f"{lead} {'had' if verb == 'was' else 'has'} a weight of {{}}.", weight)
    found.offer("unrealised", f"{lead} has an unrealised result of {{}}.", gain)
    each = found.figure(subject, _EACH, fraction(held.cost_in_base, held.quantity))
    found.offer("cost", f"{lead} has a cost basis of {{}}, or {{}} a share.", cost, each)
    found.say(f"Its weight {verb} {{}}.", weight)
    found.say(f"Its cost basis {verb} {{}}, and its unrealised result {{}}.", cost, gain)
    found.say(f"Its cost basis {verb} {{}}.", "" if gain else cost)
