"""Checks that the headline figures of a site's front page are those of its record."""

from collections.abc import Callable
from datetime import date
from functools import partial
from html.parser import HTMLParser
from itertools import accumulate

from paperfund.audit.checker import RunningTotals, Verification
from paperfund.audit.links import Mismatch
from paperfund.audit.published_facts import shows
from paperfund.fund.decisions.meeting import RULES, byline


class PageFigures(HTMLParser):
    """The text of each element that has a data-figure attribute, by that name."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.found: dict[str, list[str]] = {}
        self._open: tuple[str, list[str]] | None = None
        self.feed(html)

    def check(self, name: str, is_right: Callable[[str], bool], required: object = True) -> None:
        texts = self.found.get(name, [])
        if (required and not texts) or not all(is_right(text.strip()) for text in texts):
            raise Mismatch(f"the {name} on its front page is not the record's")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if name := dict(attrs).get("data-figure"):
            self.found.setdefault(name, []).append("")
            self._open = tag, self.found[name]

    def handle_endtag(self, tag: str) -> None:
        if self._open and self._open[0] == tag:
            self._open = None

    def handle_data(self, data: str) -> None:
        if self._open:
            self._open[1][-1] += data


def kind_of(summary: RunningTotals) -> str:
    return "backtest" if summary.last.backtest else summary.last.mode


def figures_of(summary: RunningTotals) -> dict[str, float]:
    navs = list(summary.navs.values())
    return {
        "net asset value": navs[-1] / 100,
        "return": navs[-1] / summary.capital - 1,
        "benchmark return": summary.benchmark[max(summary.navs)] - 1,
        "worst drawdown": min(nav / peak - 1 for nav, peak in zip(navs, accumulate(navs, max), strict=True)),
    }


def is_day(day: date, text: str) -> bool:
    return text == f"{day.day} {day:%B %Y}"


def check_front_page(html: str, summary: RunningTotals, result: Verification) -> None:
    page = PageFigures(html)
    check = page.check
    check("kind of fund", lambda text: text.lower().startswith(kind_of(summary)))
    check("first day", partial(is_day, summary.first.day), summary.fills)
    check("last day", partial(is_day, summary.last.day))
    counts = {
        "count of simulated days": len(summary.simulated_days) if kind_of(summary) == "live" else 0,
        "count of live decisions": result.live_decisions,
    }
    for name, count in counts.items():
        check(name, f"{count:,}".__eq__, count)
    check("count of timestamps", f"{result.timestamped:,}".__eq__, result.live_decisions)
    for name, value in figures_of(summary).items() if summary.navs else ():
        check(name, partial(shows, value=value), summary.fills)
    authors = {RULES if text.lower().startswith(RULES) else text for text in page.found.get("author", [])}
    if authors != {author if author == RULES else byline(author) for author in summary.authors}:
        raise Mismatch("its front page does not say truly who decided")
