"""Writes the public record: a file of JSON lines for each month, and an index with each file's hash."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence

from paperfund.audit.links import Link, in_chain_order, letter_link, run_link
from paperfund.fund.analysis.replay_inputs import ReplayInputs
from paperfund.fund.runs import SETTLE, Run
from paperfund.settings.release import this_release
from paperfund.stores.columns import to_json
from paperfund.stores.fund.digest import hashed, inert
from paperfund.stores.fund.letters import StoredLetter
from paperfund.stores.fund.record import Record

FORMAT = 1
FOLDER = "record"
INDEX = "index.jsonl"
UNCHAINED = '{"unchained":"replay inputs","value":'


class PublicRecord:
    """Months are asked for oldest first, and any may be skipped."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._older: Iterator[tuple[str, ReplayInputs]] | None = None
        self.links: dict[str, list[str | StoredLetter]] = {}  # each month's run_ids and letters, in the chain's order
        month = str(record.runs.first_day())[:7]
        for each in in_chain_order(record):
            month = each[:7] if isinstance(each, str) else month
            self.links.setdefault(month, []).append(each)

    def month(self, name: str, runs: Iterable[Run]) -> tuple[str, str]:
        """The file's path in the site, and its text. `runs` are that month's."""
        by_id = {run.run_id: run for run in runs}
        links = (self._link(by_id[each]) if isinstance(each, str) else letter_link(each) for each in self.links[name])
        return f"{FOLDER}/{name}.jsonl", "".join(f"{line}\n" for link in links for line in _lines(link))

    def _link(self, run: Run) -> Link:
        link = run_link(self._record, run)
        if (run.digest_format == 1 or not run.digest) and SETTLE.name in self._record.steps.finished(run.run_id):
            link.inputs = to_json(self._unchained_inputs(run))
        return link

    def _unchained_inputs(self, run: Run) -> ReplayInputs:
        from paperfund.audit.unchained import older_inputs, unsealed_inputs  # which load the whole cycle

        if run.digest_format > 1:
            return unsealed_inputs(self._record, run)
        self._older = self._older or older_inputs(self._record)
        return next(inputs for run_id, inputs in self._older if run_id == run.run_id)


def fund_index(hashes: Mapping[str, str]) -> tuple[str, str]:
    """`hashes` are those of the months' files."""
    return _index({}, [{"file": f"{month}.jsonl", "sha256": each} for month, each in hashes.items()])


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
