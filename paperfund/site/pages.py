"""Renders the record as pages."""

import json
import shlex
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from paperfund.audit.public_record import public_record
from paperfund.audit.timestamps import stamps
from paperfund.fund.accounting.doubts import doubt_warning
from paperfund.fund.decisions.meeting import byline, exchanges, role_title
from paperfund.fund.decisions.theses import in_words
from paperfund.fund.money import from_cents, show_money
from paperfund.scoring import findings
from paperfund.scoring.scorecard import scorecard
from paperfund.scoring.training_cutoff import caveats
from paperfund.settings.release import this_pin, this_release
from paperfund.settings.sections import PublishSection
from paperfund.site import overview
from paperfund.site.citations import linked, marked_up, safe_name, sources
from paperfund.site.days import Meeting, meeting
from paperfund.site.export import csv_files, export
from paperfund.site.stocks import stocks
from paperfund.stores.fund.calls import GROUPINGS, total, totals_by
from paperfund.stores.fund.history import pays_dividends
from paperfund.stores.fund.journal import read_day, read_status
from paperfund.stores.fund.record import Record

_FEED_ENTRIES = 30
_DAYS_BETWEEN_DIVIDENDS = 70


def pages(record: Record, publish: PublishSection) -> Iterator[tuple[str, str]]:
    """Each file's path and text. The record must hold a run."""
    runs, card = list(record.runs.all()), scorecard(record)
    mandate, by_ticker, status = runs[-1].terms.mandate, stocks(record, runs), read_status(record)
    shared = {"mandate": mandate, "card": card, "runs": runs, "stocks": by_ticker, "publish": publish, "status": status}
    shared |= {
        "doubts": status.doubts if status else (),
        "stamps": stamps(record, runs),
        "halted": bool(record.flag("halted")),
        "money": lambda amount, places=2: _money(amount, mandate.currency, places),
        "renamed": {event.ticker: event.to for event in mandate.events if event.to},
    }

    def page(path: str, template: str, **values: Any) -> tuple[str, str]:
        root = "../" * path.count("/")
        return path, template_environment().get_template(template).render(shared | values, root=root, path=path)

    journal, latest = [], None
    for previous, run, following in zip([None, *runs], runs, [*runs[1:], None], strict=False):
        held: Meeting = meeting(record, read_day(record, run))
        latest = held if held.day.decision else latest
        journal.append({"run": run, "decision": held.day.decision, "orders": held.day.orders})
        yield page(f"days/{run.run_id}.html", "day.html", meeting=held, previous=previous, following=following)

    gains = {contribution.ticker: contribution for contribution in card.contributions}
    for ticker, stock in by_ticker.items():
        yield page(f"stocks/{safe_name(ticker)}.html", "stock.html", stock=stock, gain=gains.get(ticker))
    price_only = card.days > _DAYS_BETWEEN_DIVIDENDS and not pays_dividends(record, mandate.benchmark)
    sectors = overview.sector_weights(status.book, by_ticker) if status else []
    charts = overview.charts(card)
    yield page("index.html", "front.html", latest=latest, charts=charts, sectors=sectors, price_only=price_only)
    yield page("stocks.html", "stocks.html", gains=gains)
    yield page("journal.html", "journal.html", journal=journal[::-1])
    yield page("scorecard.html", "scorecard.html", findings=findings)

    attempts, letters = record.calls.attempts(), record.letters.all()[::-1]
    yield page(
        "costs.html", "costs.html", whole=total(attempts), groups={by: totals_by(by, attempts) for by in GROUPINGS}
    )
    yield page("letters.html", "letters.html", letters=letters)
    for letter in letters:
        facts = sources(letter.paragraphs, {fact.id: fact for fact in letter.facts}, mandate.currency)
        yield page(f"letters/{letter.day}.html", "letter.html", letter=letter, sources=facts)
    yield page("feed.xml", "feed.xml", journal=journal[::-1][:_FEED_ENTRIES], letters=letters[:_FEED_ENTRIES])

    public = export(record)
    files = {"record.json": json.dumps(public, separators=(",", ":"))} | csv_files(public)
    yield from ((f"data/{name}", text) for name, text in files.items())
    yield from public_record(record)
    install = {"release": this_release(), "pin": this_pin(), "address": shlex.quote(publish.url) if publish.url else ""}
    yield page("method.html", "method.html", stages=overview.stages(mandate), downloads=list(files), **install)


def _money(amount: int | Decimal, currency: str, places: int) -> str:
    """An int is cents."""
    shown = show_money(from_cents(amount) if isinstance(amount, int) else amount, currency, places)
    return shown.replace("-", "\N{MINUS SIGN}")


def _public_cause(error: str) -> str:
    """Only the first sentence of an error is published. The rest may quote a provider, or advise the owner."""
    first = error.partition(". ")[0].rstrip(".")
    return "" if "/" in first or "\\" in first else f"{first}."


def _long_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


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
    environment.globals |= {"caveats": caveats, "exchanges": exchanges, "doubt_in_words": doubt_warning}
    environment.filters |= {
        "prose": marked_up,
        "linked": linked,
        "safe_name": safe_name,
        "long_date": _long_date,
        "change": overview.change,
        "percent": lambda ratio, places=1: "\N{EN DASH}" if ratio is None else f"{ratio:.{places}%}",
        "number": lambda value, places=0: (
            "\N{EN DASH}" if value is None else f"{value:z,.{places}f}".replace("-", "\N{MINUS SIGN}")
        ),
        "condition": lambda claim: in_words(claim).replace(" -", " \N{MINUS SIGN}"),
        "cause": _public_cause,
        "words": lambda name: name.replace("_", " "),
        "author": byline,
        "role": role_title,
        "xml_text": lambda text: "".join(character for character in text if character.isprintable()),
    }
    return environment
