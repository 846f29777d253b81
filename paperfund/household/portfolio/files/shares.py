"""One asset's activities as changes in today's shares: through splits, transfers and stated positions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate, groupby, pairwise

from paperfund.household.portfolio.amounts import UNKNOWN, ZERO, or_unknown
from paperfund.household.portfolio.base import Activity
from paperfund.household.portfolio.exchange_rates import Rates
from paperfund.household.portfolio.files.price_history import AssetPrices
from paperfund.household.portfolio.periods import DAY, STALE_AFTER

_NEAR = Decimal("1.3")  # a trade seldom lies further than this from its day's close
_ALIKE = Decimal("1.02")
_ROUNDING = Decimal("0.001")  # brokers list shares to three places
_IN_TRANSIT = timedelta(days=14)


@dataclass(frozen=True, slots=True)
class SignedTrade:
    activity: Activity
    shares: Decimal  # today's; negative for those that leave
    amount: Decimal  # in the activity's currency; negative for a sale, and unknown for a transfer
    is_internal: bool = False  # a transfer between two of the portfolio's accounts

    @property
    def is_opening(self) -> bool:
        """Shares that a list of positions shows, and that were bought at some time before the history begins."""
        return self.activity.kind == "position" and self.shares > 0


@dataclass
class ShareCount:
    marks: AssetPrices | None
    rates: Rates
    history_begins: Callable[[str], date | None]  # by account
    trades: list[SignedTrade] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    _far: int = 0
    _is_reconciled: bool = False
    _listed: set[str] = field(default_factory=set)  # the accounts that have a list of positions

    def count(self, activities: Sequence[Activity]) -> None:
        self._listed = {each.account for each in activities if each.kind == "position"}
        for (kind, *_), group in groupby(self._with_splits(activities), lambda a: (a.kind, a.day, a.account)):
            if kind == "split":
                self._split(list(group))
                continue
            for each in group:
                {"buy": self._trade, "sell": self._trade, "position": self._reconcile}.get(kind, self._transfer)(each)
        if self._far * 2 > len(activities):
            self.doubts.append(
                "most trades are far from that day's close. "
                "Check that the prices are as traded, and of the same listing."
            )
        self._pair_transfers()

    @property
    def is_partial(self) -> bool:
        """Whether a broker's rows take out shares that they never brought in, and no list of positions settles it."""
        daily = (sum(t.shares for t in each) for _, each in groupby(self.trades, lambda trade: trade.activity.day))
        is_short = any(held < -_ROUNDING for held in accumulate(daily))
        return is_short and not self._is_reconciled and any(trade.activity.from_broker for trade in self.trades)

    def _later_splits(self, day: date) -> Decimal:
        return self.marks.split_since(day) if self.marks else Decimal(1)

    def _held(self, account: str) -> Decimal:
        return sum((trade.shares for trade in self.trades if trade.activity.account == account), ZERO)

    def _trade(self, trade: Activity) -> None:
        sign, price, split = 1 if trade.kind == "buy" else -1, trade.unit_price or ZERO, self._later_splits(trade.day)
        if self.marks and price and (mark := self.marks.on(trade.day)) and trade.day - mark[1] <= STALE_AFTER:
            close = mark[0] * self.rates.factor(self.marks.currency, trade.currency, trade.day)
            if not close.is_nan() and not _is_near(price, close * split):
                if _is_near(price, close):
                    split = Decimal(1)
                    self.doubts.append("some trades were entered in shares after a split, and are left so.")
                else:
                    self._far += 1
        self.trades.append(SignedTrade(trade, sign * (trade.quantity or ZERO) * split, sign * or_unknown(trade.amount)))

    def _transfer(self, each: Activity) -> None:
        self.trades.append(SignedTrade(each, (each.quantity or ZERO) * self._later_splits(each.day), UNKNOWN))

    def _split(self, rows: list[Activity]) -> None:
        """The rows give the change in shares. The prices may know of the same split, which must count once."""
        first, known = rows[0], self.marks.split_near(rows[0].day) if self.marks else None
        after = self._later_splits(max(first.day, known.day) if known else first.day)
        held = self._held(first.account)
        change = sum((row.quantity or ZERO for row in rows), ZERO)
        implied = change * known.split / (known.split - 1) * after if known and first.from_broker else ZERO
        if implied - held > after:  # by more than rounding: the history begins after some were bought
            if first.account not in self._listed:
                self._open(replace(first, kind="transfer"), implied - held, UNKNOWN)
                self.doubts.append("its split shows shares that were bought before the history begins.")
        elif held > 0:
            scale = (held / (known.split if known else 1) + change * after) / held
            self.trades = [
                replace(trade, shares=trade.shares * scale) if trade.activity.account == first.account else trade
                for trade in self.trades
            ]
        elif arrived := sum((row.quantity for row in rows if row.quantity and row.quantity > 0), ZERO):
            self.trades.append(SignedTrade(replace(first, kind="transfer"), arrived * after, UNKNOWN))
            self.doubts.append("it was split before any purchase in the file, so more may be held.")

    def _reconcile(self, stated: Activity) -> None:
        own = [trade for trade in self.trades if trade.activity.account == stated.account]
        missing = (stated.quantity or ZERO) * self._later_splits(stated.day) - self._held(stated.account)
        self._is_reconciled = True
        if missing > _ROUNDING or (missing and not own):
            # The stated cost is of what is left, so it gives the first shares' cost only if none has gone.
            paid = sum((t.amount + (t.activity.fee or ZERO) if t.shares > 0 else UNKNOWN for t in own), ZERO)
            self._open(stated, missing, or_unknown(stated.amount) - paid)
        elif missing < -_ROUNDING:
            self.trades.append(SignedTrade(replace(stated, kind="transfer"), missing, UNKNOWN))
            self.doubts.append("the list of positions has fewer shares than the trades add up to, and is believed.")

    def _open(self, evidence: Activity, shares: Decimal, cost: Decimal) -> None:
        """Adds shares that were held before the history begins."""
        begins = self.history_begins(evidence.account)
        opening = replace(evidence, day=min(begins - DAY, evidence.day) if begins else evidence.day)
        self.trades.append(SignedTrade(opening, shares, cost))
        self.trades.sort(key=lambda trade: trade.activity.day)

    def _pair_transfers(self) -> None:
        transfers = [at for at, trade in enumerate(self.trades) if trade.activity.kind == "transfer"]
        for one, other in pairwise(transfers):
            a, b = self.trades[one], self.trades[other]
            if not (a.is_internal or a.shares + b.shares) and b.activity.day - a.activity.day <= _IN_TRANSIT:
                self.trades[one], self.trades[other] = replace(a, is_internal=True), replace(b, is_internal=True)

    def _with_splits(self, activities: Sequence[Activity]) -> Iterator[Activity]:
        """With no row for a split, people enter it as shares at no price, or as a sale and a purchase of one value."""
        rows = list(activities)
        for at, each in enumerate(rows):
            if each.kind in ("buy", "sell") and self.marks and (split := self.marks.split_near(each.day)):
                other = rows[at + 1] if at + 1 < len(rows) else each
                if _is_exchange(each, other, split.split):
                    rows[at + 1] = _as_split(other)
                    each = _as_split(each)
                elif not each.amount and (each.kind == "buy") == (split.split > 1):
                    each = _as_split(each)
            yield each


def _is_exchange(one: Activity, other: Activity, ratio: Decimal) -> bool:
    if {one.kind, other.kind} != {"buy", "sell"} or (one.day, one.account) != (other.day, other.account):
        return False
    sale, purchase = (one, other) if one.kind == "sell" else (other, one)
    pairs = ((sale.quantity or ZERO) * ratio, purchase.quantity or ZERO), (sale.amount or ZERO, purchase.amount or ZERO)
    return all(b / _ALIKE <= a <= b * _ALIKE for a, b in pairs)


def _as_split(trade: Activity) -> Activity:
    return replace(trade, kind="split", quantity=(trade.quantity or ZERO) * (1 if trade.kind == "buy" else -1))


def _is_near(price: Decimal, close: Decimal) -> bool:
    return close / _NEAR <= price <= close * _NEAR
