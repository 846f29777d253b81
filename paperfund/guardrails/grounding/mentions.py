"""Turns a sentence into mentions: subjects, topics, periods, figures, dates and the words between them."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from paperfund.fund.facts import FUND, Fact
from paperfund.guardrails.grounding import quantities, times
from paperfund.guardrails.grounding.layout import Span
from paperfund.guardrails.grounding.quantities import Quantity, read_quantity
from paperfund.guardrails.grounding.sheet import Sheet
from paperfund.guardrails.grounding.times import When, read_date, read_term
from paperfund.guardrails.grounding.vocabulary import TOKEN, Phrases, Tags, vocabulary, words_of

_MAY_START_A_FIGURE = quantities.FIRST_WORDS | {"$", "€", "£", "¥", "+", "."}
_MAY_START_A_TIME = quantities.NUMBER_WORDS | times.FIRST_WORDS
_HUMPS = re.compile(r"[A-Z]+[a-z]+")
_DIGIT = re.compile(r"\d")


@dataclass(slots=True, eq=False)
class Mention:
    start: int
    end: int
    word: str  # in lower case
    tags: Tags
    quantity: Quantity | None = None
    when: When | None = None
    cited: Fact | None = None  # the fact that a reference rendered here
    subjects: tuple[str, ...] = ()
    is_fact: bool = True  # and not part of a plan, a forecast or a supposition
    is_object: bool = False  # what the clause's subject is set against
    used: bool = False  # by a claim, so that no other is made of it

    def __getitem__(self, tag: str) -> str:
        return self.tags.get(tag, "")

    @property
    def is_unknown(self) -> bool:
        return not self.tags and not self.quantity and not self.when and self.word[0].isalpha()


class Reader:
    def __init__(self, sheet: Sheet) -> None:
        self._common = vocabulary().phrases
        self._tickers = set(sheet.names) - {FUND}
        self._own = Phrases()
        for metric, names in sheet.own_topics.items():
            for name in names:
                self._own.add(words_of(name), "topic", metric)
        aliases = {subject: _aliases(subject, name) for subject, name in sheet.names.items() if subject != FUND}
        claimed = Counter(alias for each in aliases.values() for alias in each)
        for subject, each in aliases.items():
            for alias in each:
                if claimed[alias] == 1 or alias == words_of(sheet.names[subject]):
                    for form in (alias, (*alias[:-1], alias[-1] + "'s")):
                        self._own.add(form, "subject", subject)
                        self._own.add(form, "any_case", "yes" if subject in sheet.sectors else "")

    def read(self, text: str, span: Span, cited: Mapping[int, tuple[int, Fact]]) -> list[Mention]:
        """`cited` gives the end and the fact of each rendered reference, by where it starts."""
        tokens = list(TOKEN.finditer(text, *span))
        words, starts = [token[0].lower() for token in tokens], [token.start() for token in tokens]
        mentions: list[Mention] = []
        position = 0
        while position < len(tokens):
            mention = self._next(text, tokens, words, position, mentions)
            if reference := cited.get(mention.start):
                end, mention.cited = reference
                if isinstance(mention.cited.value, str):
                    mention = Mention(mention.start, end, '"', {"quote": "yes"}, cited=mention.cited)
            if _is_an_rsi_line(mention, mentions):
                mentions.pop()
            if mention.quantity and mentions and _hedges(mentions[-1], mention.quantity):
                mention.quantity = replace(mention.quantity, hedge=mentions[-1]["hedge"])
                mention.start = mentions.pop().start
            mentions.append(mention)
            position = max(position + 1, bisect_left(starts, mention.end))
        return mentions

    def _next(
        self, text: str, tokens: list[re.Match[str]], words: list[str], position: int, before: list[Mention]
    ) -> Mention:
        token, word = tokens[position], words[position]
        start, written = token.start(), token[0]
        length, tags = self._common.longest_at(words, position)
        if length > 1 and set(tags) == {"hedge"} and not _starts_a_figure(words[position + length :][:1]):
            length, tags = 1, self._common.get(word)  # "better than" is a hedge only before a figure
        own_length, own_tags = self._own.longest_at(words, position)
        is_name = own_tags.get("any_case") or not written.islower() or "topic" in own_tags
        if own_length == 1 and word in vocabulary().generic and not own_tags.get("any_case"):
            is_name = is_name and not text[token.end() + 1 : token.end() + 2].isupper()  # "United", not "United States"
        if own_length >= max(length, 1) and is_name and text[start - 1 : start] != "$":
            length, tags = own_length, own_tags
        elif (ticker := written.removesuffix("'s")) in self._tickers and length < 2 and (before or ticker not in "AI"):
            length, tags = 1, {"subject": ticker}
        elif length < 2 or word in quantities.NUMBER_WORDS:
            if numeric := _numeric(text, start, word, before):
                return numeric
            if not length and _DIGIT.search(word):  # such as "H100", or digits of another script
                unreadable = Quantity(float("nan"), "plain", 1) if word[0].isdigit() else None
                return Mention(start, token.end(), word, {} if unreadable else {"label": word}, unreadable)
        length = length if tags else 0
        if not length and written[0].isupper() and word not in vocabulary().generic:
            tags = {"name": "yes"} if before and before[-1].word not in ':"“' else {}
        if not length and word.endswith("'s"):
            tags = self._common.get(word[:-2]) or tags
        end = tokens[position + max(length, 1) - 1].end()
        return Mention(start, end, " ".join(words[position : position + max(length, 1)]), tags)


def _numeric(text: str, start: int, word: str, before: list[Mention]) -> Mention | None:
    has_digit = not word.isalpha() and _DIGIT.search(word)
    previous = before[-1].word if before else ""
    if has_digit or word.removesuffix("'s") in _MAY_START_A_TIME:
        if (dated := read_date(text, start)) and not (word == "may" and not dated[0].day and previous != "in"):
            return Mention(
                start,
                dated[1],
                word.removesuffix("'s"),
                {"period": "1"} if _is_one_day(dated[0]) else {},
                when=dated[0],
            )
        if term := read_term(text, start):
            return Mention(start, term[1], word, term[0])
    if word == "yesterday" or word == "yesterday's":
        return Mention(start, start + len(word), word, {"period": "1"}, when=When(day=0))
    if word[0].isdigit() or word in _MAY_START_A_FIGURE:
        # A hyphen is a minus only where it does not join two things.
        signed = text[start - 1 : start] in ("-", "\N{EN DASH}") and not text[max(start - 2, 0) : start - 1].isalnum()
        if found := read_quantity(text, start, previous == "between", previous == "from"):
            quantity, end = found
            if signed and not quantity.spelled:
                quantity, start = replace(quantity, sign=-1), start - 1
            if not (text[end : end + 1].isalnum() and quantity.unit == "plain"):
                return Mention(start, end, text[start:end].lower(), {}, quantity)
    return None


def _starts_a_figure(words: list[str]) -> bool:
    return any(word[0].isdigit() or word in _MAY_START_A_FIGURE - {"."} for word in words)


def _is_one_day(when: When) -> bool:
    return when.day is not None or when.weekday is not None


def _is_an_rsi_line(figure: Mention, before: list[Mention]) -> bool:
    """ "Under the 30 level" says no more than "under 30"."""
    return (
        figure.word in ("30", "50", "70") and len(before) > 1 and before[-1].word == "the" and bool(before[-2]["hedge"])
    )


def _hedges(word: Mention, quantity: Quantity) -> bool:
    # In "rose 2% over 20", the last figure is a period.
    is_days = word.word in ("over", "past") and quantity.unit == "plain" and quantity.size in (5, 20, 60, 252)
    return bool(word["hedge"]) and not is_days


def _aliases(subject: str, name: str) -> set[tuple[str, ...]]:
    """The name, its distinctive words, its initials as in "P&G", and any nickname."""
    words, known = words_of(name), vocabulary()
    parts = [word.removesuffix("'s") for word in (*words, *(hump.lower() for hump in _HUMPS.findall(name)))]
    distinctive = [part for part in parts if len(part) > 2 and part.isalpha() and part not in known.generic]
    aliases = {words[:length] for length in range(2, len(words)) if words[length - 1] not in ("of", "&", "and")}
    aliases |= {(part,) for part in distinctive if part == words[0] or not known.phrases.get(part)}
    if words and len(words[0]) > 2 and not known.phrases.get(words[0]):
        aliases.add(words[:1])
    aliases |= {words, *map(words_of, known.nicknames.get(subject, ()))}
    if len(subject) > 2 and name.lower().startswith(subject.lower()) and not known.phrases.get(subject.lower()):
        aliases.add((subject.lower(),))  # "Cat" for Caterpillar
    if len(words) > 2 and words[1] == "&":
        aliases.add((f"{words[0][0]}&{words[2][0]}",))
    # A name that is only the ticker must be written as the ticker, or "All" and "Now" would be stocks.
    return {alias for alias in aliases if alias and not (name == subject and subject.isupper())}
