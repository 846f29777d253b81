"""Renders the record as pages."""

import json
import shlex
from collections.abc import Iterator
from functools import cache, partial
from importlib import resources
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from paperfund.audit.public_record import public_record
from paperfund.audit.timestamps import stamps
from paperfund.fund.accounting.doubts import doubt_warning
from paperfund.fund.decisions.meeting import byline, exchanges, role_title
from paperfund.fund.decisions.theses import in_words
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.fund.market_data import Company
from paperfund.scoring import findings
from paperfund.scoring.explanations import luck_caveats, p_value_in_words
from paperfund.scoring.scorecard import Scorecard, scorecard
from paperfund.scoring.training_cutoff import caveats
from paperfund.scoring.week import week_start
from paperfund.settings.release import this_pin, this_release
from paperfund.settings.sections import PublishSection
from paperfund.site import formats, meanings, overview
from paperfund.site.changes import ChangeLog, settings_in_words
from paperfund.site.citations import linked, marked_up, plain_text, safe_name, sources
from paperfund.site.days import meeting
from paperfund.site.export import csv_files, export
from paperfund.site.introduction import headline, introduction
from paperfund.site.journal import JournalEntry
from paperfund.site.preview import PREVIEW_FILE, preview
from paperfund.site.stocks import add_chapters, stocks
from paperfund.site.tables import labelled
from paperfund.stores.fund.calls import GROUPINGS, is_recording, total, totals_by
from paperfund.stores.fund.history import dividend_payers
from paperfund.stores.fund.journal import read_day, read_status
from paperfund.stores.fund.record import Record

Content = tuple[str, str | bytes]  # a file's path in the site, and what it holds

_FEED_ENTRIES = 30
_DAYS_BETWEEN_DIVIDENDS = 70


def pages(record: Record, publish: PublishSection, league: str = "") -> Iterator[Content]:
    """The record must hold a run. `league` is the name of the one whose site is two folders up."""
    yield from static_files()
    runs, card = list(record.runs.all()), scorecard(record)
    mandate, by_ticker, status = runs[-1].terms.mandate, stocks(record, runs), read_status(record)
    benchmark = record.inputs.companies().get(mandate.benchmark) or Company(mandate.benchmark, mandate.benchmark)
    benchmark_words = meanings.benchmark_words(benchmark)
    shared = {"mandate": mandate, "card": card, "runs": runs, "stocks": by_ticker, "publish": publish, "status": status}
    shared |= {
        "doubts": status.doubts if status else (),
        "stamps": stamps(record, runs),
        "halted": bool(record.flag("halted")),
        "money": partial(formats.money, currency=mandate.currency),
        "benchmark_words": benchmark_words,
        "site_name": mandate.name,
        "league": league,
    }

    def page(path: str, template: str, **values: Any) -> tuple[str, str]:
        root = "../" * path.count("/")
        return path, template_environment().get_template(template).render(shared | values, root=root, path=path)

    journal, with_targets, latest, log = [], [], None, ChangeLog()
    for number, (previous, run, following) in enumerate(zip([None, *runs], runs, [*runs[1:], None], strict=False)):
        day = read_day(record, run)
        held, changes = meeting(record, day, runs[number + 1 :]), log.read(day)
        latest = held if day.decision else latest
        if day.decision and (day.decision.argued or day.decision.rejected):
            with_targets.append(held)
        withheld = any(p.withheld for p in held.passages) or any(count.withheld for count in day.blocks)
        fills = day.settlement.fills if day.settlement else ()
        journal.append(JournalEntry(run, day.decision, day.orders, fills, changes, withheld))
        neighbours = {"previous": previous, "following": following}
        yield page(f"days/{run.run_id}.html", "day.html", meeting=held, entry=journal[-1], **neighbours)

    add_chapters(by_ticker, record, with_targets, mandate)
    gains = {contribution.ticker: contribution for contribution in card.contributions}
    for ticker, stock in by_ticker.items():
        yield page(f"stocks/{safe_name(ticker)}.html", "stock.html", stock=stock, gain=gains.get(ticker))
    author = latest.day.decision.author if latest and latest.day.decision else None
    title = headline(card, latest, status, by_ticker)
    yield page(
        "index.html",
        "front.html",
        headline=title,
        introduction=introduction(mandate, benchmark_words, author),
        latest=latest,
        changes=log.changes,
        charts=overview.charts(card),
        sectors=overview.sector_weights(status.book, by_ticker) if status else [],
        price_only=_benchmark_lacks_dividends(record, card),
    )
    yield PREVIEW_FILE, preview(mandate.name, f"{_kind_of_fund(card, runs[-1].mode)} {title}", overview.returns(card))
    yield page("stocks.html", "stocks.html", gains=gains)
    yield page("journal.html", "journal.html", journal=journal[::-1])
    yield page("scorecard.html", "scorecard.html", findings=findings, luck_caveats=luck_caveats(card))

    attempts, letters = record.calls.attempts(), record.letters.all()[::-1]
    yield page(
        "costs.html",
        "costs.html",
        recorded=is_recording(attempts),
        whole=total(attempts),
        groups={by: totals_by(by, attempts) for by in GROUPINGS},
    )
    yield page("letters.html", "letters.html", letters=letters)
    for letter in letters:
        facts = sources(letter.paragraphs, {fact.id: fact for fact in letter.facts}, mandate.currency)
        first = week_start(letter.day)
        week = [entry for entry in journal if first <= entry.run.day <= letter.day]
        yield page(f"letters/{letter.day}.html", "letter.html", letter=letter, sources=facts, week=week)
    yield page("feed.xml", "feed.xml", journal=journal[::-1][:_FEED_ENTRIES], letters=letters[:_FEED_ENTRIES])

    public = export(record)
    files = {"record.json": json.dumps(public, separators=(",", ":"))} | csv_files(public)
    yield from ((f"data/{name}", text) for name, text in files.items())
    yield from public_record(record)
    install = {"release": this_release(), "pin": this_pin()}
    method = {"stages": overview.stages(mandate), "settings": settings_in_words(mandate), "changes": log.changes}
    yield page("method.html", "method.html", downloads=list(files), author=author, **method, **install)


