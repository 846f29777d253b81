"""Reads a question about a portfolio in the light of the one before it."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

from paperfund.ask.router.dates import When
from paperfund.ask.router.intents import Call, Intent, match
from paperfund.ask.router.parsing import Known, Parsed, parse
from paperfund.ask.tools.symbols import named_in

# Where one question ends and another begins.
_BREAK = re.compile(r"(?i)(?<=[?.!;]) +(?=[A-Za-z])|(?:,|,? and) (?=(?:what|how|which|when|why|who|did|is|am)\b)")
WHICH_STOCK = "?"  # stands for the stock in a question that needs one and names none
_ENDS = {"most", "least"}
_REFERRING = {"object", "same_time", "whole", "all_time", "now"}
_OF_THE_FUND = {"hold", "stocks", "cash", "beat", "luck", "decision", "which"}
_WEAK = {"how_much", "have", "which", "stocks", "contents"}
# Each of these is a question by itself, so several can be listed in one.
_LISTABLE = {"price", "news", "dividends", "fees", "interest", "value", "cash"}


@dataclass(frozen=True)
class Part:
    intent: Intent
    parsed: Parsed
    question: str

    @property
    def calls(self) -> list[Call]:
        return self.intent.calls(self.parsed, self.question)


@dataclass(frozen=True)
class Previous:
    part: Part | None  # None if it was not understood, or was about a plan
    answer: str = ""

    def stocks(self, known: Known) -> list[str]:
        """Those that it asked about, or the one that an answer such as "NKE did worst" led with."""
        if not self.part or self.part.parsed.stocks:
            return self.part.parsed.stocks if self.part else []
        leads = self.part.intent.focus in ("first", "last", "largest", "smallest") and len(self.part.calls) == 1
        named = named_in(self.answer.partition("\n")[0], known.stocks) if leads else []
        return named if len(named) == 1 else []


def read(question: str, known: Known, tools: Container[str], previous: Previous | None) -> list[Part]:
    """Empty unless every part of it is understood."""
    parts: list[Part] = []
    for text in _BREAK.split(question):
        parsed = parse(text, known, _year(previous))
        if parsed == Parsed(hints=parsed.hints) and not parsed.hints & _REFERRING:
            continue  # such as "Thanks."
        if previous and not previous.part and _is_fragment(text, parsed):
            return []
        if not (found := _one(text, parsed, known, tools, previous) or list(_listed(text, parsed, tools))):
            return []
        parts += found
        previous = Previous(found[-1])
    return parts


def _is_fragment(text: str, parsed: Parsed) -> bool:
    """Such as "worst?" or "dividends?", which take their subject from the question before."""
    ranks = {"best", "worst", "first", "last", *_ENDS}
    if parsed.stocks or "performer" in parsed.hints:
        return False
    if parsed.concepts & ranks and parsed.concepts <= ranks | {"which"}:
        return True
    return len(text.split()) < 3 and not {"personal", "whole"} & parsed.hints


def _one(text: str, parsed: Parsed, known: Known, tools: Container[str], previous: Previous | None) -> list[Part]:
    for candidate in _candidates(parsed, known, tools, previous):
        meanings = [found for each in _with_open_subject(candidate, previous) if (found := match(each, tools))]
        if meanings:
            return [Part(intent, _with_open_period(intent, taken, previous), text) for intent, taken in meanings]
    if {"price", "news", "why"} & parsed.concepts and (found := match(replace(parsed, stocks=[WHICH_STOCK]), tools)):
        return [] if parsed.stocks else [Part(*found, text)]
    return []


def _candidates(parsed: Parsed, known: Known, tools: Container[str], previous: Previous | None) -> Iterator[Parsed]:
    hints, is_bare = parsed.hints, parsed.concepts <= {"which", "stocks", "percent", *_ENDS}
    if not (previous and previous.part):
        refers_back = {"object", "same_time", "same_account", *(("subject", "follows") if previous else ())}
        if not hints & refers_back and not (previous and not parsed.concepts):
            yield parsed
        return
    before = previous.part.parsed
    if not (resolved := _with_pronouns(parsed, previous.part, previous.stocks(known), "history" in tools)):
        return
    parsed, whens = resolved, _whens(parsed, before)
    if "same_time" in hints and not whens:
        return
    goes_on = is_bare or "follows" in parsed.hints
    accounts = before.accounts if (goes_on and "whole" not in hints) or "same_account" in hints else []
    whens = whens if goes_on or "same_time" in hints else parsed.whens
    parsed = replace(parsed, whens=whens, accounts=parsed.accounts or accounts)
    yield from _continuations(parsed, before, is_bare) if goes_on else [parsed]


def _with_pronouns(parsed: Parsed, last: Part, stocks: list[str], is_a_fund: bool) -> Parsed | None:
    """None if it cannot be told what "it" is."""
    before, hints = last.parsed, parsed.hints
    if parsed.stocks or not ("object" in hints or ("subject" in hints and "whole" not in hints)):
        return parsed
    if stocks and ("object" in hints or not is_a_fund or {"price", "news", "why"} & parsed.concepts):
        return replace(parsed, stocks=stocks)
    if is_a_fund and "object" not in hints and _OF_THE_FUND & parsed.concepts:  # there, "it" is as often the fund
        return parsed
    if stocks or "they" in hints or {"house", "sector", "sector_name", "accounts", "cash"} & before.concepts:
        return None
    if "object" in hints:  # "how much of that was dividends"
        return replace(parsed, hints=hints | {"follows"}) if {"dividends", "cash"} & parsed.concepts else None
    return replace(parsed, accounts=parsed.accounts or before.accounts)


def _continuations(parsed: Parsed, before: Parsed, is_bare: bool) -> Iterator[Parsed]:
    """What "and ...?" may mean: a new question on the same stock, or the same question with something changed."""
    keeps_stock = (
        not parsed.stocks
        and not {"whole"} & parsed.hints
        and not (parsed.accounts and is_bare and parsed.accounts != before.accounts)
    )
    is_against = bool({"compare", "beat"} & parsed.concepts)  # "vs Microsoft?" keeps the stock that it is set against
    kept = replace(parsed, stocks=[*before.stocks * (keeps_stock or is_against), *parsed.stocks])
    kept.stocks = list(dict.fromkeys(kept.stocks))
    again = replace(
        kept,
        concepts=before.concepts - (_ENDS if _ENDS & parsed.concepts else set()) | parsed.concepts,
        hints=parsed.hints | (before.hints & {"performer", "plural"}),
    )
    if before.index is not None and parsed.index is None:
        again = replace(again, index=None if parsed.stocks else before.index)
    if not is_bare:
        yield kept
    if parsed.index is None or before.index is not None:
        yield replace(again, currencies=parsed.currencies or before.currencies)
    elif is_bare:
        yield kept


def _whens(parsed: Parsed, before: Parsed) -> list[When]:
    if not parsed.whens:
        return [] if {"all_time", "now"} & parsed.hints else before.whens
    # After "at the end of 2024", "and 2023?" is that year's end.
    is_of_a_day = any(when.day and not when.period for when in before.whens) and not parsed.concepts - _WEAK
    return [When(None, when.last) if is_of_a_day and when.last else when for when in parsed.whens]


def _with_open_subject(parsed: Parsed, previous: Previous | None) -> list[Parsed]:
    """With no subject of its own, a question may be on the last one's stock or account, or on everything."""
    before = previous.part.parsed if previous and previous.part else Parsed()
    if parsed.stocks or parsed.accounts or parsed.index is not None or {"whole", "follows"} & parsed.hints:
        return [parsed]
    if {"buy", "sell"} & before.concepts and {"make", "gain", "loss"} & parsed.concepts and not before.stocks:
        return []  # it may be on the trades that were listed
    is_a_list = bool({"stocks", "which", "sector", "cash", "hold"} & parsed.concepts)
    narrowed = replace(parsed, stocks=[] if is_a_list else before.stocks, accounts=before.accounts)
    return [narrowed, parsed] if narrowed != parsed and parsed.concepts - _WEAK else [parsed]


