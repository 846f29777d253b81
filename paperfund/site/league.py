"""Renders a league: its table, a page for each day, and each member's own site in a subfolder."""

from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

from paperfund.audit.public_record import league_index
from paperfund.experiments import league_sections
from paperfund.experiments.league import LeagueTable, MemberRecord
from paperfund.experiments.report_sections import show_cost
from paperfund.fund.decisions.meeting import is_model
from paperfund.fund.errors import FundError
from paperfund.fund.market_data import Company
from paperfund.scoring.ranking import PLACES
from paperfund.scoring.training_cutoff import HINDSIGHT_WORDS
from paperfund.settings.league import LEAGUE_FOLDER
from paperfund.settings.sections import PublishSection
from paperfund.site import formats, meanings
from paperfund.site.charts import Line, time_chart
from paperfund.site.disagreements import league_days
from paperfund.site.introduction import league_strategy
from paperfund.site.pages import Content, pages, static_files, template_environment
from paperfund.site.preview import PREVIEW_FILE, preview
from paperfund.stores.fund.record import read_record

_STYLES = ("fund", "third", "fourth", "fifth", "sixth")
_FEED_ENTRIES = 30


def league_pages(table: LeagueTable, publish: PublishSection, complain: Callable[[str], None]) -> Iterator[Content]:
    """Some member must have run."""
    yield from static_files()
    shown = {name: record for name, record in table.records.items() if record.last}
    for name, record in shown.items():
        try:
            yield from _member_pages(record, table.name, publish)
        except FundError as error:  # it stays in the index, so that the site does not verify
            complain(f"The pages of {name} were not built. {error}")
    listed = [record.member for record in table.records.values() if record.last or not record.is_readable]
    yield league_index([m.name for m in listed if not m.has_left], [m.name for m in listed if m.has_left])

    last = table.last or next(record.last for record in shown.values() if record.last)
    mandate, hindsights = last.terms.mandate, {record.hindsight for record in shown.values()}
    shared = {"site_name": table.name, "table": table, "last": last, "publish": publish, "folder": LEAGUE_FOLDER}
    shared |= {"hindsight": [words for label, words in HINDSIGHT_WORDS.items() if label in hindsights]}

    def page(path: str, template: str, **values: Any) -> Content:
        root = "../" * path.count("/")
        return path, template_environment().get_template(template).render(shared | values, root=root, path=path)

    journal, latest = [], None
    for day in league_days(shown):
        yield page(f"days/{day.day}.html", "league/day.html", day=day)
        journal.append((day.day, day.title, day.cutoff))
        latest = day if day.stocks or not (latest and latest.stocks) else latest
    yield page("journal.html", "league/journal.html", journal=journal[::-1])
    yield page("feed.xml", "league/feed.xml", journal=journal[::-1][:_FEED_ENTRIES], began=journal[0][0])

    models = [record for record in shown.values() if not record.member.has_left and is_model(record.model)]
    lines = _lines(table, mandate.benchmark)
    with read_record(next(iter(shown.values())).member.folder) as stored:
        company = stored.inputs.companies().get(mandate.benchmark)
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


def _member_pages(member: MemberRecord, league: str, publish: PublishSection) -> Iterator[Content]:
    folder = f"{LEAGUE_FOLDER}/{member.member.name}/"
    own = publish.model_copy(update={"url": publish.url and f"{publish.url.rstrip('/')}/{folder}"})
    with read_record(member.member.folder) as record:
        yield from ((folder + path, content) for path, content in pages(record, own, league))


def _lines(table: LeagueTable, benchmark: str) -> list[Line]:
    """A member keeps its colour from day to day, whatever its place."""
    if len(table.ranking.days) < 2:
        return []
    styles = dict(zip(table.records, cycle(_STYLES)))
    *members, (_, levels) = table.ranking.growth.items()
    lines = [Line(name, styles[name], [level - 1 for level in growth]) for name, growth in members]
    return [*lines, Line(benchmark, "benchmark", [level - 1 for level in levels])]
