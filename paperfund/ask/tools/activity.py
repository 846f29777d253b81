"""Tools on a portfolio's trades, dividends, fees and interest over a period."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Literal

from paperfund.ask.tools.base import PortfolioTools, price_in_full
from paperfund.ask.tools.evidence import PORTFOLIO, Evidence, Subject
from paperfund.ask.tools.periods import over, period_words
from paperfund.ask.tools.returns import PeriodArguments
from paperfund.ask.tools.symbols import Symbol, called, resolve, subject_for
from paperfund.fund.analysis.metrics import Metric
from paperfund.fund.money import show_money
from paperfund.household.portfolio.amounts import ZERO, known, or_unknown
from paperfund.household.portfolio.base import NO_ACCOUNT, Activity, ActivityKind
from paperfund.household.portfolio.periods import span

_LISTED = 20
_TRADED = {"buy": "bought_shares", "sell": "sold_shares"}
_TOTALS: dict[str, str] = {
    "buy": "total_purchases",
    "sell": "total_sales",
    "dividend": "dividends",
    "interest": "interest",
    "liability": "new_debts",
    "fee": "fees",
}


class PeriodAndSymbolArguments(PeriodArguments):
    symbol: Symbol | None = None


class ActivityArguments(PeriodAndSymbolArguments):
    category: ActivityKind | Literal["trade"] | None = None


class ActivityTools(PortfolioTools):
    def activities(self, asked: ActivityArguments) -> Evidence:
        """Totals by category, and the first and latest entries with their dates. A trade is a buy or a sell."""
        found, subject, chosen = self._select(asked)
        kinds = ["buy", "sell"] if asked.category == "trade" else [asked.category] if asked.category else list(_TOTALS)
        listed = [each for each in chosen if not asked.category or any(_is_of(kind, each) for kind in kinds)]
        for kind in kinds:
            if asked.category or any(_is_of(kind, each) for each in chosen):
                _state_total(found, subject, kind, chosen, asked.period, "total")
        what, when = asked.category or "activity", f"{_of(subject)}{found.where} {period_words(asked.period)}"
        count = found.figure(
            subject, over(asked.period, f"number_of_{what}_entries", "count", "on record"), len(listed)
        )
        found.offer("count", f"The number of {what} entries{when} is {{}}.", count)
        if not listed:
            none = found.words(subject, f"no_{what}_{asked.period}", f"No {what} entry{when} is on record.")
            found.by_topic |= {topic: [none] for topic in ("entries", "first", "last")}
            found.lines = found.lines or [none]
        for number, each in enumerate(listed, start=1):
            if number == 1 or number > len(listed) - _LISTED:
                _state_entry(found, subject, f"{what}_{asked.period}_{number}", each, number, len(listed))
        found.by_topic["recent"] = found.by_topic["entries"][::-1]
        if len(listed) > _LISTED:
            found.by_topic["entries"].insert(0, f"Of {count} entries, these are the latest:")
        for latest in {(each.symbol, each.kind): each for each in listed[-_LISTED:] if each.kind in _TRADED}.values():
            _state_trade(found, latest)
        return found

    def dividends(self, asked: PeriodAndSymbolArguments) -> Evidence:
        """Dividends received, after any tax withheld: in all, and by payer with the largest first."""
        found, subject, chosen = self._select(asked)
        paid, when = [each for each in chosen if each.kind == "dividend"], period_words(asked.period)
        _state_total(found, subject, "dividend", paid, asked.period, "total")
        withheld = known(sum((or_unknown(each.fee_in_base) for each in paid), ZERO))
        tax = found.figure(subject, over(asked.period, "tax_withheld", "amount", "taken off dividends"), withheld)
        found.offer("withheld", f"Tax withheld from dividends{_of(subject)}{found.where} {when}: {{}}.", tax)
        found.say("That is after {} was withheld.", tax if withheld else "", topic="total")
        if not any(each.kind == "dividend" for each in self.portfolio.activities()):
            found.warnings.append("No dividend at all is on record: none was entered, or the prices include them.")
        payers = defaultdict[Subject, list[Activity]](list)
        for each in paid if not asked.symbol else ():
            payers[subject_for(each.symbol, each.name)].append(each)
        for place, payer in enumerate(sorted(payers, key=lambda p: -(_total("dividend", payers[p]) or 0))[:_LISTED]):
            _state_total(found, payer, "dividend", payers[payer], asked.period, "payers")
            if not place:
                found.by_topic["first"] = [f"{called(payer)} paid the most. {found.lines[-1]}"]
        return found

    def _select(self, asked: PeriodAndSymbolArguments) -> tuple[Evidence, Subject, list[Activity]]:
        (start, last), (account, _, where) = span(asked.period, self.today()), self._account(asked.account)
        chosen = [each for each in self.portfolio.activities() if start < each.day <= last]
        chosen, subject = [each for each in chosen if account in ("", each.account or NO_ACCOUNT)], PORTFOLIO
        if asked.symbol:
            names = self.names()
            symbol = resolve(asked.symbol, names)
            subject = subject_for(symbol, names[symbol])
            alike = {other for other, name in names.items() if subject_for(other, name).id == subject.id}
            chosen = [each for each in chosen if each.symbol in alike]
        found = Evidence(self.portfolio.source, last, self.portfolio.currency, where=where)
        found.warnings += self.portfolio.unread()
        return found, subject, chosen


def _is_of(kind: str, each: Activity) -> bool:
    """A trade's commission is a fee, but the tax on a dividend is not."""
    return each.kind == kind or (kind == "fee" and each.fee != 0 and each.kind != "dividend")


