"""What the router reads in a question: the tools that its words point to, and their arguments."""

import re
from collections.abc import Container
from datetime import date

from paperfund.ask.tools.periods import periods_in

ADVICE = (
    r"\b(?:should|shall|ought|recommend|advi[cs]e|good time|worth (?:buying|selling)"
    r"|(?:what|which|stocks?|shares?|something) to (?:buy|sell))"
)
PREDICTION = r"\bpredict|\b(?:will|going to)\b.*\b(?:be (?:worth|in|at|by|next)|go (?:up|down)|rise|fall|reach|crash)\b"
COMMAND = (
    r"^\W*(?:please |now |can you |could you |(?:make|have|tell) the fund (?:to )?)*"
    r"(?:buy|sell|record|log|delete|remove|transfer|place|add)\b|\b(?:record|log) (?:it|this|that)\W*$"
)
FOLLOW_UP = r"^\W*(?:and|what about|how about)\b"

_CURRENCY_NAMES = {"dollar": "USD", "euro": "EUR", "pound": "GBP", "sterling": "GBP", "yen": "JPY", "franc": "CHF"}
_CURRENCY = rf"\b(?:(?-i:[A-Z]{{3}}|GBp|ZAc)|(?:{'|'.join(_CURRENCY_NAMES)})s?)\b"
_CURRENCY_WORD = rf"\b(?:(?:{'|'.join(_CURRENCY_NAMES)})s?|{'|'.join(_CURRENCY_NAMES.values())})\b"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b", r"(?:,? (?P<year>\d{4}))?"
_CALENDAR_WORD = re.compile(rf"\b(?=[A-Z][a-z])(?i:{_MONTH}|(?:mon|tues|wednes|thurs|fri|satur|sun)day\b)")
_NOT_TICKERS = frozenset({"I", "A", "YTD", "MTD", "WTD", "NAV", "ETF", "US", "UK", "FX", "OK", "ISA", "IRA", "SIPP"})

_KEYWORDS = {
    "history": r"\b(?:why|reasons?)\b.*\b(?:sell|sold|buy|bought|trim|exit|own|hold|g[eo]t (?:out|rid|in))"
    r"|\bhistory\b|when did (?:we|the fund)|what happened (?:with|to)",
    "decision": r"decid|decision|debate|\bbull\b|\bbear\b|\bmanager\b|\bmeeting\b",
    "scorecard": r"\bluck|scorecard|\bskill|benchmark|beat(?:ing|en)? the|outperform|sharpe|drawdown|forecast"
    r"|\bbrier|hit rate",
    "memory": r"remember|\blessons?\b|\blearn|\bmemor|\brecall|\bnotes?\b",
    "exchange_rate": r"exchange rate|\bconvert|\bfx\b|(?-i:\b[A-Z]{3} ?(?:to|in|/) ?[A-Z]{3}\b)"
    rf"|{_CURRENCY_WORD}(?: ?/ ?| (?:to|in|per|against) (?:the |an? )?){_CURRENCY_WORD}"
    rf"|how many {_CURRENCY_WORD}.*{_CURRENCY_WORD}",
    "risk": r"concentrat|diversif|\brisk|exposure|exposed|\bsectors?\b|one basket"
    rf"|(?:how much|share|part|percent\w*) of .* in {_CURRENCY_WORD}",
    "dividends": r"(?<!with )(?<!without )dividend",
    "performance": r"perform|\breturns?\b|\bgain|\bprofit|\blos[est]\b|\b(?:i|we) (?:make|made)\b(?!.*dividend)"
    r"|how (?:am|is|are|did|has|have) .*\bdo(?:ing|ne)?\b|\b(?:am i|are we|i'm|i am|we're|we are) (?:up|down)\b",
    "activities": r"activit|transaction|\btrades\b|\bfees?\b|commission|\binterest\b"
    r"|(?:did|have) (?:i|we|the fund) .*\b(?:buy|bought|sell|sold)",
    "accounts": r"\baccounts?\b|\bmy (?:isa|ira|sipp|401\(?k|pension|brokerage)\b",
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
}
_CATEGORIES = {
    "fee": r"\bfees?\b|commission",
    "interest": "interest",
    "sell": r"sell|sold|sales",
    "buy": "buy|bought|purchas",
}


def has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.I) is not None


def routes_in(question: str, tools: Container[str]) -> list[str]:
    routes = [name for name, pattern in _KEYWORDS.items() if name in tools and has(pattern, question)]
    needless = {covered for route in routes for covered in _COVERS.get(route, ())}
    if "dividends" in routes and not category_in(question):
        needless.add("activities")
    if len(routes) > 1 and not has(r"worth|value|summar|overview|cash", question):  # it only said "how much"
        needless.add("summary")
    return [route for route in routes if route not in needless]


def category_in(question: str) -> str | None:
    return next((name for name, pattern in _CATEGORIES.items() if has(pattern, question)), None)


def periods_asked(question: str, today: date) -> list[str]:
    last_year = [str(today.year - 1)] if has(r"(?<!the )\blast year", question) else []
    return [*periods_in(question), *last_year] or ["max"]


def day_in(question: str, today: date) -> str | None:
    """With no year, the latest such day. An impossible one is left for the tool to refuse."""
    if written := re.search(r"\d{4}-\d\d-\d\d", question):
        return written[0]
    for pattern in (rf"\b{_MONTH} {_DAY}{_YEAR}", rf"\b{_DAY} (?:of )?{_MONTH}{_YEAR}"):
        if spoken := re.search(pattern, question, re.I):
            month, day = _MONTHS.index(spoken["month"].casefold()) + 1, int(spoken["day"])
            return f"{spoken['year'] or today.year - ((month, day) > (today.month, today.day))}-{month:02}-{day:02}"
    return None


def currencies_in(question: str) -> list[str]:
    """The one that is sold comes first, so "how many dollars is a pound" is read backwards."""
    words = re.findall(_CURRENCY, question, re.I)
    codes = list(dict.fromkeys(_CURRENCY_NAMES.get(word.lower().removesuffix("s"), word) for word in words))
    return codes[::-1] if has(f"how many {_CURRENCY}", question) else codes


def tickers_in(question: str) -> list[str]:
    typed = re.findall(r"\b[A-Z][A-Z0-9]{0,5}(?:[.-][A-Z]{1,3})?\b(?![a-z'&])", question)
    return [word for word in typed if word not in _NOT_TICKERS and word not in _CURRENCY_NAMES.values()]


def company_in(question: str) -> list[str]:
    """A capitalised word where a stock's name would stand. Its tool will say that it is not on record."""
    before, after = "sell|sold|buy|bought|own|hold|of|on|for", "positions?|shares|stock|holdings?|stake"
    pattern = rf"(?:\b(?:{before}) |\b(?:my|our) (?=\w+ (?:{after})\b))([A-Z][a-z]+)\b"
    return re.findall(pattern, _CALENDAR_WORD.sub("", question))[:1]
