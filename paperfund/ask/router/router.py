"""Keywords in place of a model: common questions go to the same tools, and the tools' own sentences answer them."""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

from paperfund.ask.reasoner import Inquiry, Seen, gate_for, own_draft
from paperfund.ask.router import keywords, plans
from paperfund.ask.router.keywords import has
from paperfund.ask.tools.periods import OTHER_PERIOD, periods_in
from paperfund.ask.tools.symbols import named_in
from paperfund.desk.review import Review, review
from paperfund.fund.decisions.meeting import RULES
from paperfund.fund.errors import FundError
from paperfund.gateway.calls import AuthoredReply
from paperfund.gateway.tool_loop import ToolCall, Turn

NO_ADVICE = "I cannot advise you on what to buy or sell. Here is how things stand."
_NO_PREDICTION = "I cannot predict that. Here is how things stand."
_UNROUTED = (
    "With no model I go by keywords, and I found none that I know. "
    "Ask about value, holdings, performance, dividends, fees, accounts, risk, a price or news; "
    "or tax, an offer or a home."
)
_NO_PORTFOLIO = "Ask about tax, a home, children or an offer. For more than plans, pass --fund or --portfolio."
_READ_ONLY = "I cannot do that here: I only read, and I never trade."
_PROPERTY = r"\b(?:property|house|home|mortgage)\b"
_HOW_TO_CHANGE = "With no model, change a record with the paperfund property command."
_DECLINED = {keywords.ADVICE: NO_ADVICE, keywords.PREDICTION: _NO_PREDICTION}

_ENTRY = re.compile(
    r"\b(?P<kind>buy|sell|dividend)\b(?: of)? (?P<quantity>[\d.]+) (?:shares (?:of )?)?(?P<symbol>[\w.=-]+) "
    r"at (?P<unit_price>[\d.]*\d) (?P<currency>[A-Za-z]{3}) on (?P<day>\d{4}-\d\d-\d\d)"
    r"(?:.*\bfee of (?P<fee>[\d.]*\d))?"
)
_HOW_TO_RECORD = "What is the exact entry? Write it as: record buy quantity symbol at price currency on year-month-day."


@dataclass(frozen=True)
class Router:
    tools: Container[str]
    names: Callable[[], Mapping[str, str]]

    def turn(self, inquiry: Inquiry, number: int, seen: Seen, *, is_last: bool) -> AuthoredReply[Turn]:
        if not seen:
            return AuthoredReply(self._route(inquiry), RULES)
        if any(each.result and each.result.worksheet for each in seen):
            opening = plans.caveats(inquiry, self.tools)
        else:
            opening = [words for pattern, words in _DECLINED.items() if has(pattern, inquiry.question)][:1]
        return AuthoredReply(Turn(answer=opening + own_wording(seen)), RULES)

    def review(self, inquiry: Inquiry, seen: Seen, paragraphs: Sequence[str]) -> Review:
        return as_stated(inquiry, seen, paragraphs)

    def _route(self, inquiry: Inquiry) -> Turn:
        question = inquiry.question
        if has(keywords.COMMAND, question):
            return self._recording(question)
        if plan := plans.route(inquiry, self.tools):
            return plan
        if has(_PROPERTY, question) and has(r"\b(?:update|set)\b|^\W*(?:please )?change\b", question):
            return Turn(answer=[_HOW_TO_CHANGE])
        return Turn(calls=[_call("properties")]) if has(r"\bpropert(?:y|ies)\b", question) else self._reading(inquiry)

    def _reading(self, inquiry: Inquiry) -> Turn:
        question, earlier = inquiry.question, inquiry.earlier
        if "summary" not in self.tools:
            return Turn(answer=[_NO_PORTFOLIO])
        routes = keywords.routes_in(question, self.tools)
        if earlier and earlier[-1].status == "question":
            waiting = keywords.routes_in(earlier[-1].question, self.tools)
            if set(routes) <= set(waiting):  # it replies to our question, and has not moved on
                question, routes = f"{question} {earlier[-1].question}", waiting
        if not routes and has(keywords.FOLLOW_UP, question):
            routes = next(filter(None, (keywords.routes_in(e.question, self.tools) for e in reversed(earlier))), [])
        symbols = self._symbols(question, routes)
        if not symbols and earlier and has(r"\b(?:it|its|that stock|them)\b", question):
            symbols = self._symbols(earlier[-1].question, routes)
        if symbols:  # the whole portfolio's figures would pass for the stock's
            routes = list(
                dict.fromkeys("holdings" if r in ("summary", "performance") else r for r in routes or ["holdings"])
            )
        elif has(keywords.ADVICE, question) and not routes:
            routes = ["risk"]
        if doubt := _doubt(question, routes, symbols):
            return Turn(question=doubt)
        calls = [_call(route, **given) for route in routes for given in _arguments(route, question, symbols, inquiry)]
        return Turn(calls=calls) if calls else Turn(answer=[_UNROUTED])

    def _symbols(self, question: str, routes: list[str]) -> list[str]:
        try:
            known = named_in(question, self.names())
        except FundError:
            known = []  # the tool will meet the same trouble, and say what it is
        if "exchange_rate" in routes or question.isupper():
            return known
        # Capitals are a ticker only where something else says that a stock is meant.
        is_of_a_stock = routes or len(question.split()) < 4 or has(rf"\b(?:my|have|got)\b|{keywords.ADVICE}", question)
        typed = keywords.tickers_in(question) if is_of_a_stock else []
        return list(dict.fromkeys([*known, *typed])) or keywords.company_in(question)

    def _recording(self, question: str) -> Turn:
        if has(_PROPERTY, question):
            return Turn(answer=[_HOW_TO_CHANGE])
        if "record_activity" not in self.tools or not has(r"\b(?:record|log)\b", question):
            return Turn(answer=[_READ_ONLY])
        if not (entry := _ENTRY.search(question)):
            return Turn(question=_HOW_TO_RECORD)
        return Turn(calls=[_call("record_activity", **entry.groupdict())])


