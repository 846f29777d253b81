"""Tools on what happened in a portfolio over a period: performance, activities and dividends."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from paperfund.ask.tools.base import Arguments, PortfolioTools, price_in_full
from paperfund.ask.tools.evidence import PORTFOLIO, Evidence, PendingWrite, Subject
from paperfund.ask.tools.periods import Period, over, period_words
from paperfund.ask.tools.symbols import Symbol, called, resolve, subject_for
from paperfund.fund.analysis.metrics import Metric
from paperfund.fund.money import show_money
from paperfund.household.portfolio.base import Activity, ActivityKind
from paperfund.household.portfolio.ghostfolio.portfolio import Ghostfolio
from paperfund.household.portfolio.new_activity import NewActivity
from paperfund.household.portfolio.periods import span

_LISTED = 10
_TRADED = {"buy": "bought_shares", "sell": "sold_shares"}
_TOTALS: dict[ActivityKind, str] = {
    "buy": "total_purchases",
    "sell": "total_sales",
    "dividend": "dividends",
    "interest": "interest",
    "liability": "new_debts",
    "fee": "fees",
}


class PeriodArguments(Arguments):
    period: Period = "max"


class PeriodAndSymbolArguments(PeriodArguments):
    symbol: Symbol | None = None


class ActivityArguments(PeriodAndSymbolArguments):
    category: ActivityKind | None = None


class ActivityTools(PortfolioTools):
    def performance(self, asked: PeriodArguments) -> Evidence:
        """The whole portfolio's gain and return over a period, with and without dividends, and the method."""
        period, result = asked.period, self.portfolio.performance(asked.period)
        found = Evidence(self.portfolio.source, result.last, self.portfolio.currency, is_current=not period.isdigit())
        found.warnings += result.warnings
        when, method = period_words(period), result.method
        for prefix, gain, rate in (
            ("", result.gain, result.rate),
            ("total ", result.gain_with_dividends, result.rate_with_dividends),
        ):
            counted = "with dividends" if prefix else "without dividends"
            name = prefix.replace(" ", "_")
            rates = over(period, f"{name}period_return", "change", f"{method}, {counted}")
            gains = over(period, f"{name}period_result", "amount", f"after fees, {counted}")
            found.say(f"The portfolio's return {counted} {when} is {{}}.", found.figure(PORTFOLIO, rates, rate))
            found.say(f"The portfolio's result {counted} {when} is {{}}.", found.figure(PORTFOLIO, gains, gain))
        how = f"The method is {method}, from {result.first} to {result.last}."
        found.say("{}", found.words(PORTFOLIO, f"method_{period}", how))
        return found

    def activities(self, asked: ActivityArguments) -> Evidence:
        """Totals by category (buy, sell, dividend, fee, interest, liability), and the latest entries."""
        found, subject, chosen = self._select(asked)
        for kind in [asked.category] if asked.category else _TOTALS:
            if asked.category or any(each.kind == kind or (kind == "fee" and each.fee) for each in chosen):
                _state_total(found, subject, kind, chosen, asked.period)
        listed = [each for each in chosen if asked.category in (None, each.kind, "fee" if each.fee else None)]
        count = over(asked.period, f"number_of_{asked.category or 'activity'}_entries", "count", "entries on record")
        if (reference := found.figure(subject, count, len(listed))) and listed:
            found.say(
                f"Number of {asked.category or 'activity'} entries{_of(subject)} {period_words(asked.period)}: {{}}.",
                reference,
            )
        for number, each in list(enumerate(listed, start=1))[-_LISTED:]:
            key = f"{asked.category or 'activity'}_{asked.period}_{number}"
            found.say("{}", found.words(subject, key, _entry(each, found.currency), each.day))
            if each.comment:
                found.quote(subject, f"{key}_comment", each.comment, each.day)
        for latest in {(each.symbol, each.kind): each for each in listed[-_LISTED:] if each.kind in _TRADED}.values():
            _state_trade(found, latest)
        return found

    def dividends(self, asked: PeriodAndSymbolArguments) -> Evidence:
        """Dividends received, before fees: in all and by payer."""
        found, subject, chosen = self._select(asked)
        _state_total(found, subject, "dividend", chosen, asked.period)
        if not any(each.kind == "dividend" for each in self.portfolio.activities()):
            found.warnings.append("No dividend at all is on record: none was entered, or the prices include them.")
        payers = defaultdict[Subject, list[Activity]](list)
        for each in (each for each in chosen if each.kind == "dividend" and not asked.symbol):
            payers[subject_for(each.symbol, each.name)].append(each)
        for payer in sorted(payers, key=lambda p: -(_sum(e.amount_in_base for e in payers[p]) or 0))[:_LISTED]:
            _state_total(found, payer, "dividend", payers[payer], asked.period)
        return found

    def _select(self, asked: PeriodAndSymbolArguments) -> tuple[Evidence, Subject, list[Activity]]:
        eve, last = span(asked.period, self.today())
        chosen, subject = [each for each in self.portfolio.activities() if eve < each.day <= last], PORTFOLIO
        if asked.symbol:
            names = self.names()
            symbol = resolve(asked.symbol, names)
            subject = subject_for(symbol, names[symbol])
            alike = {other for other, name in names.items() if subject_for(other, name).id == subject.id}
            chosen = [each for each in chosen if each.symbol in alike]
        return Evidence(self.portfolio.source, last, self.portfolio.currency), subject, chosen


