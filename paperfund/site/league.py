"""Renders a league: its table, a page for each day, and each member's own site in a subfolder."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from itertools import cycle, groupby
from secrets import token_hex
from typing import Any

from paperfund.audit.public_record import league_index
from paperfund.experiments import league_sections
from paperfund.experiments.league import LeagueTable
from paperfund.experiments.report_sections import show_cost
from paperfund.fund.decisions.meeting import is_model
from paperfund.fund.errors import FundError
from paperfund.fund.market_data import Company
from paperfund.scoring.ranking import PLACES
from paperfund.scoring.training_cutoff import HINDSIGHT_WORDS
from paperfund.settings.league import LEAGUE_FOLDER
from paperfund.settings.sections import PublishSection
from paperfund.site import formats, meanings
from paperfund.site.cache import Cache, Content, Part
from paperfund.site.charts import Line, time_chart
from paperfund.site.disagreements import LeagueDays
from paperfund.site.introduction import league_strategy
from paperfund.site.pages import pages, static_files
from paperfund.site.preview import PREVIEW_FILE, preview
from paperfund.site.rendering import render
from paperfund.stores.fund.fingerprints import fingerprints
from paperfund.stores.fund.record import Record, read_record

_STYLES = ("fund", "third", "fourth", "fifth", "sixth")
_FEED_ENTRIES = 30


@dataclass(frozen=True)
class _Month:
    journal: list[tuple[date, str, datetime]]  # each day, its title and its cut-off
    last_traded: date | None


def league_pages(
    table: LeagueTable, publish: PublishSection, cache: Cache, complain: Callable[[str], None]
) -> Iterator[Content]:
    """Some member must have run."""
    with ExitStack() as stack:
        shown = (record.member for record in table.records.values() if record.last)
        records = {member.name: stack.enter_context(read_record(member.folder)) for member in shown}
        yield from static_files()
        prints: dict[str, Mapping[str, str]] = {}
        for name, record in records.items():
            folder = f"{LEAGUE_FOLDER}/{name}/"
            own = publish.model_copy(update={"url": publish.url and f"{publish.url.rstrip('/')}/{folder}"})
            try:
                prints[name] = fingerprints(record)
                made = pages(record, own, cache.within(folder), table.name, prints[name])
                yield from ((folder + path, content) for path, content in made)
            except FundError as error:  # it stays in the index, so that the site does not verify
                complain(f"The pages of {name} were not built. {error}")
                prints[name] = {}
        yield from _own_pages(table, publish, cache, records, prints)


def _own_pages(
    table: LeagueTable,
    publish: PublishSection,
    cache: Cache,
    records: Mapping[str, Record],
    prints: Mapping[str, Mapping[str, str]],
) -> Iterator[Content]:
    shown = {name: table.records[name] for name in records}
    listed = [record.member for record in table.records.values() if record.last or not record.is_readable]
    yield league_index([m.name for m in listed if not m.has_left], [m.name for m in listed if m.has_left])

    last = table.last or next(record.last for record in shown.values() if record.last)
    mandate, hindsights = last.terms.mandate, {record.hindsight for record in shown.values()}
    # All that a day's page shows besides its day. The other pages are given more.
    frame = {
        "site_name": table.name,
        "publish": publish,
        "folder": LEAGUE_FOLDER,
        "members": list(shown),
        "mode": last.mode,
        "backtest": last.backtest,
        "simulated_days": table.simulated_days if last.mode == "live" else 0,
        "hindsight": [words for label, words in HINDSIGHT_WORDS.items() if label in hindsights],
    }

    def page(path: str, template: str, **values: Any) -> Content:
        return render(path, template, frame | {"table": table, "last": last} | values)

    days = LeagueDays(records)
    months = yield from _day_pages(days, frame, prints, cache)
    journal = [entry for month in months for entry in month.journal]
    latest = days.read(max(filter(None, (month.last_traded for month in months)), default=journal[-1][0]))
    yield page("journal.html", "league/journal.html", journal=journal[::-1])
    yield page("feed.xml", "league/feed.xml", journal=journal[::-1][:_FEED_ENTRIES], began=journal[0][0])

    models = [record for record in shown.values() if not record.member.has_left and is_model(record.model)]
    lines = _lines(table, mandate.benchmark)
    company = next(iter(records.values())).inputs.companies().get(mandate.benchmark)
    yield page(
        "index.html",
        "league/front.html",
        latest=latest,
        strategy=league_strategy([record.last.terms.mandate for record in models if record.last]),
        chart=time_chart("Return over the shared days", table.ranking.days, lines, formats.change) if lines else None,
        benchmark_words=meanings.benchmark_words(company or Company(mandate.benchmark, mandate.benchmark)),
        words=league_sections,
        places=PLACES,
        show_cost=show_cost,
    )
    yield PREVIEW_FILE, preview(table.name, table.ranking.headline, {line.name: line.values for line in lines})


def _day_pages(
    days: LeagueDays, frame: dict[str, Any], prints: Mapping[str, Mapping[str, str]], cache: Cache
) -> Generator[Content, None, list[_Month]]:
    def write(dates: Iterable[date]) -> Part[_Month]:
        journal, last_traded = [], None
        for day in map(days.read, dates):
            yield render(f"days/{day.day}.html", "league/day.html", frame | {"day": day})
            journal.append((day.day, day.title, day.cutoff))
            last_traded = day.day if day.stocks else last_traded
        return _Month(journal, last_traded)

    # Nothing is known of what a damaged member holds, so nothing that shows it is kept.
    months, doubt = [], "" if all(prints.values()) else token_hex()
    for _, group in groupby(days.neighbours, lambda day: (day.year, day.month)):
        dates = list(group)
        inputs = [(day, days.neighbours[day], [each.get(str(day)) for each in prints.values()]) for day in dates]
        months.append((yield from cache.part((frame, inputs, doubt), _Month, partial(write, dates))))
    return months


def _lines(table: LeagueTable, benchmark: str) -> list[Line]:
    """A member keeps its colour from day to day, whatever its place."""
    if len(table.ranking.days) < 2:
        return []
    styles = dict(zip(table.records, cycle(_STYLES)))
    *members, (_, levels) = table.ranking.growth.items()
    lines = [Line(name, styles[name], [level - 1 for level in growth]) for name, growth in members]
    return [*lines, Line(benchmark, "benchmark", [level - 1 for level in levels])]
