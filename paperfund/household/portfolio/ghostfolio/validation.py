"""From Ghostfolio's replies to a portfolio's values, less the answers that look valid and are not."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date
from decimal import Decimal
from typing import cast

from paperfund.fund.currencies import main_unit
from paperfund.fund.market_data import UNCLASSIFIED
from paperfund.household.portfolio.amounts import ZERO, fraction, known, or_unknown, sum_of_known
from paperfund.household.portfolio.base import Account, Activity, ActivityKind, Holding, Snapshot
from paperfund.household.portfolio.fields import day_reader, is_set_aside
from paperfund.household.portfolio.ghostfolio.replies import ActivityReply, Details, HeldAccount, HoldingReply
from paperfund.household.portfolio.trades import Lot
from paperfund.household.portfolio.warnings import grouped

HIDDEN = "Ghostfolio withholds amounts in restricted view, in Zen mode and on some plans, so they are unknown."
NO_RATE = "Ghostfolio has no exchange rate and used 1, so the value is unknown, and in no total."
_NO_PRICE = "Ghostfolio has no quote and gave a price of 1, so shown at cost."
_FAULTY = "Ghostfolio reports an error in its own figures. Check its market data."
_SAME = Decimal("1e-9")


def activities_of(
    orders: Sequence[ActivityReply], accounts: Sequence[HeldAccount], base: str, today: date
) -> list[Activity]:
    by_id, found = {account.id: account for account in accounts}, []
    day_of = day_reader([order.date for order in orders], base)
    for order in sorted(orders, key=lambda order: order.date.replace(tzinfo=order.date.tzinfo or UTC)):
        day, account = day_of(order.date), by_id.get(order.account_id)
        if day > today or order.is_draft or is_set_aside(order.tags) or (account and not account.counts):
            continue
        code = order.currency or order.profile.currency or base
        currency, per_unit = main_unit(code)
        quantity, price, fee = or_unknown(order.quantity), or_unknown(order.unit_price), or_unknown(order.fee)
        found.append(
            Activity(
                day,
                cast(ActivityKind, "buy" if order.type == "item" else order.type),
                order.profile.symbol,
                order.profile.name or order.profile.symbol,
                order.quantity,
                known(price / per_unit),
                known(fee / per_unit),
                currency,
                account.name if account else "",
                order.comment,
                _converted(quantity * price, code, order.value_in_base_currency, base),
                _converted(fee, code, order.fee_in_base_currency, base),
                known(quantity * price / per_unit),
                order.profile.data_source,
            )
        )
    return sorted(found, key=lambda activity: activity.day)


def snapshot_of(
    details: Details, accounts: Sequence[HeldAccount], activities: Sequence[Activity], base: str, today: date
) -> Snapshot:
    positions = [
        each for each in details.holdings if each.asset_profile.asset_sub_class != "CASH" and each.quantity != 0
    ]
    holdings, notes = [], []
    for position in positions:
        holding, said = _holding(position, bool(details.has_error), activities, base, today)
        holdings.append(holding)
        notes += [(holding.name if position.asset_profile.data_source == "MANUAL" else holding.symbol, s) for s in said]
    counted = [account for account in accounts if account.counts]
    balances = [
        _converted(or_unknown(each.balance), each.currency or base, each.balance_in_base_currency, base)
        for each in counted
    ]
    notes += [(each.name, NO_RATE) for each, cash in zip(counted, balances, strict=True) if each.balance and not cash]
    hidden = any(each.quantity is None for each in positions) or any(each.balance is None for each in counted)
    sound = all(said != NO_RATE for _, said in notes)
    cash = sum_of_known(balances)
    value = None if hidden else sum_of_known([cash, *(holding.value for holding in holdings)])
    if not hidden:
        holdings = [replace(holding, weight=fraction(holding.value, value)) for holding in holdings]
    warnings = grouped(notes) + ((HIDDEN,) if hidden else ()) + ((_FAULTY,) if details.has_error and not notes else ())
    return Snapshot(
        today,
        value if holdings or counted else ZERO,
        cash,
        details.summary.liabilities if details.summary else None,
        tuple(sorted(holdings, key=lambda holding: -abs(holding.weight or 0))),
        tuple(_accounts(counted, balances, details, value, base, sound)),
        warnings,
    )


def _holding(
    position: HoldingReply, has_error: bool, activities: Sequence[Activity], base: str, today: date
) -> tuple[Holding, list[str]]:
    profile = position.asset_profile
    trades = [each for each in activities if each.symbol == profile.symbol and each.kind in ("buy", "sell")]
    trades = [each for each in trades if each.origin == profile.data_source] or trades  # a symbol may be held twice
    currency, per_unit = main_unit(profile.currency or (trades[0].currency if trades else base))
    cost, cost_in_base = _costs(position, trades, currency, base)
    # A money market fund is truly priced at 1, and cost that too.
    at_par = position.quantity is not None and position.investment == position.quantity
    unpriced = position.market_price == 1 and (has_error or not at_par)
    price = None if unpriced or not position.market_price else position.market_price / per_unit
    own_value = or_unknown(cost) if price is None else or_unknown(position.quantity) * price
    value = position.value_in_base_currency
    no_rate = value is not None and _is_rate_of_one(own_value * per_unit, profile.currency or currency, value, base)
    sector = next((sector.name for sector in profile.sectors or () if sector.weight == 1), UNCLASSIFIED)
    figures = (position.quantity, currency, cost, cost_in_base, price, today if price else None)
    name, weight = profile.name or profile.symbol, position.allocation_in_percentage
    is_own = profile.data_source == "MANUAL"
    holding = Holding(profile.symbol, name, *figures, None if no_rate else value, weight, sector, is_own=is_own)
    return holding, [_NO_PRICE] * unpriced + [NO_RATE] * no_rate


def _costs(
    position: HoldingReply, trades: Sequence[Activity], currency: str, base: str
) -> tuple[Decimal | None, Decimal | None]:
    """Ghostfolio gives cost only in the base currency and at today's rate, so a foreign one comes from the trades."""
    if currency == base:
        return position.investment, position.investment
    own, in_base = Lot(), Lot()
    for trade in trades:
        if trade.quantity:
            sign, price = 1 if trade.kind == "buy" else -1, trade.unit_price if trade.currency == currency else None
            own.trade(sign * trade.quantity, sign * trade.quantity * or_unknown(price))
            in_base.trade(sign * trade.quantity, sign * or_unknown(trade.amount_in_base))
    # After a split that only Ghostfolio knows of, the trades no longer say what share of the cost was sold.
    agrees = _is_same(own.quantity, or_unknown(position.quantity)) or all(trade.kind == "buy" for trade in trades)
    return (known(own.cost), known(in_base.cost)) if own.quantity and agrees else (None, None)


