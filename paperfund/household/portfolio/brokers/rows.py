"""What one row of a broker's table means."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from paperfund.fund.currencies import currency_code, meaning
from paperfund.fund.validation import BadValue
from paperfund.household.portfolio.amounts import ZERO
from paperfund.household.portfolio.brokers.layouts import Action, Field, Layout
from paperfund.household.portfolio.entries import Entry
from paperfund.household.portfolio.prices import SYMBOL
from paperfund.tabular import values
from paperfund.tabular.headings import key

_SHARES = re.compile(r"(?i)|stk|fund|stocks?|equity|etfs?\b.*|.*funds?|cash\b.*")
_TICKER_AND_ISIN = re.compile(r"([\w. ]+?) ?\(([A-Z]{2}\w{10}|\d+)\) ")  # how Interactive Brokers describes a payment
_SHARE_CLASS = re.compile(r"([A-Z]+)[ ./]([ABC])")
_JOINED_CLASS = re.compile(r"(BRK|BF)([AB])")  # as Fidelity writes them
_ISIN = re.compile(r"[A-Z]{2}\w{9}\d")
_LONGEST_TEXT = 200
# Quantity times price may differ from the amount by rounding, but not by a contract's multiplier or a bond's 100.
_TOLERANCE = Decimal("0.05")


class _NotUnderstood(Exception):
    pass


@dataclass(frozen=True)
class BrokerRow:
    layout: Layout
    line: int
    section: str
    cells: Mapping[str, str]  # by heading, with dates and numbers in their plain form
    units: Mapping[str, str]  # the currency marked in a cell or its heading
    is_too_long: bool

    def entry(self, account: str, day: date | None, currency: str) -> Entry | None:
        """The arguments stand in for what the row does not say. None for a row that changes nothing."""
        symbol, isin = self._security()
        account = " ".join(dict.fromkeys(" ".join(self._all("account")).split()))[:100] or account
        entry = Entry(day, "unread", account, currency, symbol, isin=isin, broker=self.layout.broker)
        entry = replace(entry, name=self._text("name"), comment=self._text("comment"), line=f"line {self.line}")
        written = " ".join(filter(None, [self.section, *self._all("action")]))
        if (action := self.layout.action_of(written)) == "nothing":
            return None
        entry = replace(entry, id=self._text("id"), is_summary=bool(re.search(self.layout.summaries, written, re.I)))
        try:
            if self.is_too_long:
                raise _NotUnderstood("it has more cells than the header")
            if action == "balance_in_base":
                return replace(entry, kind="balance", amount=self._number("value"), is_summary=True)
            entry = replace(entry, currency=self._currency("currency", "cash_currency") or currency)
            if action not in ("position", "balance") or self._text("date"):
                entry = replace(entry, day=self._day())
            if action is None:
                raise _NotUnderstood(f"{values.text(written)[:60]!r} is not a known action")
            return self._read(entry, action)
        except _NotUnderstood as problem:
            return replace(entry, comment=str(problem))

    def _read(self, entry: Entry, action: Action) -> Entry | None:
        quantity, is_cash = self._number("quantity"), re.fullmatch(self.layout.cash_symbols, self._text("symbol"), re.I)
        if action == "exchange" or (is_cash and action in ("buy", "sell")):
            return None  # no layout that keeps cash has exchanges
        if action == "balance" or (is_cash and action == "position"):
            amount = self._number("value")
            return replace(entry, kind="balance", symbol="", amount=quantity if amount is None else amount)
        if action == "unsupported" or not _SHARES.fullmatch(self._text("asset_class")):
            raise _NotUnderstood("only shares and funds are supported")
        if action == "transfer" and (is_cash or not quantity) and self._number("net"):
            action = "cash"
        if action in ("dividend", "withheld", "interest", "fee", "deposit", "withdrawal", "cash"):
            return self._payment(entry, action)
        return self._shares(entry, action, quantity)

    def _shares(self, entry: Entry, action: Action, quantity: Decimal | None) -> Entry:
        if not (SYMBOL.fullmatch(entry.symbol) or (entry.isin and not entry.symbol)):
            raise _NotUnderstood("its symbol is no ticker" if entry.symbol else "it names no security")
        if quantity is None:
            raise _NotUnderstood("it has no quantity")
        if action in ("buy", "sell"):
            return self._trade(entry, action, quantity)
        if action == "position":
            cost, each = self._number("cost"), self._number("unit_cost")
            cost = quantity * each if cost is None and each is not None else cost
            return replace(entry, kind="position", quantity=quantity, price=self._number("price"), amount=cost)
        if action in ("transfer_out", "split_out"):
            return replace(entry, kind="split" if action == "split_out" else "transfer", quantity=-abs(quantity))
        assert action in ("transfer", "split", "spin_off")
        return replace(entry, kind=action, quantity=quantity)

    def _trade(self, entry: Entry, action: Action, quantity: Decimal) -> Entry:
        is_sale, written = action == "sell", " ".join(self._all("action")).lower()
        fee = abs(sum((self._parsed(heading) or ZERO for heading in self._headings("fee")), ZERO))
        price, amount, net = self._number("price"), self._number("gross"), self._number("net")
        paid_in = self._currency("cash_currency") or entry.currency
        if net is not None and paid_in == entry.currency:
            amount = abs(net) + (fee if is_sale else -fee)
        if not quantity or (price is None and amount is None):
            raise _NotUnderstood("it has no quantity or price")
        price = abs(price or (amount or ZERO) / quantity)
        amount = abs(quantity * price if amount is None else amount)
        if abs(amount - abs(quantity) * price) > amount * _TOLERANCE + 1:
            raise _NotUnderstood("its amount is not its quantity times its price, as for an option or a bond")
        is_reversal = bool(re.search(r"^cancel|^\w+ cancel|\(ca\.\)", written)) or (quantity < 0 and not is_sale)
        return replace(
            entry,
            kind="sell" if is_sale else "buy",
            quantity=-abs(quantity) if is_reversal else abs(quantity),
            price=price,
            amount=amount,
            fee=fee,
            fee_currency=self._currency("fee_currency") or paid_in,
            cash=self._cash(paid_in, (abs(net) if is_sale else -abs(net)) if net is not None else None),
        )

    def _payment(self, entry: Entry, action: Action) -> Entry:
        if (net := self._number("net")) is None:
            raise _NotUnderstood("it has no amount")
        net, paid_in = -abs(net) if action == "withdrawal" else net, self._currency("cash_currency") or entry.currency
        paid = replace(entry, currency=paid_in, amount=net, cash=self._cash(paid_in, net))
        if action in ("dividend", "withheld") and not (entry.symbol or entry.isin):
            paid = replace(paid, symbol="Unnamed payer", origin="MANUAL")
        if action == "dividend":
            tax, taxed_in = abs(self._number("tax") or ZERO), self._currency("tax_currency")
            return replace(paid, kind="dividend", fee=tax, fee_currency=taxed_in, is_net=True)
        if action == "withheld":
            return replace(paid, kind="dividend", amount=ZERO, fee=-net)
        if action == "fee":
            return replace(paid, kind="fee", amount=ZERO, fee=-net)
        return replace(paid, kind="interest" if action == "interest" else "cash", symbol="")

    def _cash(self, currency: str, change: Decimal | None) -> tuple[tuple[str, Decimal], ...] | None:
        return ((currency, change),) if self.layout.has_all_cash and change is not None else None

    def _security(self) -> tuple[str, str]:
        """Its ticker as Yahoo spells it, and its ISIN."""
        symbol, isin = values.ticker(self._text("symbol")), self._text("isin")
        if not symbol and (described := _TICKER_AND_ISIN.match(self._text("name"))):
            symbol = values.ticker(described[1])
        if self._text("currency") in ("GBX", "GBP") and self.layout.broker and symbol and "." not in symbol:
            symbol += ".L"
        share_class = _SHARE_CLASS.fullmatch(symbol) or _JOINED_CLASS.fullmatch(symbol)
        return "-".join(share_class.groups()) if share_class else symbol, isin if _ISIN.fullmatch(isin) else ""

    def _day(self) -> date:
        try:
            return values.day(self._text("date")[:10])
        except BadValue:
            raise _NotUnderstood("it has no date") from None

    def _currency(self, *fields: Field) -> str:
        """From a column, or else from a heading such as "Total (EUR)"."""
        amounts = self._headings("net") if "cash_currency" in fields else []
        marks = (meaning(mark).codes for heading in amounts if (mark := self.units.get(heading)))
        written = next(filter(None, map(self._text, fields)), "") or next((c[0] for c in marks if len(c) == 1), "")
        try:
            return written and currency_code(written)
        except BadValue:
            raise _NotUnderstood(f"{written[:20]!r} is not a currency") from None

    def _headings(self, field: Field) -> list[str]:
        return [name for heading in self.layout.columns.get(field, ()) if self.cells.get(name := key(heading))]

    def _all(self, field: Field) -> list[str]:
        return [values.text(self.cells[heading][:_LONGEST_TEXT]) for heading in self._headings(field)]

    def _text(self, field: Field) -> str:
        return next(iter(self._all(field)), "")

    def _number(self, field: Field) -> Decimal | None:
        return next(map(self._parsed, self._headings(field)), None)

    def _parsed(self, heading: str) -> Decimal | None:
        try:
            return values.number(self.cells[heading])
        except BadValue:
            if heading in map(key, self.layout.columns.get("cost", ())):  # such as "Incomplete"
                return None
            raise _NotUnderstood(f"{values.text(self.cells[heading])[:20]!r} is not a number") from None