def _with_open_period(intent: Intent, parsed: Parsed, previous: Previous | None) -> Parsed:
    """With no period of its own, a question may mean the last one's or all time, so both are answered."""
    whens = previous.part.parsed.whens if previous and previous.part else []
    is_open = (
        not parsed.whens and not {"all_time", "now"} & parsed.hints and intent.tool not in ("activities", "history")
    )
    both = replace(parsed, whens=[*whens, When("max")])
    return both if is_open and len(whens) == 1 and whens[0].period != "max" and intent.fits(both) else parsed


def _listed(text: str, parsed: Parsed, tools: Container[str]) -> Iterator[Part]:
    """As in "the price and news of AAPL"."""
    listed = sorted(parsed.concepts & _LISTABLE)
    if len(listed) > 1 and re.search(r"(?i)\band\b", text) and "follows" not in parsed.hints:
        found = [match(replace(parsed, concepts=parsed.concepts - _LISTABLE | {one}), tools) for one in listed]
        yield from (Part(*each, text) for each in found if each and all(found))


def _year(previous: Previous | None) -> int | None:
    for when in previous.part.parsed.whens[-1:] if previous and previous.part else ():
        written = str(when.day or when.period)
        if written[:4].isdigit() and not written.endswith(".."):
            return int(written[:4])
    return None
