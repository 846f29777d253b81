"""Writes the public record: a file of JSON lines for each month, and an index with each file's hash."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from paperfund.audit.database import StoredMarket
from paperfund.audit.links import Link, in_chain_order, letter_link, run_link
from paperfund.audit.timestamps import calendar_for
from paperfund.fund.analysis.price_history import KnownMarket
from paperfund.fund.analysis.replay_inputs import ReplayInputs
from paperfund.fund.runs import SETTLE, Run
from paperfund.graph.data.market_view import MarketView
from paperfund.graph.data.replay_inputs import already_published, public_inputs, whole_inputs
from paperfund.graph.runner import load_opening
from paperfund.settings.release import this_release
from paperfund.stores.columns import to_json
from paperfund.stores.fund.digest import hashed, inert
from paperfund.stores.fund.record import Record

FORMAT = 1
FOLDER = "record"
INDEX = "index.jsonl"
UNCHAINED = '{"unchained":"replay inputs","value":'


def public_record(record: Record) -> Iterator[tuple[str, str]]:
    """Each file's path in the site, and its text."""
    entries = []
    for month, links in groupby(_links(record), key=lambda each: each[0]):
        text = "".join(f"{line}\n" for _, link in links for line in _lines(link))
        entries.append({"file": f"{month}.jsonl", "sha256": hashed(text)})
        yield f"{FOLDER}/{month}.jsonl", text
    yield _index({}, entries)


def league_index(members: list[str], left: list[str]) -> tuple[str, str]:
    """A league has no record of its own, and its index names the members whose sites hold theirs."""
    return _index({"members": members, "left": left}, [])


def _index(more: Mapping[str, object], entries: Sequence[Mapping[str, str]]) -> tuple[str, str]:
    release = this_release()
    heading = {"paperfund_record": FORMAT, "release": release.version, "commit": release.commit, **more}
    listed = "".join(json.dumps(line) + "\n" for line in (heading, *entries))
    # The index ends with its hash, so that a truncated index is not taken for a shorter record.
    return f"{FOLDER}/{INDEX}", listed + json.dumps({"sha256": hashed(listed)}) + "\n"


def _lines(link: Link) -> list[str]:
    header = link.header.model_dump_json(exclude_defaults=True)
    return [header, *link.lines, *([f"{UNCHAINED}{inert(link.inputs)}}}"] if link.inputs else [])]


def _links(record: Record) -> Iterator[tuple[str, Link]]:
    market, published, month = StoredMarket(record), KnownMarket(), ""
    for each in in_chain_order(record):
        if not isinstance(each, str):
            yield month or f"{each.day:%Y-%m}", letter_link(each)
            continue
        run, month = record.runs.get(each), each[:7]
        assert run is not None
        link = run_link(record, run)
        if (run.digest_format == 1 or not run.digest) and SETTLE.name in record.steps.finished(each):
            if run.digest_format == 1:
                link.inputs = to_json(_older_inputs(record, run, market, published))
            else:
                link.inputs = to_json(_unsealed_inputs(record, run))
        yield month, link


def _older_inputs(record: Record, run: Run, market: StoredMarket, published: KnownMarket) -> ReplayInputs:
    steps = record.steps.of(run.run_id)
    full = market.move_to(run, steps, record.inputs.first_seen_by(run.run_id))
    inputs = public_inputs(run, steps, load_opening(record, run), full, market, published)
    published.add(run.day, inputs)
    return inputs


def _unsealed_inputs(record: Record, run: Run) -> ReplayInputs:
    calendar, steps = calendar_for(run, run.day), record.steps.of(run.run_id)
    market = MarketView(record.inputs, calendar, run.day, run.cutoff).known(run.day)
    next_open = calendar_for(run, run.cutoff.date()).first_open_after(run.cutoff)
    full = whole_inputs(run, steps, market, calendar.next_day(run.day), next_open)
    return public_inputs(run, steps, load_opening(record, run), full, market, already_published(record))
