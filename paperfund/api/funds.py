"""`open_fund` and `Fund`: run, backtest, read and verify a fund from Python."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from paperfund.api.frames import Table, frame
from paperfund.audit.database import verify_fund
from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.runs import Run
from paperfund.gateway.errors import ModelSetupError
from paperfund.graph.backtest import Backtest, default_folder
from paperfund.graph.context import Context
from paperfund.graph.extensions import Analyst, Desk, Extensions, Signal
from paperfund.graph.run_setup import RunSetup
from paperfund.graph.runner import run_day
from paperfund.market.custom import MarketSource
from paperfund.ops.carry_over import carry_over, require_one_history
from paperfund.scoring.scorecard import scorecard
from paperfund.settings.league import require_one_fund
from paperfund.settings.loader import Settings, load_settings
from paperfund.site.publisher import Publisher, alerting_on_refusal
from paperfund.stores.fund.record import read_record, require_fund

_log = logging.getLogger("paperfund")


def open_fund(
    folder: str | PathLike[str] = ".",
    *,
    signals: Sequence[Signal] = (),
    analysts: Sequence[Analyst] = (),
    desk: Desk | None = None,
    source: MarketSource | None = None,
    settings: Mapping[str, Any] | None = None,
) -> "Fund":
    """`settings` overrides those of fund.toml, as in `{"desk": {"debate_rounds": 0}}`."""
    require_fund(Path(folder))
    require_one_fund(Path(folder))
    carry_over(Path(folder))
    return Fund(Path(folder), Extensions(signals, analysts, desk, source), settings or {})


@dataclass(frozen=True)
class Fund:
    """Made by `open_fund`. It holds nothing open between calls."""

    folder: Path
    _extensions: Extensions
    _overrides: Mapping[str, Any]

    def run(self, day: date | str | None = None) -> str:
        """The cycle for that day, or for the latest closed one. Returns its run_id."""
        asked = None if day is None else _day(day)
        with _as_bad_input(), nullcontext() if asked else alerting_on_refusal(self.folder, _log.warning):
            require_one_history(self.folder)
            setup = RunSetup(self._settings(allow_model_errors=True), asked, extensions=self._extensions)
            asked = asked or setup.latest_day()
            setup.check(asked, allow_model_errors=True)
        publish = setup.settings.file.publish
        publisher = Publisher(self.folder, publish, setup.secrets, _log.warning, lambda run: f"Fund.run('{asked}')")
        with setup.open() as context:
            context.publish = publisher.publish
            publisher.before_run(context.record)
            return _require_sealed(run_day(context, asked), context).run_id

    def backtest(
        self,
        first: date | str,
        last: date | str,
        *,
        out: str | PathLike[str] | None = None,
        budget: float | None = None,
        blind: bool = False,
    ) -> "Fund":
        """Runs or resumes a backtest, and returns the fund in its folder."""
        first, last, settings = _day(first), _day(last), self._settings()
        folder = Path(out) if out else default_folder(self.folder, first, last, blind)
        if folder.resolve() == self.folder.resolve():
            raise BadInput("A backtest needs a folder of its own. Choose another `out`.")
        if budget is not None and not 0 <= budget < 1e12:
            raise BadInput(f"A budget of {budget} is not an amount. Give dollars, such as 5.")
        with _as_bad_input():
            settings = settings.changed({"desk": {"blind": True}}, "blind") if blind else settings
            total = None if budget is None else Decimal(str(budget))
            test = Backtest(settings, first, last, folder, total, extensions=self._extensions)
        with test.open() as context:
            for run in test.run(context):
                _require_sealed(run, context)
        return Fund(folder, self._extensions, {})

    def frame(self, table: Table) -> pd.DataFrame:
        """One table of the record, oldest first."""
        with read_record(self.folder) as record:
            return frame(record, table)

    def score(self) -> dict[str, Any]:
        """What `paperfund score --json` prints."""
        with read_record(self.folder) as record:
            score: dict[str, Any] = json.loads(json.dumps(scorecard(record).as_json(), default=str))
        return score

    def verify(self, timestamp_roots: str | PathLike[str] | None = None) -> None:
        """Raises FundError, naming the first run that differs from its replay or cannot be checked."""
        with read_record(self.folder) as record:
            result = verify_fund(record, Path(timestamp_roots) if timestamp_roots else None)
        if result.problem:
            raise FundError(f"{result.problem} {result.cure}")

    def _settings(self, *, allow_model_errors: bool = False) -> Settings:
        settings = load_settings(self.folder, allow_model_errors=allow_model_errors).changed(
            self._overrides, "settings"
        )
        return settings.changed({"data": {"source": "python"}}, "source") if self._extensions.source else settings


def _require_sealed(run: Run, context: Context) -> Run:
    if not run.digest:
        error = run.error.replace(" Resume with --debug to see where.", "")  # here the traceback shows where
        raise FundError(f"{run.run_id} failed. {error} Call again to go on from there.") from context.cause
    return run


def _day(given: date | str) -> date:
    try:
        return given.date() if isinstance(given, datetime) else date.fromisoformat(str(given))
    except ValueError:
        raise BadInput(f"{given!r} is not a date. Write it as YYYY-MM-DD, such as 2024-06-07.") from None


@contextmanager
def _as_bad_input() -> Iterator[None]:
    """Leaves callers only two errors to catch, which match the command line's two exit statuses."""
    try:
        yield
    except ModelSetupError as error:
        raise BadInput(str(error)) from error
