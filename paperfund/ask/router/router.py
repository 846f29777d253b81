"""Answers with no model, and only when it has accounted for every word. The tools' own sentences are the answer."""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from paperfund.ask.reasoner import Inquiry, Seen, gate_for, own_draft
from paperfund.ask.router.intents import Call, suggestions
from paperfund.ask.router.parsing import Known, parse
from paperfund.ask.router.plans import EXAMPLES, PlanReading, PlanThread, read_plan
from paperfund.ask.router.readings import WHICH_STOCK, Part, Previous, read
from paperfund.ask.router.words import has
from paperfund.ask.tools.evidence import ANY_TOPIC, Evidence
from paperfund.desk.review import Review, review
from paperfund.fund.decisions.meeting import RULES
from paperfund.fund.errors import FundError
from paperfund.gateway.calls import AuthoredReply
from paperfund.gateway.tool_loop import ToolCall, Turn

NO_ADVICE = "I cannot advise you on what to buy or sell."
_DECLINED = {
    r"\b(?:should|shall|ought|recommend|advi[cs]e|adviser|good time|worth (?:buying|selling)"
    r"|(?:what|which|stocks?|shares?|something) to (?:buy|sell))": NO_ADVICE,
    r"\bpredict\b|\b(?:will|going to)\b.*\b(?:be (?:worth|in|at|by)|go (?:up|down)|rise|fall|reach|crash)\b": (
        "I cannot predict that."
    ),
}
_COMMAND = (
    r"^\W*(?:please |now |can you |could you |(?:make|have|tell) the fund (?:to )?)*"
    r"(?:buy|sell|record|log|delete|remove|transfer|place|add|change|update|set)\b"
    r"|\b(?:record|log) (?:it|this|that)\W*$"
)
_ENTRY = re.compile(
    r"\W*(?:record|log) (?:a )?(?P<kind>buy|sell|dividend)(?: of)? (?P<quantity>[\d.]+) (?:shares (?:of )?)?"
    r"(?P<symbol>[\w.=-]+) at (?P<unit_price>[\d.]*\d) (?P<currency>[A-Za-z]{3}) on (?P<day>\d{4}-\d\d-\d\d)"
    r"(?:,? (?:with a )?fee of (?P<fee>[\d.]*\d))?\W*",
    re.I,
)
_READ_ONLY = "I cannot do that here: I only read, and I never trade."
_HOW_TO_CHANGE = "With no model, change a record with the paperfund property command, or the chat page's form."
_HOW_TO_RECORD = "What is the exact entry? Write it as: record buy quantity symbol at price currency on year-month-day."
_ADD_A_MODEL = "For questions in your own words, add a model with --model provider/model."
_NO_PORTFOLIO = "For more than plans, pass --fund or --portfolio."
_MOST_QUOTED = 6


class RoutedTurn(Turn):
    reading: str = ""
    suggestions: list[str] = []  # noqa: RUF012 (pydantic copies it)


@dataclass(frozen=True)
class _Route:
    calls: Sequence[Call] = ()
    reading: str = ""
    refusal: str = ""
    question: str = ""
    suggestions: Sequence[str] = ()


