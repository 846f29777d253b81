"""Whatever a manager asks for, the limits hold."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from paperfund.desk.drafts import draft_decision
from paperfund.desk.replies import ManagerReply, TargetReply
from paperfund.desk.role import Seat
from paperfund.desk.rules_desk import RulesDesk
from paperfund.fund.accounting.book import Book, Position
from paperfund.fund.accounting.orders_and_fills import Cut, Order, Trade, side_of
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.decisions.meeting import Passage, Target
from paperfund.fund.mandate import Costs, Limits, Mandate
from paperfund.fund.market_data import Bar, Company
from paperfund.fund.runs import Opening, Protection, Run, Terms
from paperfund.gateway.calls import AuthoredReply
from paperfund.guardrails.risk.protection import protect
from paperfund.guardrails.risk.settlement import settle
from paperfund.guardrails.risk.targets_to_trades import size_targets

SECTORS = {"A": "x", "B": "x", "C": "x", "D": "y", "E": "y", "F": "z"}
CENT = Decimal("0.01")


def decimals(low, high, places=2):
    return st.decimals(Decimal(low), Decimal(high), places=places)


mandates = st.builds(
    Mandate,
    universe=st.just(tuple(SECTORS)),
    capital=st.sampled_from([Decimal(500), Decimal("10000.01"), Decimal(1_000_000)]),
    limits=st.builds(
        Limits,
        max_position=decimals("0.05", "1"),
        max_sector=decimals("0.1", "1"),
        max_turnover=decimals("0.1", "2"),
        min_cash=decimals("0", "0.3"),
    ),
    costs=st.builds(Costs, decimals("0", "100", 0), decimals("0", "0.5", 3)),
)
weights = st.one_of(st.floats(0, 1), st.sampled_from([0.0, 0.1, 0.3, 1.0]), st.floats(0, 1), st.floats())
asks = st.lists(st.tuples(st.sampled_from([*SECTORS, "NOPE"]), weights), max_size=6)
moves = st.tuples(
    decimals("0.7", "1.4"),
    decimals("0.8", "1.25"),
    st.sampled_from([None, 10**6, 10**6, 300, 0]),
    st.sampled_from(["1"] * 8 + ["2", "0.1", "1.281"]).map(Decimal),
    st.sampled_from([True] * 9 + [False]),
)
days = st.lists(st.tuples(asks, st.fixed_dictionaries(dict.fromkeys(SECTORS, moves))), min_size=3, max_size=6)


class Asking(RulesDesk):
    def __init__(self, asked):
        self.targets = [TargetReply(ticker=t, weight=w, thesis="I think so.", answer="I doubt it.") for t, w in asked]

    def decide(self, seat):
        return AuthoredReply(ManagerReply(summary="", forecasts=[], targets=self.targets), "rules")


def assert_within_limits(bought, shares, prices, cash, nav, limits):
    by_sector = Counter()
    for ticker, count in shares.items():
        by_sector[SECTORS[ticker]] += count * prices[ticker]
    rounding = CENT * len(shares)
    for ticker in bought:
        assert shares[ticker] * prices[ticker] <= limits.max_position * nav + rounding
        assert by_sector[SECTORS[ticker]] <= limits.max_sector * nav + rounding
        assert cash >= limits.min_cash * nav - rounding


@given(mandates, days)
def test_no_request_breaks_a_limit_overdraws_cash_or_unbalances_the_ledger(mandate, script):
    limits, closes = mandate.limits, dict(zip(SECTORS, map(Decimal, ["0.07", 3, 20, 99, 450, 7]), strict=True))
    settled, waiting, cooldowns, ledger = None, (), {}, Counter()
    for number, (asked, day_moves) in enumerate(script):
        day, bars = date(2024, 1, 1) + timedelta(days=number), {}
        for ticker, (gap, move, volume, split, traded) in day_moves.items():
            if traded:
                open_ = round(closes[ticker] * gap / split, 4)
                closes[ticker] = round(open_ * move, 4)
                bars[ticker] = Bar(ticker, day, closes[ticker], open_, volume=volume, split=split, dividend=open_ / 100)

        settled = settle(day, settled, waiting, bars, SECTORS, mandate)
        book, cash = settled.book, settled.book.cash * CENT
        for posting in (posting for entry in settled.entries for posting in entry.postings):
            ledger[posting.account] += posting.cents
        assert sum(ledger.values()) == 0
        assert ledger["cash"] == book.cash >= 0
        assert ledger["stock"] == sum(held.cost for held in book.positions.values())
        for fill in settled.fills:
            assert bars[fill.ticker].volume is None or fill.shares <= bars[fill.ticker].volume * limits.max_volume_share
        shares = Counter({ticker: held.shares for ticker, held in book.positions.items()})
        opens = closes | {ticker: bar.open for ticker, bar in bars.items()}
        nav = cash + sum(count * opens[ticker] for ticker, count in shares.items())
        assert_within_limits([f.ticker for f in settled.fills if f.side == "buy"], shares, opens, cash, nav, limits)

        run, tomorrow = Run(day, "simulated", "decide", datetime.now(UTC), Terms(mandate)), day + timedelta(days=1)
        protection = protect(run, Opening(None, (), cooldowns, limits), settled, bars, tomorrow, tomorrow)
        briefing = Briefing(day, mandate, tuple(Company(t, t, s) for t, s in SECTORS.items()), (), (), {})
        decision = draft_decision(Asking(asked), Seat("", "manager", 1, briefing, (), {})).decision
        priced = {ticker: bar.close for ticker, bar in bars.items()}
        trades = size_targets(decision.targets, book, protection, priced, SECTORS, mandate).trades

        nav = book.nav * CENT
        assert sum(abs(trade.shares) * closes[trade.ticker] for trade in trades) <= limits.max_turnover * nav
        planned = {order.ticker: order.signed_shares for order in protection.orders}
        trimmed = {order.ticker for order in protection.orders if order.reason == "trim"}
        for trade in trades:  # only a sale may add to a trim, and nothing to a stop
            assert trade.ticker not in planned or (trade.ticker in trimmed and trade.shares < 0)
            planned[trade.ticker] = planned.get(trade.ticker, 0) + trade.shares
        shares.update(planned)
        assert min(shares.values(), default=0) >= 0
        bought = [trade.ticker for trade in trades if trade.shares > 0]
        assert not set(bought) & set(cooldowns)
        assert_within_limits(bought, shares, closes, cash - sum(n * closes[t] for t, n in planned.items()), nav, limits)
        orders = (Order("", t.ticker, side_of(t.shares), abs(t.shares), "decision", tomorrow) for t in trades)
        waiting, cooldowns = (*protection.waiting, *orders), protection.cooldowns


def sized(weights, held=None, **limits):
    """In a fund of 100,000 with every stock at 100 and no costs."""
    positions = {ticker: Position(shares, shares * 10_000, Decimal(100)) for ticker, shares in (held or {}).items()}
    book = Book(10_000_000 - sum(position.cost for position in positions.values()), positions)
    limits = Limits(**{name: Decimal(value) for name, value in limits.items()})
    mandate = Mandate(tuple(SECTORS), limits=limits, costs=Costs(Decimal(0), Decimal(0)))
    targets = [Target(ticker, Decimal(weight), Passage(), Passage()) for ticker, weight in weights.items()]
    closes = dict.fromkeys(SECTORS, Decimal(100))
    return size_targets(targets, book, Protection((), (), (), {}, {}), closes, SECTORS, mandate)


def test_cuts_come_in_order_pro_rata_and_on_record():
    sizing = sized({"A": "0.5", "B": "0.1"}, max_position="0.3", max_sector="0.2", max_turnover="0.16", min_cash="0.92")
    assert [(cut.rule, cut.ticker, cut.before, cut.after) for cut in sizing.cuts] == [
        ("max_position", "A", 500, 300),
        ("max_sector", "A", 300, 150),
        ("max_sector", "B", 100, 50),
        ("max_turnover", "A", 150, 120),
        ("max_turnover", "B", 50, 40),
        ("min_cash", "A", 120, 60),
        ("min_cash", "B", 40, 20),
    ]
    assert sizing.trades == (Trade("A", 60), Trade("B", 20))


def test_a_sale_cut_for_turnover_no_longer_makes_room_in_its_sector():
    held = {"A": 200, "B": 250}
    sizing = sized({"A": "0", "C": "0.15"}, held, max_position="0.3", max_sector="0.4", max_turnover="0.14")
    assert sizing.trades == (Trade("A", -80), Trade("C", 30))
    assert sizing.cuts[-1] == Cut("C", "buy", "max_sector", 60, 30)
