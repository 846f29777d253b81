"""What changed in how the fund is run: its limits, costs, strategy, stocks, or who plays a role."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from paperfund.fund.decisions.meeting import AUDIT, RULES, role_title
from paperfund.fund.mandate import Mandate
from paperfund.fund.runs import Terms
from paperfund.site.formats import exact_percent, listed, money
from paperfund.stores.fund.journal import Day

_MOST_NAMED = 8


@dataclass(frozen=True)
class Change:
    day: date
    sentence: str
    strategies: tuple[str, str] | None = None  # the old and the new, which are too long for a sentence


@dataclass
class ChangeLog:
    """Reads the days in order. Models are known by what they wrote, so a fallback that stood in counts too."""

    terms: Terms | None  # of the day before
    players: dict[str, str]  # the last to play each role

    def read(self, day: Day) -> list[Change]:
        """That day's changes."""
        run, before, authors = day.run, self.terms or day.run.terms, _authors(day)
        sentences = (*_handovers(self.players, authors), *_settings(before, run.terms))
        found = [Change(run.day, sentence) for sentence in sentences]
        if (old := before.mandate.strategy) != (new := run.terms.mandate.strategy):
            verb = "changed" if old and new else "set" if new else "removed"
            found.insert(0, Change(run.day, f"The strategy was {verb}.", (old, new)))
        self.terms, self.players = run.terms, self.players | authors
        return found


def settings_in_words(mandate: Mandate) -> dict[str, str]:
    """Each setting that shapes the trades, by its plain name."""
    limits, costs = mandate.limits, mandate.costs

    def unless_off(value: Any, show: Callable[[Any], str]) -> str:
        return show(value) if value else "off"

    def days(count: int) -> str:
        return f"{count} trading day{'s' * (count != 1)}"

    return {
        "limit on one stock": exact_percent(limits.max_position),
        "limit on one sector": exact_percent(limits.max_sector),
        "limit on a day\N{RIGHT SINGLE QUOTATION MARK}s trading": exact_percent(limits.max_turnover),
        "cash that must be kept": exact_percent(limits.min_cash),
        "room above the stock limit before a trim": exact_percent(limits.drift_band),
        "limit on an order, as a share of daily volume": exact_percent(limits.max_volume_share),
        "stop-loss": unless_off(limits.stop_loss, lambda fall: f"{exact_percent(fall)} below cost"),
        "take-profit": unless_off(limits.take_profit, lambda rise: f"{exact_percent(rise)} above cost"),
        "wait before buying back after either": days(limits.cooldown_days),
        "slippage": f"{exact_percent(costs.slippage_bps / Decimal(10_000))} of the price",
        "commission": f"{money(costs.commission_per_share, 4, currency=mandate.currency)} a share",
        "time between decisions": days(mandate.decide_every),
        "size of the shortlist": str(mandate.shortlist),
        "number of debate rounds": str(mandate.debate_rounds),
        "memory of past decisions": "on" if mandate.memory else "off",
        "masking of names and dates": "on" if mandate.blind else "off",
    }


def _settings(before: Terms, after: Terms) -> Iterator[str]:
    if before == after:
        return
    old, new = settings_in_words(before.mandate), settings_in_words(after.mandate)
    yield from (f"The {name} went from {old[name]} to {new[name]}." for name in new if old[name] != new[name])
    # An event has a notice of its own.
    declared = {name for event in after.mandate.events if event.ends_ticker for name in (event.ticker, event.to)}
    was, now = set(before.mandate.universe), set(after.mandate.universe)
    for verb, moved in (("joined", now - was), ("left", was - now)):
        if tickers := sorted(ticker for ticker in moved if ticker not in declared):
            named = listed(tickers) if len(tickers) <= _MOST_NAMED else f"{len(tickers)} stocks"
            yield f"{named} {verb} the list of stocks that the fund may buy."
    if before.prompts != after.prompts:
        yield "The owner changed the instructions that models are given."


def _authors(day: Day) -> dict[str, str]:
    authors = {"manager": day.decision.author} if day.decision else {}
    authors |= {note.role: note.author for note in day.notes if note.author}
    return authors | ({AUDIT: day.audit[-1].model} if day.audit else {})


def _handovers(before: dict[str, str], after: dict[str, str]) -> Iterator[str]:
    roles = defaultdict[tuple[str, str], list[str]](list)
    for role, author in after.items():
        if before.get(role, author) != author:
            roles[before[role], author].append("auditor" if role == AUDIT else role_title(role).lower())
    for pair, titles in roles.items():
        old, new = ("fixed rules" if author == RULES else author for author in pair)
        yield f"The part{'s' * (len(titles) > 1)} of {listed(titles)} passed from {old} to {new}."
