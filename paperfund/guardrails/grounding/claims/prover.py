"""Tests claims against a briefing's facts."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from paperfund.fund.analysis.facts import Fact, show_value
from paperfund.fund.decisions.meeting import Passage
from paperfund.fund.market_data import Company
from paperfund.guardrails.grounding.claims.language import BadClaim, ComparisonClaim, RankClaim, parse
from paperfund.guardrails.grounding.claims.sentences import Printer

_OPERATORS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


@dataclass(frozen=True)
class Prover:
    facts: Mapping[str, Fact]  # by id
    shortlist: Sequence[Company]
    printer: Printer
    groups: Sequence[str] = ("shortlist", "holdings", "sector")  # those whose members are all known

    def prove(self, written: str) -> Passage:
        """The claim's sentence. Raises BadClaim unless it is true."""
        claim = parse(written, self.facts, self.printer.currency)
        if isinstance(claim, ComparisonClaim):
            return self._compare(claim)
        return self._rank(claim) if isinstance(claim, RankClaim) else self.printer.fact(claim)

    def peer_ids(self, written: str) -> list[str]:
        """The ids of the facts that a rank claim was tested against, which its sentence does not cite."""
        claim = parse(written, self.facts, self.printer.currency)
        if not isinstance(claim, RankClaim):
            return []
        metrics = [claim.fact.metric, *["shares_held"] * (claim.group == "holdings")]
        return [f"{member}.{metric}" for member in self._group(claim)[0] for metric in metrics]

    def _compare(self, claim: ComparisonClaim) -> Passage:
        fact, other = claim.fact, claim.other
        if not _OPERATORS[claim.operator](_exact(fact), _exact(other) if isinstance(other, Fact) else other):
            raise BadClaim("false_comparison", self._values(fact, *[other] if isinstance(other, Fact) else []))
        if isinstance(other, Fact):
            return self.printer.against_fact(fact, other)
        return self.printer.against_number(fact, other)

    def _rank(self, claim: RankClaim) -> Passage:
        """Ranks among the group's members that have the fact. Members that tie share the place."""
        fact, (members, noun, place) = claim.fact, self._group(claim)
        if fact.subject not in members:
            raise BadClaim("false_comparison", f"{fact.subject} is not {place or 'among the holdings'}")
        peer_facts = [each for member in members if (each := self.facts.get(f"{member}.{fact.metric}"))]
        leader = (max if claim.highest else min)(peer_facts, key=_exact)
        if leader.value != fact.value:
            raise BadClaim("false_comparison", self._values(fact, leader))
        if len(peer_facts) == 1:
            return self.printer.alone(fact, place or "among the holdings")
        words = ["the", str(len(peer_facts)), noun, place, "that report it" if len(peer_facts) < len(members) else ""]
        tied = sum(each.value == fact.value for each in peer_facts) > 1
        return self.printer.rank(fact, claim.highest, tied, " ".join(filter(None, words)))

    def _group(self, claim: RankClaim) -> tuple[list[str], str, str]:
        """The group's members, and the noun and the phrase that describe it in a sentence."""
        subject = claim.fact.subject
        if claim.group not in self.groups:
            raise BadClaim("no_fact", f"the facts here do not rank the {claim.group}")
        if claim.group == "holdings":
            held = [f.subject for f in self.facts.values() if f.metric == "shares_held" and f.value]
            return held, "holdings", ""
        if subject in self.printer.sectors:
            return sorted(self.printer.sectors), "sectors", "on the shortlist"
        sector = next((company.sector for company in self.shortlist if company.ticker == subject), None)
        if claim.group == "sector" and sector:
            peers = [company.ticker for company in self.shortlist if company.sector == sector]
            return peers, "stocks", f"in {sector} on the shortlist"
        return [company.ticker for company in self.shortlist], "", "on the shortlist"

    def _values(self, *facts: Fact) -> str:
        metrics, currency = self.printer.metrics, self.printer.currency
        return ", and ".join(f"{f.id} is {show_value(f.value, metrics[f.metric], currency, 2)}" for f in facts)


def _exact(fact: Fact) -> Decimal:
    return Decimal(str(fact.value))
