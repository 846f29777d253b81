"""What the front page and a shared link say first: the headline, and what the fund is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from paperfund.fund.decisions.meeting import RECORDING, RULES, is_custom_author
from paperfund.fund.mandate import Mandate
from paperfund.fund.market_data import Company
from paperfund.scoring.scorecard import Scorecard
from paperfund.site.days import Meeting
from paperfund.site.journal import trades_in_words
from paperfund.stores.fund.journal import FundStatus

_STRATEGY_SHOWN = 180  # characters
_MOST_IN_A_HEADLINE = 3


@dataclass(frozen=True)
class Introduction:
    what: str
    who: str
    shortened: bool  # whether there is more of the strategy than `who` quotes


def introduction(mandate: Mandate, benchmark: str, author: str | None) -> Introduction:
    """`benchmark` is in words, and `author` made the latest decision."""
    count = len(mandate.universe)
    what = (
        f"This is a paper fund: it trades {count:,} stock{'s' * (count != 1)} with pretend money, "
        f"and is measured against {benchmark}."
    )
    if author == RULES:
        unread = ", and they do not read the strategy that its owner wrote" * bool(mandate.strategy.strip())
        rule = "they buy stocks whose prices are in a long rise and sell when the rise ends"
        return Introduction(what, f"Fixed rules decide, not a language model: {rule}{unread}.", shortened=False)
    if author is None:
        who = "Its first decision is still to be made"
    elif author == RECORDING:
        who = "Its decisions are a recording of what a language model, Claude, replied"
    elif is_custom_author(author):
        who = "A program that its owner wrote decides"
    else:
        who = f"A language model, {author}, decides"
    if not (strategy := " ".join(mandate.strategy.split())):
        return Introduction(what, f"{who}, within fixed limits and with no strategy from its owner.", shortened=False)
    return Introduction(
        what, f"{who}, within fixed limits and on this strategy: {_quoted(strategy)}", len(strategy) > _STRATEGY_SHOWN
    )


def league_strategy(mandates: Sequence[Mandate]) -> str:
    """What the members that models run were told."""
    if len(strategies := {" ".join(mandate.strategy.split()) for mandate in mandates}) != 1:
        return "Each model\N{RIGHT SINGLE QUOTATION MARK}s strategy is on its own site." * bool(strategies)
    strategy = strategies.pop()
    return f"Each model has this strategy: {_quoted(strategy)}" if strategy else "No model was given a strategy."


def _quoted(strategy: str) -> str:
    if len(strategy) > _STRATEGY_SHOWN:
        strategy = strategy[:_STRATEGY_SHOWN].rsplit(" ", 1)[0].rstrip(".,;:") + "…"
    return f"“{strategy}”" + ("" if strategy.endswith((".", "!", "?", "…")) else ".")


def headline(
    card: Scorecard, latest: Meeting | None, status: FundStatus | None, companies: Mapping[str, Company]
) -> str:
    """It has no figure, since `verify` checks only those that are marked."""
    if card.luck.verdict != "too_early":
        lead = round((card.fund.total_return or 0) - (card.benchmark.performance.total_return or 0), 4)
        standing = "Ahead of" if lead > 0 else "Behind" if lead < 0 else "Level with"
        return f"{standing} its benchmark. {card.luck.headline}."
    if latest:
        orders = [order for order in latest.day.orders if order.reason == "decision"]
        # A name says more than a ticker, but only one fits.
        name = (lambda ticker: companies[ticker].name) if len(orders) == 1 else str
        trades = trades_in_words(orders, "buy", "sell", _MOST_IN_A_HEADLINE, name)
        return f"Latest decision: {trades.rstrip('.') or 'no trade'}."
    if status and any(order.reason == "start" for order in status.waiting):
        return "The owner\N{RIGHT SINGLE QUOTATION MARK}s start waits for the open."
    return "Nothing has been decided yet."