@dataclass(frozen=True)
class Router:
    tools: Container[str]
    names: Callable[[], Mapping[str, str]]
    accounts: Callable[[], Sequence[str]] = tuple

    def turn(self, inquiry: Inquiry, number: int, seen: Seen, *, is_last: bool) -> AuthoredReply[Turn]:
        route = self._route(inquiry)
        turn = RoutedTurn(reading=route.reading, suggestions=list(route.suggestions), question=route.question)
        if not seen:
            turn.calls = [
                ToolCall.model_validate({"tool": c.tool, "arguments": dict(c.arguments)}) for c in route.calls
            ]
            turn.answer = [route.refusal] * bool(route.refusal)
        else:
            results = {(each.tool, *sorted(each.arguments.items())): each.result for each in seen}
            found = ((results.get((call.tool, *sorted(call.arguments.items()))), call.focus) for call in route.calls)
            turn.answer = list(
                dict.fromkeys(line for result, focus in found if result for line in _lines(result, focus))
            )
        return AuthoredReply(turn, RULES)

    def review(self, inquiry: Inquiry, seen: Seen, paragraphs: Sequence[str]) -> Review:
        return as_stated(inquiry, seen, paragraphs)

    def _route(self, inquiry: Inquiry) -> _Route:
        known = Known({}, (), inquiry.today, inquiry.stated.currency)
        with suppress(FundError):  # the tool will meet the same trouble, and say what it is
            known = Known(self.names(), self.accounts(), inquiry.today, inquiry.stated.currency)
        # The conversation is read again from its start, so the router keeps no state.
        previous, thread = None, PlanThread()
        for exchange in inquiry.earlier:
            parts, _ = self._read(exchange.question, known, previous, thread)
            previous = Previous(
                parts[0] if len({part.question for part in parts}) == 1 else next(reversed(parts), None),
                exchange.answer,
            )
            thread.stock = next(iter(previous.stocks(known)), "") if parts else thread.stock
        question = inquiry.question
        if has(_COMMAND, question):
            return self._recording(question)
        parts, plan = self._read(question, known, previous, thread)
        if any(WHICH_STOCK in part.parsed.stocks for part in parts):
            return _Route(question="Which stock do you mean?")
        if parts:
            return _Route(
                [c for part in parts for c in part.calls], "; ".join(p.intent.reading(p.parsed) for p in parts)
            )
        if plan and not plan.unplaced:
            return _Route(plan.calls, plan.reading, plan.refusal, plan.question)
        return self._refusal(question, known, plan)

    def _read(
        self, question: str, known: Known, previous: Previous | None, thread: PlanThread
    ) -> tuple[list[Part], PlanReading | None]:
        # "And Nike?" goes on from a plan if that was the last thing asked, but is then no question on its own.
        parts = read(question, known, _Offered(self.tools, known.currency), previous)
        if parts and not (thread.is_waiting and parts[-1].parsed.concepts <= {"have"}):
            thread.calculators, thread.is_waiting = (), False
            return parts, None
        plan = read_plan(question, known, self.tools, thread)
        if not plan or plan.unplaced:
            thread.calculators, thread.is_waiting = (), False
        return [], plan

    def _refusal(self, question: str, known: Known, plan: PlanReading | None) -> _Route:
        parsed = parse(question, known)
        stock = next(iter([*parsed.stocks, *known.stocks]), "")
        stock = stock if re.fullmatch(r"[A-Z0-9.-]{1,12}", stock) else ""
        is_of_a_plan = plan is not None and (len(plan.unplaced) <= len(parsed.unplaced) or "summary" not in self.tools)
        plans = (
            [EXAMPLES[each.name].format(stock=stock or "AAPL") for each in plan.calculators]
            if plan and is_of_a_plan
            else []
        )
        nearest = [*plans, *suggestions(parsed, self.tools, stock)] if "summary" in self.tools else plans
        nearest = (nearest or [EXAMPLES[name] for name in ("tax", "offer", "retirement")])[:3]
        if declined := next(
            (words for pattern, words in _DECLINED.items() if has(pattern, question) and not plans), ""
        ):
            return _Route(refusal=declined, suggestions=nearest)
        words = plan.unplaced if plan and is_of_a_plan else parsed.unplaced
        quoted = ", ".join(f"“{word[:30]}”" for word in words[:_MOST_QUOTED])
        cause = f"I could not place {quoted}" if words else "I could not tell what that asks for"
        more = [_NO_PORTFOLIO] * (not plans and "summary" not in self.tools)
        return _Route(
            refusal=" ".join([f"With no model {cause}, so I have not answered.", _ADD_A_MODEL, *more]),
            suggestions=nearest,
        )

    def _recording(self, question: str) -> _Route:
        if has(r"\b(?:property|house|home|mortgage)\b", question) and "properties" in self.tools:
            return _Route(refusal=_HOW_TO_CHANGE)
        if "record_activity" not in self.tools or not has(r"\b(?:record|log)\b", question):
            return _Route(refusal=_READ_ONLY)
        if not (entry := _ENTRY.fullmatch(question)):
            return _Route(question=_HOW_TO_RECORD)
        given = {name: value for name, value in entry.groupdict().items() if value}
        return _Route([Call("record_activity", given | {"kind": given["kind"].lower()})])


@dataclass(frozen=True)
class _Offered:
    """Net worth is in dollars, and is known only where the property records are."""

    tools: Container[str]
    currency: str

    def __contains__(self, tool: object) -> bool:
        return tool in self.tools and (tool != "net_worth" or (self.currency == "USD" and "properties" in self.tools))


def own_wording(seen: Seen) -> list[str]:
    return list(dict.fromkeys(line for each in seen if each.result for line in each.result.lines))


def as_stated(inquiry: Inquiry, seen: Seen, lines: Sequence[str]) -> Review:
    gate = gate_for(inquiry, seen)
    return review({str(number): own_draft(gate, line) for number, line in enumerate(lines)})


def _lines(result: Evidence, focus: str) -> list[str]:
    """Another figure must not stand in for the one that was asked for."""
    if not focus:
        return result.lines
    unknown = "Nothing is known to be in that sector." if focus.startswith("sector:") else "That figure is not known."
    return result.by_topic.get(focus) or result.by_topic.get(ANY_TOPIC) or [unknown]
