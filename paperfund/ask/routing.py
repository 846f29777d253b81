"""Keywords in place of a model: common questions go to the same tools, and the tools' own sentences answer them."""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass

from paperfund.ask.periods import periods_in
from paperfund.ask.reasoning import Inquiry, Seen
from paperfund.ask.symbols import named_in
from paperfund.fund.decisions import RULES
from paperfund.fund.errors import FundError
from paperfund.gateway.calls import Answer
from paperfund.gateway.tool_loop import ToolCall, Turn
from paperfund.guardrails.grounding.verdicts import Verdict

NO_ADVICE = "I cannot advise you on what to buy or sell. Here is how things stand."
_UNROUTED = (
    "With no model I go by keywords, and I found none that I know. "
    "Ask about value, holdings, performance, dividends, fees, accounts, risk, a price or news."
)
_READ_ONLY = "I cannot do that here: I only read, and I never trade."

_KEYWORDS = {
    "history": r"\bwhy\b.*\b(?:sell|sold|buy|bought|trim|exit|own|hold)|\bhistory\b|when did (?:we|the fund)",
    "decision": r"decid|decision|debate|\bbull\b|\bbear\b|\bmanager\b|\bmeeting\b",
    "scorecard": r"\bluck|scorecard|\bskill|benchmark|beat the|sharpe|drawdown|forecast|\bbrier|hit rate",
    "memory": r"remember|\blessons?\b|\blearn|\bmemor|\brecall|\bnotes?\b",
    "exchange_rate": r"exchange rate|\bconvert|\bfx\b|(?-i:\b[A-Z]{3} ?(?:to|in|/) ?[A-Z]{3}\b)",
    "risk": r"concentrat|diversif|\brisk|exposure|exposed|\bsectors?\b|one basket",
    "dividends": r"(?<!with )(?<!without )dividend",
    "performance": r"perform|\breturns?\b|\bgain|\bprofit|\blos[ts]\b"
    r"|how (?:am|is|are|did|has|have) .*\bdo(?:ing|ne)?\b",
    "activities": r"activit|transaction|\btrades\b|\bfees?\b|commission|\binterest\b"
    r"|(?:did|have) .*\b(?:buy|bought|sell|sold)",
    "accounts": r"\baccounts?\b",
    "news": r"\bnews\b|headline",
    "quote": r"\bprice\b|\bquote|trading at",
    "holdings": r"\bhold|\bown\b|\bpositions?\b|\bshares\b|allocation|\bweight|invested in|what(?:'s| is) in\b",
    "summary": r"\bworth\b|\bvalue\b|summar|overview|\bcash\b|\bnav\b"
    r"|how much (?:money )?(?:do|have|is)|\bdebts?\b|\bowe\b",
}
# A route makes those after it needless, where the same words set off both.
_COVERS = {
    "history": ("activities", "holdings", "performance"),
    "scorecard": ("performance",),
    "memory": ("performance", "holdings", "activities", "history"),
    "accounts": ("summary", "holdings"),
    "exchange_rate": ("quote", "summary"),
    "quote": ("holdings", "summary"),
    "risk": ("holdings",),
    "dividends": ("activities",),
}
_CATEGORIES = {
    "fee": r"\bfees?\b|commission",
    "interest": "interest",
    "sell": r"sell|sold|sales",
    "buy": "buy|bought|purchas",
}
_ADVICE = r"\b(?:should|shall|ought|recommend|advi[cs]e|good time|worth (?:buying|selling)|what to (?:buy|sell))"
_COMMAND = r"^\W*(?:please |now |can you |could you )*(?:buy|sell|record|log|delete|remove|transfer|place|add)\b"
_ENTRY = re.compile(
    r"\b(?P<kind>buy|sell|dividend)\b(?: of)? (?P<quantity>[\d.]+) (?:shares (?:of )?)?(?P<symbol>[\w.=-]+) "
    r"at (?P<unit_price>[\d.]*\d) (?P<currency>[A-Za-z]{3}) on (?P<day>\d{4}-\d\d-\d\d)"
    r"(?:.*\bfee of (?P<fee>[\d.]*\d))?"
)
_HOW_TO_RECORD = "What is the exact entry? Write it as: record buy QUANTITY SYMBOL at PRICE CURRENCY on YYYY-MM-DD."
_NOT_TICKERS = frozenset({"I", "A", "YTD", "MTD", "WTD", "NAV", "ETF", "US", "FX", "OK"})


