"""Renders the record as pages."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from functools import partial
from importlib import resources
from types import NoneType

from paperfund.audit.public_record import fund_index
from paperfund.fund.decisions.meeting import Letter
from paperfund.fund.market_data import Company
from paperfund.scoring import findings
from paperfund.scoring.explanations import luck_caveats
from paperfund.scoring.returns import read_quotes
from paperfund.scoring.scorecard import History, Scorecard, outline, scorecard
from paperfund.scoring.week import week_start
from paperfund.settings.release import this_pin, this_release
from paperfund.settings.sections import PublishSection
from paperfund.site import meanings, overview
from paperfund.site.cache import Cache, Content, Part
from paperfund.site.changes import settings_in_words
from paperfund.site.citations import safe_name, sources
from paperfund.site.days import Meeting, meeting
from paperfund.site.downloads import FILES, downloads, forecast_texts, table_text
from paperfund.site.export import DAILY_ROWS, thesis_rows
from paperfund.site.frame import Frame, ribbon
from paperfund.site.introduction import headline, introduction
from paperfund.site.journal import journal_entry
from paperfund.site.months import Month, Months
from paperfund.site.preview import PREVIEW_FILE, preview
from paperfund.site.stocks import companies_shown, stock_pages
from paperfund.stores.columns import to_json
from paperfund.stores.fund.calls import GROUPINGS, is_recording, total, totals_by
from paperfund.stores.fund.fingerprints import fingerprints
from paperfund.stores.fund.history import deciders, dividend_payers
from paperfund.stores.fund.journal import read_day, read_days, read_status, read_theses
from paperfund.stores.fund.record import Record

_FEED_ENTRIES = 30
_DAYS_BETWEEN_DIVIDENDS = 70


def pages(
    record: Record, publish: PublishSection, cache: Cache, league: str = "", prints: Mapping[str, str] | None = None
) -> Iterator[Content]:
    """The record must hold a run. `prints` are its fingerprints, if the caller has them."""
    yield from static_files()
    runs, fills, letters = list(record.runs.all()), record.books.fills(), record.letters.all()
    prints, known = prints or fingerprints(record), record.inputs.companies()
    mandate = runs[-1].terms.mandate
    banner = ribbon(outline(record, runs, deciders(record).values()), runs[-1])
    frame = Frame(mandate, banner, companies_shown(known, runs, fills), publish, league)

    months = yield from Months(record, runs, prints, cache).pages(frame)
    yield fund_index({month.name: month.record_hash for month in months})
    yield from _letter_pages(frame, letters, months, cache)

    days, theses = [day for month in months for day in month.scored], read_theses(record)
    history = History(runs, days, read_quotes(record, runs[0].day, runs[-1].day), letters)
    card, status = scorecard(record, history), read_status(record)
    benchmark = known.get(mandate.benchmark) or Company(mandate.benchmark, mandate.benchmark)
    benchmark_words = meanings.benchmark_words(benchmark)
    gains = {contribution.ticker: contribution for contribution in card.contributions}
    page = partial(
        frame.page,
        card=card,
        runs=runs,
        status=status,
        doubts=status.doubts if status else (),
        stamped=[in_time for month in months for in_time in month.stamped],
        benchmark_words=benchmark_words,
    )

    trades = {}
    for stock in stock_pages(frame, history, fills, (each for month in months for each in month.chapters), theses):
        ticker = stock.company.ticker
        trades[ticker] = len(stock.fills)
        yield page(f"stocks/{safe_name(ticker)}.html", "stock.html", stock=stock, gain=gains.get(ticker))
    yield page("stocks.html", "stocks.html", gains=gains, trades=trades)

    latest, changes = _latest_meeting(record, history), [change for month in months for change in month.changes]
    author = latest.day.decision.author if latest and latest.day.decision else None
    title = headline(card, latest, status, frame.companies)
    yield page(
        "index.html",
        "front.html",
        headline=title,
        introduction=introduction(mandate, benchmark_words, author),
        halted=bool(record.flag("halted")),
        latest=latest,
        changes=changes,
        charts=overview.charts(card),
        sectors=overview.sector_weights(status.book, frame.companies) if status else [],
        price_only=_benchmark_lacks_dividends(record, card),
    )
    yield PREVIEW_FILE, preview(mandate.name, f"{_kind_of_fund(card, runs[-1].mode)} {title}", overview.returns(card))
    sections = {f"{next(iter(month.titles)):%B %Y}": month.journal for month in reversed(months)}
    yield page("journal.html", "journal.html", months=sections)
    yield page("scorecard.html", "scorecard.html", findings=findings, luck_caveats=luck_caveats(card))

    attempts = record.calls.attempts()
    groups = {by: totals_by(by, attempts) for by in GROUPINGS}
    yield page("costs.html", "costs.html", recorded=is_recording(attempts), whole=total(attempts), groups=groups)
    yield page("letters.html", "letters.html", letters=letters[::-1])
    recent = read_days(record, runs[-_FEED_ENTRIES:])
    entries = [journal_entry(day, [each for each in changes if each.day == day.run.day]) for day in recent]
    yield page("feed.xml", "feed.xml", journal=entries[::-1], letters=letters[::-1][:_FEED_ENTRIES])

    tables = {name: [month.tables[name] for month in months] for name in DAILY_ROWS}
    tables |= {"forecasts": forecast_texts(days, prints, cache), "theses": [table_text("theses", thesis_rows(theses))]}
    yield from downloads(record, tables)
    install = {"release": this_release(), "pin": this_pin()}
    method = {"stages": overview.stages(mandate), "settings": settings_in_words(mandate), "changes": changes}
    yield page("method.html", "method.html", downloads=FILES, author=author, **method, **install)


def _letter_pages(frame: Frame, letters: Sequence[Letter], months: Sequence[Month], cache: Cache) -> Iterator[Content]:
    titles, framing = {day: title for month in months for day, title in month.titles.items()}, repr(frame)

    def write(letter: Letter, week: Mapping[date, str]) -> Part[None]:
        facts = sources(letter.paragraphs, {fact.id: fact for fact in letter.facts}, frame.mandate.currency)
        yield frame.page(f"letters/{letter.day}.html", "letter.html", letter=letter, sources=facts, week=week)

    for letter in letters:
        days = (letter.day - timedelta(days=ago) for ago in range((letter.day - week_start(letter.day)).days, -1, -1))
        week = {day: titles[day] for day in days if day in titles}
        yield from cache.part((framing, to_json(letter), week), NoneType, partial(write, letter, week))


def _latest_meeting(record: Record, history: History) -> Meeting | None:
    decided, runs = {each.day for each in history.days if each.author is not None}, history.runs
    number = max((number for number, run in enumerate(runs) if run.day in decided), default=None)
    return None if number is None else meeting(record, read_day(record, runs[number]), runs[number + 1 :])


def static_files() -> Iterator[Content]:
    return ((file.name, file.read_bytes()) for file in resources.files(__package__).joinpath("static").iterdir())


def _benchmark_lacks_dividends(record: Record, card: Scorecard) -> bool:
    """Where no stock has dividends either, the prices include them or both sides go without."""
    payers = dividend_payers(record) if card.days > _DAYS_BETWEEN_DIVIDENDS else set()
    return bool(payers) and card.benchmark_ticker not in payers


def _kind_of_fund(card: Scorecard, mode: str) -> str:
    return "A backtest." if card.backtest else f"A {mode} paper fund."
