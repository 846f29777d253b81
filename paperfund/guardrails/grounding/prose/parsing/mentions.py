"""Turns a sentence into mentions: subjects, topics, periods, figures, dates and the words between them."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, replace

from paperfund.fund.analysis.facts import FUND, Fact
from paperfund.guardrails.grounding import quantities
from paperfund.guardrails.grounding.prose.fact_index import FactIndex
from paperfund.guardrails.grounding.prose.parsing import times
from paperfund.guardrails.grounding.prose.parsing.times import PartialDate, read_date, read_term
from paperfund.guardrails.grounding.quantities import Quantity, read_quantity
from paperfund.guardrails.grounding.vocabulary import TOKEN, Tags, WordClass, custom_phrases, vocabulary

_MAY_START_A_FIGURE = quantities.FIRST_WORDS | {"$", "€", "£", "¥", "+", "."}
_MAY_START_A_TIME = quantities.NUMBER_WORDS | times.FIRST_WORDS
_WORD_CLASSES = vocabulary().words
_MAY_START_EITHER = _MAY_START_A_FIGURE | _MAY_START_A_TIME | {"yesterday"}
_RSI_LINES = ("30", "50", "70")
_DIGIT = re.compile(r"\d")


@dataclass(slots=True, eq=False)
class Mention:
    start: int
    end: int
    word: str  # in lower case
    tags: Tags
    quantity: Quantity | None = None
    when: PartialDate | None = None
    cited: Fact | None = None  # the fact that a reference rendered here
    subjects: tuple[str, ...] = ()
    is_fact: bool = True  # and not part of a plan, a forecast or a supposition
    is_object: bool = False  # what the clause's subject is set against
    used: bool = False  # by a claim, so that no other is made of it

    def __getitem__(self, tag: str) -> str:
        return self.tags.get(tag, "")

    def among(self, word_class: WordClass) -> bool:
        return self.word in _WORD_CLASSES[word_class]

    @property
    def unit(self) -> str:
        return self.quantity.unit if self.quantity else ""

    @property
    def is_unknown(self) -> bool:
        return not self.tags and not self.quantity and not self.when and self.word[0].isalpha()


class Reader:
    def __init__(self, index: FactIndex) -> None:
        self._common = vocabulary().phrases
        self._tickers = set(index.names) - {FUND}
        names, topics = tuple(index.names.items()), tuple(index.custom_topics.items())
        self._custom = custom_phrases(names, topics, frozenset(index.sectors))

    def read(self, text: str, span: tuple[int, int], cited: Mapping[int, tuple[int, Fact]]) -> list[Mention]:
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
            if mention.word in _RSI_LINES:
                _drop_the_article(mentions)
            if mention.quantity and mentions and _hedges(mentions[-1], mention.quantity):
                mention.quantity = replace(mention.quantity, hedge=mentions[-1]["hedge"])
                mention.start = mentions.pop().start
            mentions.append(mention)
            position = bisect_left(starts, mention.end, position + 1)
        return mentions

    def _next(
        self, text: str, tokens: list[re.Match[str]], words: list[str], position: int, before: list[Mention]
    ) -> Mention:
        token, word = tokens[position], words[position]
        start, written = token.start(), token[0]
        if word in quantities.BAND_WORDS and (band := quantities.read_band(text, start)):
            return Mention(start, band[1], word, {}, band[0])
        length, tags = self._common_phrase(tokens, words, position)
        custom_length, custom_tags = self._custom.longest_at(words, position)
        is_name = custom_tags.get("any_case") or not written.islower() or "topic" in custom_tags
        if custom_length == 1 and word in vocabulary().generic and not custom_tags.get("any_case"):
            is_name = is_name and not text[token.end() + 1 : token.end() + 2].isupper()  # "United", not "United States"
        if custom_length >= max(length, 1) and is_name and text[start - 1 : start] != "$":
            length, tags = custom_length, custom_tags
        elif (ticker := written.removesuffix("'s")) in self._tickers and length < 2 and (before or ticker not in "AI"):
            length, tags = 1, {"subject": ticker}
        elif length < 2 or word in quantities.NUMBER_WORDS:
            if numeric := _numeric(text, start, word, before):
                return numeric
            if not length and _DIGIT.search(word):  # such as "H100", or digits of another script
                unreadable = Quantity(float("nan"), "plain", 1) if word[0].isdigit() else None
                return Mention(start, token.end(), word, {} if unreadable else {"label": word}, unreadable)
        if length > 1 and tags:
            end = position + length
            return Mention(start, tokens[end - 1].end(), " ".join(words[position:end]), tags)
        return Mention(start, token.end(), word, tags or self._guessed_tags(written, before))

    def _guessed_tags(self, written: str, before: list[Mention]) -> Tags:
        """Tags an unlisted word: a possessive takes its noun's tags, and a capital marks a name."""
        word = written.lower()
        if word.endswith("'s") and (tags := self._common.get(word[:-2])):
            return tags
        starts_the_sentence = not before or before[-1].word in ':"“'
        is_a_name = written[0].isupper() and not starts_the_sentence and word not in vocabulary().generic
        return {"name": "yes"} if is_a_name else {}

    def _common_phrase(self, tokens: list[re.Match[str]], words: list[str], position: int) -> tuple[int, Tags]:
        length, tags = self._common.longest_at(words, position)
        if length < 2:
            return length, tags
        # "Better than" is a hedge only before a figure, and "our Target shares" sets no target.
        is_not_a_hedge = set(tags) == {"hedge"} and not _starts_a_figure(words[position + length :][:1])
        ends_in_a_name = length == 2 and tokens[position + 1][0].istitle() and self._custom.get(words[position + 1])
        return (1, self._common.get(words[position])) if is_not_a_hedge or ends_in_a_name else (length, tags)


def _numeric(text: str, start: int, word: str, before: list[Mention]) -> Mention | None:
    if word.isalpha() and word not in _MAY_START_EITHER:
        return None
    has_digit = not word.isalpha() and _DIGIT.search(word)
    previous = before[-1].word if before else ""
    if has_digit or word.removesuffix("'s") in _MAY_START_A_TIME:
        if (dated := read_date(text, start)) and not (word == "may" and not dated[0].day and previous != "in"):
            when, end = dated
            is_one_day = when.day is not None or when.weekday is not None
            return Mention(start, end, word.removesuffix("'s"), {"period": "1"} if is_one_day else {}, when=when)
        if term := read_term(text, start):
            return Mention(start, term[1], word, term[0])
    if word in ("yesterday", "yesterday's"):
        return Mention(start, start + len(word), word, {"period": "1"}, when=PartialDate(day=0))
    is_a_stop = word == "." and not text[start + 1 : start + 2].isdigit()
    if word[0].isdigit() or (word in _MAY_START_A_FIGURE and not is_a_stop):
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


def _drop_the_article(before: list[Mention]) -> None:
    """Drops the words before an RSI threshold, so that "under the usual 30 level" reads as "under 30"."""
    for count in (1, 2, 3):
        if len(before) > count and before[-count].word == "the" and before[-count - 1]["hedge"]:
            del before[-count:]
            return


def _hedges(word: Mention, quantity: Quantity) -> bool:
    # In "rose 2% over 20", the last figure is a period.
    is_days = word.among("before_days") and quantity.unit == "plain" and quantity.size in (5, 20, 60, 252)
    return bool(word["hedge"]) and not is_days
