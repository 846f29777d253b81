"""Ranks a company's headlines by relevance and novelty, without repeats, lists of stocks or other filler."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from paperfund.fund.analysis.facts import Fact
from paperfund.fund.market_data import Company, Headline

_LONGEST_HEADLINE, _LONGEST_SUMMARY = 200, 400  # cutting a longer one could change what it says
_SAME_STORY = 0.5  # the share of the shorter headline's words that the other has too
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
_LEGAL_FORM = re.compile(r"(?i)^the |[ ,&]+(?:inc|corp(?:oration)?|co(?:mpany)?|plc|ltd|group|holdings)\b.*")
_COMMON_FIRST_WORDS = frozenset(["american", "bank", "first", "general", "home", "international", "union", "united"])


@dataclass(frozen=True, slots=True)
class Story:
    headline: Headline
    score: float
    is_new: bool


def tickers_per_headline(headlines: Iterable[Headline]) -> Counter[str]:
    return Counter(text for text, _ in {(item.text, item.ticker) for item in headlines})


def stories(company: Company, headlines: Sequence[Headline], spread: Mapping[str, int], since: datetime) -> list[Story]:
    """Best first. `headlines` are the company's, oldest first. A story is new if it first came after `since`."""
    named, groups = _mention(company), list[list[Headline]]()
    usable = [h for h in headlines if len(h.text) <= _LONGEST_HEADLINE and not _is_filler(h, named, spread)]
    # Feeds file much under a ticker that is about others.
    for item in [h for h in usable if named.search(f"{h.text} {h.summary}")] or usable:
        if group := next((group for group in groups if _is_a_repeat(group[0], item, named)), None):
            group.append(item)
        else:
            groups.append([item])
    found = []
    for group in groups:
        best, is_new = max(reversed(group), key=lambda item: _worth(item.text, named)), group[0].published > since
        carried_widely = min(len({item.text for item in group}) - 1, 2) / 2
        found.append(Story(best, _worth(best.text, named) + carried_widely + 1.5 * is_new, is_new))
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


def _is_filler(item: Headline, named: re.Pattern[str], spread: Mapping[str, int]) -> bool:
    return _reads_as_filler(item.text, named) or (spread[item.text] >= _MANY_TICKERS and not named.search(item.text))


@lru_cache(maxsize=4096)  # a headline is ranked on each of seven days
def _reads_as_filler(text: str, named: re.Pattern[str]) -> bool:
    is_its_event = named.match(text) and _EVENT.search(text)
    return bool(_FILLER.search(text) or (_LIST.search(text) and not is_its_event))


@lru_cache(maxsize=4096)
def _worth(text: str, named: re.Pattern[str]) -> float:
    events = len({word.lower() for word in _EVENT.findall(text)})
    return 3 * bool(named.search(text)) + min(events, 3) - 2 * bool(_OPINION.search(text))


def _is_a_repeat(earlier: Headline, later: Headline, named: re.Pattern[str]) -> bool:
    if later.published - earlier.published > _RETOLD_WITHIN:  # like words, days later, may be a reversal
        return earlier.text == later.text
    first, second = _words(earlier.text, named), _words(later.text, named)
    return earlier.text == later.text or len(first & second) >= max(_SAME_STORY * min(len(first), len(second)), 3)


@lru_cache(maxsize=4096)
def _words(text: str, named: re.Pattern[str]) -> frozenset[str]:
    return frozenset(word[:6] for word in re.findall(r"\w{4,}", named.sub(" ", text).lower()))
