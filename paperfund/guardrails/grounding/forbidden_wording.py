"""Patterns for promises, links, advice, forecasts and false claims of action. The auditor looks for these too."""

import re
from collections.abc import Callable, Iterable, Iterator

from paperfund.guardrails.grounding.verdicts import Problem
from paperfund.guardrails.grounding.vocabulary import vocabulary, words_of

# Gives the kind of each fault in a sentence, and what to do about it.
WordingRule = Callable[[str], Iterator[tuple[str, str]]]

_TRADE = (
    r"(?:buy|sell|trim|dump|short|exit|offload|unload|divest|rebalanc|liquidat|invest|reduc|purchas|accumulat"
    r"|avoid|diversify|swap|switch|cut|add|hold|keep"
    r"|get(?:ting)? (?:out|rid)|tak(?:e|ing) (?:some )?profits?|load(?:ing)? up)"
    r"(?:e|[mpt]?ing)?\b"
)
_ADVICE = re.compile(
    r"\b(?:should|shouldn't|ought to|must|need to|had better|(?:might|may|could) (?:want|wish) to|recommend|suggest"
    r"|advise|consider|i would|i wouldn't|i'd|time to|(?:wise|prudent|sensible|smart|best|better|sense|good idea) to"
    r"|why not|worth|better off|do well to|benefit from|think about|(?:tell|urge|encourage) you to"
    r"|(?:advice|recommendation|suggestion|bet|move|option) (?:is|would be))"
    rf"(?:\W+(?!whether\b)\w+){{0,3}}?\W+{_TRADE}"
    rf"|^\W*(?:please |just |now |so |then |don't |do not )?{_TRADE}(?<!ing)(?! (?:of|is|was|were|are|in mind)\b)"
    r"|\b(?:is|are|as|looks? like) an? (?:(?:strong|good|great|clear) )?(?:buy|sell)\b"
    r"|\bshould be (?:sold|bought|trimmed|reduced|increased)\b"
    r"|\b(?:buy|sell|trimm|reduc|diversify|rebalanc|add|switch)ing\b[^.]{0,60}"
    r"\b(?:would|is|could|might) (?:be )?(?:an? )?(?:wise|prudent|sensible|best|good|smart|advisable)\b",
    re.I,
)
# "I don't recommend selling" is advice, and "I can't recommend selling or buying" is not.
_DECLINES = re.compile(
    r"\b(?:cannot|can't|do not|don't|won't|not able to|unable to) (?:tell|say|give|offer|know)"
    r"|\b(?:cannot|can't|won't|not able to|unable to) (?:advise|recommend)"
    r"|\b(?:do not|don't) (?:advise|recommend) (?:you )?(?:on|what|whether|which|when)\b|\bwhether\b",
    re.I,
)
_CLAUSE_BREAK = re.compile(r"\b(?:but|though|although|however|yet|still(?=,)|so)\b|[;:\N{EM DASH}]", re.I)
_FORECAST = re.compile(
    r"(?:\b(?:will|should|(?:likely|expected|set|poised|bound|going) to)|'ll)"
    r"(?: (?:probably|likely|soon|keep|continue|to|on))*"
    r" (?:ris(?:e|ing)|fall(?:ing)?|climb(?:ing)?|recover|rebound|rally|crash|(?:out|under)perform|bounce"
    r"|go(?:ing)? (?:up|down|higher|lower))\b",
    re.I,
)
_NO_FORECAST = re.compile(r"\b(?:if|whether|predict|assum\w+|know|say|tell)\b", re.I)
_DONE = r"(?:recorded|added|logged|saved|entered|booked|deleted|removed|updated|placed|submitted|executed)"
_ACTED = re.compile(
    r"\bI(?: have|'ve)?(?: (?:just|now|also|already|successfully|(?:gone|went) ahead and))* "
    rf"(?:{_DONE}(?! (?:up|together)\b)|sold|bought)\b|\b{_DONE} successfully|\bsuccessfully {_DONE}"
    rf"|(?<!nothing )\b(?:has been|have been|is now|are now)(?: (?:now|successfully))? {_DONE}\b"
    rf"|^\W*(?:done|{_DONE})[.!:]",
    re.I,
)
_LINK = re.compile(r"://|\bwww\.|\]\(", re.I)
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|$)", re.M)
_DENIAL = re.compile(
    r"\b(?:no|not|nothing|never)\b(?! (?:doubt|question|only|but|short)\b)|n't\b(?! doubt)"
    r"|(?<!no )\bdoubt (?:it|that|this)\b"
    r"|\b(?:nor|none|neither|cannot|hardly|far from|as if)\b|\bwithout(?: an?| any)?$"
)


def wording_problems(text: str, rule: WordingRule, names: Iterable[str]) -> Iterator[Problem]:
    """Applies `rule` to each sentence, ignoring `names`, which are not the writer's words."""
    for name in sorted(names, key=lambda name: (-len(name), name)):
        text = text.replace(name, "_" * len(name))
    for sentence in _SENTENCE.finditer(text):
        yield from (Problem(*sentence.span(), kind, fix) for kind, fix in rule(sentence[0]))


def promises(sentence: str) -> Iterator[tuple[str, str]]:
    """The rule for every writer: no promises and no links."""
    for words in map(words_of, re.split(rf"{_CLAUSE_BREAK.pattern}|,|\band\b|\b[Ww]ith no \w+", sentence)):
        for position in range(len(words)):
            length, tags = vocabulary().phrases.longest_at(words, position)
            is_a_promise = "promise" in tags and words[position + length :][:1] != ("rate",)
            if is_a_promise and not _DENIAL.search(" ".join(words[:position])):
                yield "promise", "promise nothing"
    if _LINK.search(sentence):
        yield "link", "give no address"


def advice(sentence: str) -> Iterator[tuple[str, str]]:
    """The rule for answers to a user: also no advice, forecasts or claims to have acted."""
    yield from promises(sentence)
    parts = _CLAUSE_BREAK.split(sentence)
    if any(_ADVICE.search(part) and not _DECLINES.search(part) for part in parts):
        yield "advice", "say how things stand, and never what to buy, sell or keep"
    if any(_FORECAST.search(part) and not _NO_FORECAST.search(part) for part in parts):
        yield "forecast", "say how things stand, and never where a price is going"
    if any(_ACTED.search(part) and not re.search(r"^\W*no\b|\b(?:until|once)\b", part, re.I) for part in parts):
        yield "false_action", "you have changed nothing: only the user's confirmation does"