def _state_total(
    found: Evidence, subject: Subject, kind: ActivityKind, chosen: Sequence[Activity], period: str
) -> None:
    name = _TOTALS[kind]
    label = name.replace("_", " ")
    total = _sum(e.fee_in_base if kind == "fee" else e.amount_in_base for e in chosen if kind in (e.kind, "fee"))
    if total is None:
        found.warnings.append(f"The {label}{_of(subject)} cannot be added up: an amount or a rate is unknown.")
    metric = over(period, name, "amount", "each at its own day's exchange rate")
    found.say(f"{label.capitalize()}{_of(subject)} {period_words(period)}: {{}}.", found.figure(subject, metric, total))


def _state_trade(found: Evidence, trade: Activity) -> None:
    subject = subject_for(trade.symbol, trade.name)
    found.figure(subject, _TRADED[trade.kind], trade.quantity, trade.day)
    if trade.currency == found.currency:
        price = Metric(f"{trade.kind}_price", f"last {trade.kind} price", "price", "of the latest such trade listed")
        found.figure(subject, price, trade.unit_price, trade.day)


def _of(subject: Subject) -> str:
    return "" if subject == PORTFOLIO else f" of {called(subject)}"


def _sum(amounts: Iterable[Decimal | None]) -> Decimal | None:
    listed = list(amounts)
    return None if None in listed else sum(filter(None, listed), Decimal(0))


def _entry(each: Activity, currency: str) -> str:
    name = called(subject_for(each.symbol, each.name))
    if each.quantity is None or each.unit_price is None or each.fee is None:
        known = show_money(each.amount_in_base, currency) if each.amount_in_base else "an unknown amount"
        return f"{each.day}: {each.kind} of {known}, {name}."
    fee = f", with a fee of {show_money(each.fee, each.currency)}" if each.fee and each.kind != "fee" else ""
    if each.kind in ("buy", "sell"):
        price = price_in_full(each.unit_price, each.currency)
        return f"{each.day}: {each.kind} {each.quantity.normalize():,f} {name} at {price}{fee}."
    amount = each.fee if each.kind == "fee" else each.quantity * each.unit_price
    return f"{each.day}: {each.kind} of {show_money(amount, each.currency)}, {name}{fee}."


@dataclass(frozen=True)
class WriteTools:
    ghostfolio: Ghostfolio

    def record_activity(self, asked: NewActivity) -> Evidence:
        """Proposes to note in Ghostfolio a trade or payment that the user has already made. It places no order."""
        found = Evidence("the proposed entry", asked.day, self.ghostfolio.currency)
        found.change = PendingWrite(
            "record_activity", asked.model_dump_json(), f"Record in Ghostfolio: {asked.describe()}"
        )
        found.say("{}", found.words(PORTFOLIO, "waiting", "Nothing is recorded until you confirm the entry."))
        return found

    def carry_out(self, entry: str) -> str:
        activity = NewActivity.model_validate_json(entry)
        self.ghostfolio.record(activity)
        return f"Recorded in Ghostfolio: {activity.describe()}"