def static_files() -> Iterator[Content]:
    return ((file.name, file.read_bytes()) for file in resources.files(__package__).joinpath("static").iterdir())


def _benchmark_lacks_dividends(record: Record, card: Scorecard) -> bool:
    """Where no stock has dividends either, the prices include them or both sides go without."""
    payers = dividend_payers(record) if card.days > _DAYS_BETWEEN_DIVIDENDS else set()
    return bool(payers) and card.benchmark_ticker not in payers


def _kind_of_fund(card: Scorecard, mode: str) -> str:
    return "A backtest." if card.backtest else f"A {mode} paper fund."


def _public_cause(error: str) -> str:
    """Only the first sentence of an error is published. The rest may quote a provider, or advise the owner."""
    first = error.partition(". ")[0].rstrip(".")
    return "" if "/" in first or "\\" in first else f"{formats.typeset(first)}."


@cache
def template_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("paperfund.site"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {
        "caveats": caveats,
        "exchanges": exchanges,
        "doubt_in_words": doubt_warning,
        "p_value_in_words": p_value_in_words,
        "is_recording": is_recording,
        "forecast_days": FORECAST_DAYS,
        "terms_in": meanings.terms_in,
        "preview_file": PREVIEW_FILE,
    }
    environment.filters |= {
        "prose": marked_up,
        "linked": linked,
        "plain_text": plain_text,
        "safe_name": safe_name,
        "shell": shlex.quote,
        "labelled": labelled,
        "long_date": formats.long_date,
        "moment": formats.moment,
        "typeset": formats.typeset,
        "change": formats.change,
        "percent": formats.percent,
        "number": formats.number,
        "money": formats.money,
        "tone": formats.tone,
        "toned": formats.toned,
        "split_ratio": formats.split_ratio,
        "plain": meanings.plain,
        "node": meanings.node_words,
        "caller": meanings.caller_words,
        "rejection": meanings.rejection_words,
        "sentence": lambda words: words[:1].upper() + words[1:],
        "condition": lambda claim: formats.true_minus(in_words(claim)),
        "cause": _public_cause,
        "words": lambda name: name.replace("_", " "),
        "author": byline,
        "role": role_title,
        "xml_text": lambda text: "".join(character for character in text if character.isprintable()),
    }
    return environment
