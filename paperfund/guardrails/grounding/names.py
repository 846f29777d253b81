"""The words for one sheet's own subjects and metrics."""

import re
from collections import Counter
from functools import lru_cache

from paperfund.fund.facts import FUND
from paperfund.guardrails.grounding.vocabulary import Phrases, vocabulary, words_of

_HUMPS = re.compile(r"[A-Z]+[a-z]+")


@lru_cache(maxsize=4096)
def aliases(subject: str, name: str) -> frozenset[tuple[str, ...]]:
    """The name, its distinctive words, its initials as in "P&G", and any nickname."""
    words, known = words_of(name), vocabulary()
    parts = [word.removesuffix("'s") for word in (*words, *(hump.lower() for hump in _HUMPS.findall(name)))]
    distinctive = [part for part in parts if len(part) > 2 and part.isalpha() and part not in known.generic]
    found = {words[:length] for length in range(2, len(words)) if words[length - 1] not in ("of", "&", "and")}
    found |= {(part,) for part in distinctive if part == words[0] or not known.phrases.get(part)}
    if words and (len(words[0]) > 2 or (len(words[0]) == 2 and name[:2].isupper())) and not known.phrases.get(words[0]):
        found.add(words[:1])
    found |= {words, *map(words_of, known.nicknames.get(subject, ()))}
    if len(subject) > 2 and name.lower().startswith(subject.lower()) and not known.phrases.get(subject.lower()):
        found.add((subject.lower(),))  # "Cat" for Caterpillar
    if len(words) > 2 and words[1] == "&":
        found.add((f"{words[0][0]}&{words[2][0]}",))
    # A name that is only the ticker must be written as the ticker, or "All" and "Now" would be stocks.
    return frozenset() if name == subject and subject.isupper() and len(words) < 2 else frozenset(filter(None, found))


@lru_cache(maxsize=64)
def own_phrases(
    names: tuple[tuple[str, str], ...], topics: tuple[tuple[str, tuple[str, ...]], ...], sectors: frozenset[str]
) -> Phrases:
    """Cached, since a backtest has the same ones day after day."""
    phrases = Phrases()
    for metric, labels in topics:
        for label in labels:
            phrases.add(words_of(label), "topic", metric)
    claimed = Counter(alias for subject, name in names if subject != FUND for alias in aliases(subject, name))
    for subject, name in names:
        for alias in aliases(subject, name) if subject != FUND else ():
            if claimed[alias] == 1 or alias == words_of(name):
                for form in (alias, (*alias[:-1], alias[-1] + "'s")):
                    phrases.add(form, "subject", subject)
                    phrases.add(form, "any_case", "yes" if subject in sectors else "")
    return phrases