@dataclass(frozen=True)
class Router:
    tools: Container[str]
    names: Callable[[], Mapping[str, str]]

    def turn(self, inquiry: Inquiry, number: int, seen: Seen, *, is_last: bool) -> Answer[Turn]:
        if not seen:
            return Answer(self._route(inquiry), RULES)
        declined = [NO_ADVICE] if _has(_ADVICE, inquiry.question) else []
        return Answer(Turn(answer=declined + own_wording(seen)), RULES)

    def repair(self, inquiry: Inquiry, seen: Seen, unsupported: Mapping[str, Verdict]) -> Mapping[str, str]:
        return {}

    def _route(self, inquiry: Inquiry) -> Turn:
        question = inquiry.question
        if inquiry.earlier and inquiry.earlier[-1].status == "question":
            question = f"{question} {inquiry.earlier[-1].question}"
        if _has(_COMMAND, question):
            return self._recording(question)
        routes = self._routes(question)
        if not routes and inquiry.earlier and _has(r"^\W*(?:and|what about|how about)\b", question):
            routes = self._routes(inquiry.earlier[-1].question)
        symbols = self._symbols(question, routes)
        if not symbols and inquiry.earlier and _has(r"\b(?:it|its|that stock|them)\b", question):
            symbols = self._symbols(inquiry.earlier[-1].question, routes)
        if symbols:  # the whole portfolio's figures would pass for the stock's
            routes = list(
                dict.fromkeys("holdings" if r in ("summary", "performance") else r for r in routes or ["holdings"])
            )
        elif _has(_ADVICE, question) and not routes:
            routes = ["risk"]
        if not symbols and {"history", "quote", "news"} & set(routes):
            return Turn(question="Which stock do you mean?")
        if "exchange_rate" in routes and len(_currencies(question)) < 2:
            return Turn(question="Between which currencies? Give their codes, as in EUR to USD.")
        calls = [_call(route, **given) for route in routes for given in _arguments(route, question, symbols, inquiry)]
        return Turn(calls=calls) if calls else Turn(answer=[_UNROUTED])

    def _routes(self, question: str) -> list[str]:
        routes = [name for name, pattern in _KEYWORDS.items() if name in self.tools and _has(pattern, question)]
        routes = [route for route in routes if not any(route in _COVERS.get(other, ()) for other in routes)]
        is_only_how_much = len(routes) > 1 and not _has(r"worth|value|summar|overview|cash", question)
        return [route for route in routes if not (route == "summary" and is_only_how_much)]

    def _symbols(self, question: str, routes: list[str]) -> list[str]:
        question = re.sub(r"\b(?:Monday|(?:Tues|Wednes|Thurs|Fri|Satur|Sun)day)\b", "", question)
        try:
            known = named_in(question, self.names())
        except FundError:
            known = []  # the tool will meet the same trouble, and say what it is
        if "exchange_rate" in routes or question.isupper():
            return known
        typed = re.findall(r"\b[A-Z][A-Z0-9]{0,5}(?:[.-][A-Z]{1,3})?\b(?![a-z'&])", question)
        found = list(dict.fromkeys([*known, *(word for word in typed if word not in _NOT_TICKERS)]))
        return found or re.findall(r"\b(?:sell|sold|buy|bought|own|hold|of|on|for) ([A-Z][a-z]+)\b", question)[:1]

    def _recording(self, question: str) -> Turn:
        if "record_activity" not in self.tools or not _has(r"\b(?:record|log)\b", question):
            return Turn(answer=[_READ_ONLY])
        if not (entry := _ENTRY.search(question)):
            return Turn(question=_HOW_TO_RECORD)
        return Turn(calls=[_call("record_activity", **entry.groupdict())])


def own_wording(seen: Seen) -> list[str]:
    return list(dict.fromkeys(line for each in seen if each.result for line in each.result.lines))


def _arguments(route: str, question: str, symbols: list[str], inquiry: Inquiry) -> Iterator[Mapping[str, str | None]]:
    day = next(iter(re.findall(r"\d{4}-\d\d-\d\d", question)), None)
    last_year = [str(inquiry.today.year - 1)] if _has(r"(?<!the )\blast year", question) else []
    periods = [*periods_in(question), *last_year] or ["max"]
    category = next((name for name, pattern in _CATEGORIES.items() if _has(pattern, question)), None)
    for symbol in symbols or [""]:
        if route in ("dividends", "activities"):
            chosen = {"category": category} if route == "activities" else {}
            yield from ({"symbol": symbol, "period": period} | chosen for period in periods)
        elif route in ("holdings", "quote", "news", "history"):
            yield {"symbol": symbol, "side": category if route == "history" and category in ("buy", "sell") else None}
    if route == "performance":
        yield from ({"period": period} for period in periods)
    elif route == "exchange_rate":
        yield dict(zip(("sell", "buy"), _currencies(question), strict=False)) | {"day": day}
    elif route == "memory":
        yield {"query": question[:500]}
    elif route in ("summary", "accounts", "risk", "scorecard", "decision"):
        yield {"day": day} if route == "decision" else {}


def _currencies(question: str) -> list[str]:
    return re.findall(r"\b(?:[A-Z]{3}|GBp|ZAc)\b", question)


def _call(tool: str, **arguments: str | None) -> ToolCall:
    return ToolCall.model_validate({"tool": tool, "arguments": arguments})


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.I) is not None
