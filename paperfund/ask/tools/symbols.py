"""From what a person calls a holding to its symbol, and from a symbol to a subject that prose can name."""

import re
from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from paperfund.ask.tools.evidence import Subject, tidy_name
from paperfund.fund.analysis.facts import FUND
from paperfund.fund.errors import BadInput
from paperfund.guardrails.grounding.vocabulary import aliases, words_of

Symbol = Annotated[str, Field(min_length=1, max_length=60, description="A ticker, or a company's name")]

TICKER = re.compile(r"[A-Z0-9]{1,12}(?:[.=-][A-Z0-9]{1,4})?")


def subject_for(symbol: str, name: str) -> Subject:
    """An asset of the user's own has a UUID or free text for a symbol, so it goes by its name."""
    name = tidy_name(name)
    if TICKER.fullmatch(symbol) and symbol != FUND and not symbol.isdigit():
        return Subject(symbol, name or symbol)
    name = name or tidy_name(symbol) or "Unnamed"
    first, space, rest = name.partition(" ")
    name = (first.title() if first.islower() else first) + space + rest
    return Subject("OWN-" + "-".join(re.findall(r"\w+", name.upper())), name)


def called(subject: Subject) -> str:
    return subject.name if subject.id.startswith("OWN-") else subject.id


def named_in(text: str, names: Mapping[str, str]) -> list[str]:
    """The symbols that the text mentions. One that is named in full hides those that only share a word."""
    words = tuple(word.removesuffix("'s") for word in words_of(text))
    phrases = {words[at : at + length] for length in range(1, 7) for at in range(len(words))}
    written = set(re.findall(r"[\w.=-]*\w", text))
    exact = [
        symbol
        for symbol, name in names.items()
        if symbol in written - {"A", "I"} or (name != symbol and words_of(tidy_name(name)) in phrases)
    ]
    covered = {word for symbol in exact for word in words_of(names[symbol])}
    by_word = (
        s for s, name in names.items() if any(a[0] not in covered for a in aliases(s, tidy_name(name)) & phrases)
    )
    return list(dict.fromkeys([*exact, *by_word]))


def resolve(given: str, names: Mapping[str, str], *, or_any_ticker: bool = False) -> str:
    """Its errors never repeat what was given unless that is a ticker, since a model may have written it."""
    ticker = given.strip().upper()
    found = [symbol for symbol in names if symbol.upper() == ticker] or named_in(given, names)
    found = list({subject_for(symbol, names[symbol]).id: symbol for symbol in found}.values())
    if len(found) > 1:
        raise BadInput(f"That could be {' or '.join(called(subject_for(s, names[s])) for s in found[:6])}. Say which.")
    # "Tesla" is not taken for a ticker: it may be held as TSLA, by a file that knows no names.
    if not found and not TICKER.fullmatch(given.strip()):
        raise BadInput("No stock of that name is on record. Give its ticker, in capitals.")
    if not found and not or_any_ticker:
        raise BadInput(f"Nothing is on record for {ticker}. Check the ticker.")
    return found[0] if found else ticker


def sector_key(name: str) -> str:
    """One for "tech", "Technology" and "Information Technology"."""
    name = name.lower()
    return next((word for word in ("tech", "health", "communication") if word in name), (name.split() or [""])[-1][:6])