def _accounts(
    accounts: Sequence[HeldAccount],
    balances: Sequence[Decimal | None],
    details: Details,
    total: Decimal | None,
    base: str,
    sound: bool,
) -> Iterator[Account]:
    """A rate of 1 may be inside any account's value."""
    for account, cash in zip(accounts, balances, strict=True):
        value, share = account.value_in_base_currency if sound else None, details.accounts.get(account.id)
        weight = share.value_in_percentage if share and sound and value is None else fraction(value, total)
        yield Account(account.name, main_unit(account.currency or base)[0], cash, value, weight)


def _converted(amount: Decimal, code: str, in_base: Decimal | None, base: str) -> Decimal | None:
    currency, per_unit = main_unit(code)
    if currency == base or not amount:
        return known(amount / per_unit)
    return None if in_base is None or _is_rate_of_one(amount, code, in_base, base) else in_base


def _is_rate_of_one(amount: Decimal, code: str, in_base: Decimal, base: str) -> bool:
    currency, per_unit = main_unit(code)
    return (code != base and _is_same(amount, in_base)) or (currency != base and _is_same(amount / per_unit, in_base))


def _is_same(one: Decimal, other: Decimal) -> bool:
    return not (one + other).is_nan() and abs(one - other) < abs(one) * _SAME
