"""Ranks a company's headlines by relevance and novelty, without repeats, lists of stocks or other filler."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from operator import attrgetter

from paperfund.fund.analysis.facts import Fact
from paperfund.fund.market_data import Company, Headline

_LONGEST_HEADLINE, _LONGEST_SUMMARY = 200, 400  # cutting a longer one could change what it says
_SAME_STORY = 0.5  # the share of the shorter headline's words that the other has too
_FEWEST_SHARED = 3
_RETOLD_WITHIN = timedelta(days=1)
_MANY_TICKERS = 4
_LIST = re.compile(
    r"\b(?:\d\d?|two|three|four|five|ten|these|top|best)\b(?: [\w'&-]+){0,4} (?:stocks|etfs|picks)\b"
    r"|\bstocks (?:to|that|making|in focus|moving)\b|\b(?:gainers|losers|movers|trending tickers)\b"
    r"|\bq[1-4] 20\d\d (?:commentary|letter|update)\b|\bportfolio (?:update|review)\b|stock market today",
    re.I,
)
# Price recaps, lawyers' advertisements and mentions in passing.
_FILLER = re.compile(
    r"\bstock (?:\w+performs|(?:rises|falls) \w+day)|\bzacks (?:analyst blog|industry outlook)|heavily search"
    r"|\blaw (?:offices|firm (?:announc|remind|urge|encourag|file|investigat))"
    r"|investors with substantial losses|lead plaintiff|\bjim cramer\b",
    re.I,
)
_OPINION = re.compile(
    r"\?|\b(?:should|why|time to|here's|what to|undervalued|overvalued|upgrade\)|downgrade\)|a buy|I'm|I)\b",
    re.I,
)
_EVENT = re.compile(
    r"\b(?:probe|investigat|lawsuit|sue[sd]\b|fraud|criminal|antitrust|fine[sd]?\b|settle|recall|bankrupt|breach|strike"
    r"|layoff|job cuts|ceo|cfo|resign|steps? down|guidance|outlook|forecast|earnings|results|revenue|profit|acqui|merge"
    r"|buyout|takeover|spin-?off|deal\b|contract|approv|fda\b|ban\b|export|tariff|buyback|downgrade|upgrade)",
    re.I,
)
_WORD = re.compile(r"\w{4,}")
_LEGAL_FORM = re.compile(r"(?i)^the |[ ,&]+(?:inc|corp(?:oration)?|co(?:mpany)?|plc|ltd|group|holdings)\b.*")
_COMMON_FIRST_WORDS = frozenset(["american", "bank", "first", "general", "home", "international", "union", "united"])


@dataclass(frozen=True, slots=True)
class Story:
    headline: Headline
    score: float
    is_new: bool


@dataclass(frozen=True, slots=True)
class _Reading:
    """What a headline's words say of one company."""

    item: Headline
    is_filler: bool
    names_it: bool
    is_about_it: bool  # the summary counts too
    worth: float
    words: frozenset[str]


def tickers_per_headline(headlines: Iterable[Headline]) -> Counter[str]:
    return Counter(text for text, _ in {(item.text, item.ticker) for item in headlines})


def stories(company: Company, headlines: Sequence[Headline], spread: Mapping[str, int], since: datetime) -> list[Story]:
    """Best first. `headlines` are the company's, oldest first. A story is new if it first came after `since`."""
    named, groups = _mention(company), list[list[_Reading]]()
    readings = (_read(item, named) for item in headlines if len(item.text) <= _LONGEST_HEADLINE)
    usable = [r for r in readings if not r.is_filler and (r.names_it or spread[r.item.text] < _MANY_TICKERS)]
    # Feeds file much under a ticker that is about others.
    for reading in [r for r in usable if r.is_about_it] or usable:
        if group := _group_repeated(reading, groups):
            group.append(reading)
        else:
            groups.append([reading])
    found = []
    for group in groups:
        best, is_new = max(reversed(group), key=attrgetter("worth")), group[0].item.published > since
        carried_widely = min(len({each.item.text for each in group}) - 1, 2) / 2
        found.append(Story(best.item, best.worth + carried_widely + 1.5 * is_new, is_new))
    return sorted(found, key=lambda story: (story.score, story.headline.published), reverse=True)


def story_facts(company: Company, story: Story, number: int, source: str, *, with_summary: bool) -> list[Fact]:
    item, suffix = story.headline, f"_{number}" if number > 1 else ""
    texts = {"headline": item.text}
    if with_summary and 0 < len(item.summary) <= _LONGEST_SUMMARY and item.summary not in item.text:
        texts["news_summary"] = item.summary
    day, ticker = item.published.date(), company.ticker
    return [
        Fact(f"{ticker}.{metric}{suffix}", ticker, company.name, metric, text, "text", day, item.publisher or source)
        for metric, text in texts.items()
    ]


@lru_cache(maxsize=1024)
def _mention(company: Company) -> re.Pattern[str]:
    name = _LEGAL_FORM.sub("", company.name) or company.name
    first = re.split(r"[ '\N{RIGHT SINGLE QUOTATION MARK}]", name)[0]
    short = first if len(first) > 3 and first.lower() not in _COMMON_FIRST_WORDS else name
    return re.compile(rf"(?<!\w)(?:(?i:{re.escape(name)}|{re.escape(short)})|{re.escape(company.ticker)})(?!\w)")


@lru_cache(maxsize=4096)  # a headline is ranked on each of seven days
def _read(item: Headline, named: re.Pattern[str]) -> _Reading:
    text, names_it = item.text, bool(named.search(item.text))
    events = len({word.lower() for word in _EVENT.findall(text)})
    return _Reading(
        item,
        is_filler=bool(_FILLER.search(text) or (not (events and named.match(text)) and _LIST.search(text))),
        names_it=names_it,
        is_about_it=names_it or bool(named.search(f"{text} {item.summary}")),
        worth=3 * names_it + min(events, 3) - 2 * bool(_OPINION.search(text)),
        words=frozenset(word[:6] for word in _WORD.findall(named.sub(" ", text).lower())),
    )


def _group_repeated(later: _Reading, groups: Sequence[list[_Reading]]) -> list[_Reading] | None:
    text, words, recent = later.item.text, later.words, later.item.published - _RETOLD_WITHIN
    for group in groups:
        first = group[0]
        if first.item.text == text:
            return group
        # Like words, days later, may be a reversal.
        shared = len(first.words & words) if first.item.published >= recent else 0
        if shared >= _FEWEST_SHARED and shared >= _SAME_STORY * min(len(first.words), len(words)):
            return group
    return None