def _total(kind: str, chosen: Iterable[Activity]) -> Decimal | None:
    total = ZERO
    for each in (each for each in chosen if _is_of(kind, each)):
        total += or_unknown(each.fee_in_base if kind == "fee" else each.amount_in_base)
        total -= or_unknown(each.fee_in_base) if kind == "dividend" else 0
    return known(total)


def _state_total(
    found: Evidence, subject: Subject, kind: str, chosen: Sequence[Activity], period: str, topic: str
) -> None:
    name, total = _TOTALS[kind], _total(kind, chosen)
    label = name.replace("_", " ") + _of(subject)
    if total is None:
        found.warnings.append(f"The {label} cannot be added up: an amount or a rate is unknown.")
    reference = found.figure(subject, over(period, name, "amount", "each at its own day's exchange rate"), total)
    found.say(f"{label[0].upper()}{label[1:]}{found.where} {period_words(period)}: {{}}.", reference, topic=topic)


def _state_entry(found: Evidence, subject: Subject, key: str, each: Activity, number: int, count: int) -> None:
    entry = found.words(subject, key, _entry(each, found.currency), each.day)
    if number > count - _LISTED:
        found.say("{}", entry, topic="entries")
    for topic in ["first"] * (number == 1) + ["last"] * (number == count):
        found.offer(topic, "{}", entry)
    if each.comment:
        found.quote(subject, f"{key}_comment", each.comment, each.day)


def _entry(each: Activity, currency: str) -> str:
    name, kind = called(subject_for(each.symbol, each.name)), each.kind.replace("_", "-")
    if each.kind in ("transfer", "split", "spin_off"):
        return f"{each.day}: {kind} of {(each.quantity or ZERO).normalize():+,f} {name}."
    if each.amount is None or each.fee is None:
        amount = show_money(each.amount_in_base, currency) if each.amount_in_base else "an unknown amount"
        return f"{each.day}: {kind} of {amount}, {name}."
    fee, total = show_money(each.fee, each.currency), show_money(each.amount, each.currency)
    if each.kind == "fee":
        return f"{each.day}: fee of {fee}, {name}."
    more = (f", with {fee} withheld" if each.kind == "dividend" else f", with a fee of {fee}") * bool(each.fee)
    if each.kind in _TRADED and each.quantity is not None and each.unit_price is not None:
        price = price_in_full(each.unit_price, each.currency)
        return f"{each.day}: {kind} {each.quantity.normalize():,f} {name} at {price}, for {total}{more}."
    return f"{each.day}: {kind} of {total}, {name}{more}."


def _state_trade(found: Evidence, trade: Activity) -> None:
    subject = subject_for(trade.symbol, trade.name)
    found.figure(subject, _TRADED[trade.kind], trade.quantity, trade.day)
    if trade.currency == found.currency:
        price = Metric(f"{trade.kind}_price", f"last {trade.kind} price", "price", "of the latest such trade listed")
        found.figure(subject, price, trade.unit_price, trade.day)


def _of(subject: Subject) -> str:
    return "" if subject == PORTFOLIO else f" of {called(subject)}"