def own_wording(seen: Seen) -> list[str]:
    return list(dict.fromkeys(line for each in seen if each.result for line in each.result.lines))


def as_stated(inquiry: Inquiry, seen: Seen, lines: Sequence[str]) -> Review:
    gate = gate_for(inquiry, seen)
    return review({str(number): own_draft(gate, line) for number, line in enumerate(lines)})


def _doubt(question: str, routes: list[str], symbols: list[str]) -> str:
    if not symbols and {"history", "quote", "news"} & set(routes):
        return "Which stock do you mean?"
    if "exchange_rate" in routes and len(keywords.currencies_in(question)) < 2:
        return "Between which currencies? Give their codes, as in EUR to USD."
    is_of_a_period = {"performance", "dividends", "activities"} & set(routes)
    if is_of_a_period and OTHER_PERIOD.search(question) and not (periods_in(question) or has("last year", question)):
        return "I have no such period. Will this week, this month, this year, a calendar year or all time do?"
    return ""


def _arguments(route: str, question: str, symbols: list[str], inquiry: Inquiry) -> Iterator[Mapping[str, str | None]]:
    day, periods = keywords.day_in(question, inquiry.today), keywords.periods_asked(question, inquiry.today)
    category = keywords.category_in(question)
    for symbol in symbols or [""]:
        if route in ("dividends", "activities"):
            chosen = {"category": category} if route == "activities" else {}
            yield from ({"symbol": symbol, "period": period} | chosen for period in periods)
        elif route in ("holdings", "quote", "news", "history"):
            yield {"symbol": symbol, "side": category if route == "history" and category in ("buy", "sell") else None}
    if route == "performance":
        yield from ({"period": period} for period in periods)
    elif route == "exchange_rate":
        yield dict(zip(("sell", "buy"), keywords.currencies_in(question), strict=False)) | {"day": day}
    elif route == "memory":
        yield {"query": question[:500]}
    elif route in ("summary", "accounts", "risk", "scorecard", "decision"):
        yield {"day": day} if route == "decision" else {}


def _call(tool: str, **arguments: str | None) -> ToolCall:
    return ToolCall.model_validate({"tool": tool, "arguments": arguments})
