"""Divides a league's budget among its members, so that each can afford about as many days."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from paperfund.fund.decisions.meeting import AUDIT, ROLES
from paperfund.fund.errors import FundError
from paperfund.fund.runs import turns_of
from paperfund.gateway.budget import Budget
from paperfund.gateway.providers.catalog import look_up
from paperfund.settings.league import current_members, stored_members
from paperfund.settings.loader import Settings, load_settings
from paperfund.stores.fund.record import Clock, read_record

_INPUT_TOKENS_PER_OUTPUT = 3
_BEFORE_THE_LEAGUE = "the fund itself"  # whose probes and dry runs count too. No member's name has a space


def monthly_budget(settings: Settings, clock: Clock) -> Budget:
    """The fund's caps. A league's member has only its share of the month's."""
    budget = settings.file.models.budget()
    if not settings.member or not (needs := daily_needs(settings.home)):
        return budget
    caps = shares(budget.per_period_micros, needs, spent_by_member(settings.home, clock, this_month=True))
    return replace(budget, per_period_micros=caps.get(settings.member, 0), is_share=True)


def shares(whole: int, needs: Mapping[str, Fraction], spent: Mapping[str, int]) -> dict[str, int]:
    """Caps in proportion to need. Whoever has spent more than that, or has left, keeps what it spent and no more."""
    sharing = {name: need for name, need in needs.items() if need}
    while True:
        left = max(whole - sum(micros for name, micros in spent.items() if name not in sharing), 0)
        caps = {name: left * need // sum(sharing.values()) for name, need in sharing.items()}
        within = {name: need for name, need in sharing.items() if spent.get(name, 0) <= caps[name]}
        if within == sharing:
            return {**dict.fromkeys(needs, 0), **spent, **caps}
        sharing = within


def daily_needs(league: Path) -> dict[str, Fraction]:
    """What a day costs each member, relative to the others."""
    needs, members = {}, current_members(league)
    for member in members:
        with suppress(FundError):
            needs[member.name] = _daily_need(load_settings(member.folder))
    paying = [need for need in needs.values() if need]
    usual = sum(paying, Fraction()) / max(len(paying), 1)  # is kept for a member whose settings have a mistake
    return {member.name: needs.get(member.name, usual) for member in members}


def spent_by_member(league: Path, clock: Clock, *, this_month: bool) -> dict[str, int]:
    spent = {}
    for folder in (*stored_members(league), league):
        # A record that cannot be read must not hold the others. Its share stays set aside.
        with suppress(FundError), read_record(folder, clock) as record:
            if folder != league or not record.runs.last():  # a fund that ran before the league lives on in a member
                name = _BEFORE_THE_LEAGUE if folder == league else folder.name
                spent[name] = record.calls.spend("", this_month=this_month).period_micros
    return spent


def _daily_need(settings: Settings) -> Fraction:
    mandate, need = settings.terms.mandate, Fraction()
    for role in (*(role for role, _ in turns_of(mandate)), "manager", AUDIT):
        route = settings.file.models.route(role if role in (*ROLES, AUDIT) else "analyst")
        prices = (price for model in route if (price := model.price or look_up(model).price))
        need += Fraction(next(filter(None, (_INPUT_TOKENS_PER_OUTPUT * p.input + p.output for p in prices)), 0))
    return need / mandate.decide_every
