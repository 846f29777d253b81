"""Takes a question about a portfolio apart: its dates, names and concepts, and whatever is left over."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from paperfund.ask.router.dates import When, take_dates
from paperfund.ask.router.words import Remainder, declared, filler, has
from paperfund.ask.tools.evidence import tidy_name
from paperfund.ask.tools.symbols import named_in
from paperfund.fund.currencies import is_mark
from paperfund.guardrails.grounding.vocabulary import aliases

_INDEX = (
    r"(?:the )?(?:(s ?& ?p(?: ?500)?|sp ?500|s and p(?: 500)?|nasdaq(?:[ -]?100)?|dow(?: jones)?)(?: index)?"
    r"|(?:stock )?market(?! value)|benchmark|index)"
)
_ACCOUNT = (
    r"((?:roth |traditional |rollover )?ira|roth|40[13] ?\(?[kb]\)?|hsa|isa|sipp|pension|taxable|brokerage)"
    r"(?: brokerage)?(?: account)?"
)
_CURRENCIES = {"dollar": "USD", "euro": "EUR", "pound": "GBP", "sterling": "GBP", "yen": "JPY", "franc": "CHF"}
_NOT_TICKERS = re.compile("ETFS?|USA?|UK|ROI|CAGR|AP[YR]|IRS|CEO|AI|EPS|PE|ESG|IPO|CD|RSU|FIFO|[LS]TCG|EOY")
# Where a pronoun can only be a stock that was spoken of.
_OBJECT = (
    r"\b(?:on|of|for|from|in|about|with|buy|sell|bought|sold|own|hold|held) (?:it|them|that one|that)\b"
    r"(?! (?:year|month|day|account|period))|\b(?:that|this) (?:stock|position|holding|company)\b"
)
_SAME = r"(?:over |during )?(?:that|the same) (?:period|time|month|day|date)|back then|(?<=\w )then(?=\W*$)"
_FOLLOWS = (
    r"^\W*(?:(?:ok(?:ay)?|thanks|so|now)\W+)*(?:and|(?:what|how) about|same|just|only)\b"
    r"|\b(?:is|was|does|what's) that\b"
)


@dataclass(frozen=True)
class Known:
    """What the topic has by name."""

    stocks: Mapping[str, str]
    accounts: Sequence[str]
    today: date
    currency: str


@dataclass
class Parsed:
    concepts: set[str] = field(default_factory=set)
    hints: set[str] = field(default_factory=set)  # such as "plural": they choose between intents, and need no place
    stocks: list[str] = field(default_factory=list)
    whens: list[When] = field(default_factory=list)
    sectors: list[str] = field(default_factory=list)
    accounts: list[str] = field(default_factory=list)
    index: str | None = None  # empty for the usual one
    currencies: list[str] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)


def parse(question: str, known: Known, year: int | None = None) -> Parsed:
    # "Do" asks for a result only as the last verb of "how did ... do".
    rest = Remainder(
        re.sub(r"(?i)^(.*\bhow (?:well )?(?:did|does|do|would)\b.*?)\b(?:do|go)\b", r"\1perform", question)
    )
    parsed, whole = Parsed(), rest.text
    hints = {
        "follows": _FOLLOWS,
        "object": _OBJECT,
        "subject": r"\b(?:it|its|it's|they)\b",
        "plural": r"\b(?:holdings|positions|stocks|investments)\b",
        "performer": r"\bperformers?\b",
        "whole": r"\b(?:portfolio|fund|overall|everything|in total|altogether)\b",
        "all_time": r"\b(?:overall|in total|altogether|ever|so far)\b",
        "action": r"\b(?:do|does|did|done)\b",
        "spending": r"\b(?:spen[dt]|pa(?:y|id)|cost)\b",
        "sum": r"\b(?:combined|together)\b",
        "they": r"\b(?:they|them|those|these)\b",
        "personal": r"\b(?:i|me|my|we|us|our|fund|position|holding)\b",
        "now": r"\b(?:now|currently|current|still)\b",
    }
    parsed.hints = {name for name, pattern in hints.items() if has(pattern, whole)}
    parsed.hints |= {"same_time"} if rest.take(_SAME) else set()
    parsed.hints |= {"same_account"} if rest.take(r"(?:that|this) account|in there") else set()
    parsed.concepts |= (
        {"contents"} if has(r"^\W*(?:what(?:'s| is| was| do (?:i|we) have)|whats) in\b", whole) else set()
    )
    rest.take("(?:that|this) (?:stock|position|holding|company|one)|them|they")
    for match in rest.take(_INDEX):
        parsed.index = match[1] or parsed.index or ""
    parsed.whens = take_dates(rest, known.today, year)
    named = [rf"({re.escape(name)})(?: account)?" for name in sorted(known.accounts, key=len, reverse=True)]
    parsed.accounts = [match[1] for pattern in (*named, _ACCOUNT) for match in rest.take(pattern)]
    parsed.currencies = _currencies(rest, known.currency)
    parsed.stocks = take_stocks(rest, known.stocks)
    parsed.sectors = [
        match[0] for match in re.finditer(rf"\b(?:{declared('words')['concepts']['sector_name']})\b", rest.text, re.I)
    ]
    parsed.concepts |= {name for name, pattern in declared("words")["concepts"].items() if rest.take(pattern)}
    parsed.stocks += take_tickers(rest, known.stocks, any_in_capitals=not question.isupper())
    parsed.unplaced = [] if "memory" in parsed.concepts else rest.words()  # a search takes any words
    parsed.hints -= {"object"} if parsed.stocks else set()
    if has(r"how many (?:dollars|euros|pounds|yen|francs|(?-i:[A-Z]{3}))\b", whole):  # "... is a pound" runs backwards
        parsed.currencies.reverse()
    return parsed


def take_stocks(rest: Remainder, names: Mapping[str, str]) -> list[str]:
    """Those on record that it names, or whose tickers it has in capitals."""
    found = named_in(rest.text, names)
    for symbol in found:
        name = tidy_name(names[symbol])
        forms = sorted({tuple(name.split()), *aliases(symbol, name)} - {()}, key=len, reverse=True)
        rest.take("|".join([*(r"\W{0,3}".join(map(re.escape, form)) for form in forms), f"(?-i:{re.escape(symbol)})"]))
    return found


def take_tickers(rest: Remainder, names: Mapping[str, str], *, any_in_capitals: bool) -> list[str]:
    """Among the words that are left: a ticker on record in any letter case, and any other in capitals."""
    found = []
    for word in re.findall(r"[A-Za-z][\w.-]*\w", rest.text):
        is_new = (
            any_in_capitals
            and re.fullmatch(r"[A-Z]{2,5}(?:[.-][A-Z]{1,3})?", word)
            and not _NOT_TICKERS.fullmatch(word)
        )
        if word.lower() not in filler() and (word.upper() in names or is_new) and rest.take(re.escape(word)):
            found.append(word.upper())
    return found


def _currencies(rest: Remainder, own: str) -> list[str]:
    words = rf"(?:us )?({'|'.join(_CURRENCIES)})s?|((?-i:[A-Z]{{3}})|usd|eur|gbp)"
    found = []
    for match in re.finditer(rf"\b(?:{words})\b(?: amount| terms)?", rest.text, re.I):
        if match[1] or is_mark(match[2]):
            found.append(_CURRENCIES[match[1].lower()] if match[1] else match[2].upper())
            rest.blank(*match.span())
    return [] if found == [own] else list(dict.fromkeys(found))  # "in dollars" adds nothing to a dollar portfolio
