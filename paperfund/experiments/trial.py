"""Runs one repeat of one variant as an ordinary backtest, and tracks its progress and spend."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal

from filelock import BaseFileLock, FileLock

from paperfund.experiments.manifest import Manifest, changed_keys, fingerprint, read_manifest
from paperfund.fund.errors import FundError
from paperfund.fund.money import from_micros
from paperfund.fund.runs import Release
from paperfund.gateway.budget import exceeded_total_budget
from paperfund.gateway.errors import ModelError, ModelSetupError
from paperfund.graph.backtest import Backtest
from paperfund.settings.league import SETTINGS_FILE, home_of
from paperfund.settings.loader import load_settings
from paperfund.settings.release import this_release
from paperfund.stores.fund.record import DATABASE_FILE, read_record

BACKTESTS_FOLDER = "backtests"
STOP_FILE = ".stop"  # asks workers, which a signal cannot reach, to stop after their day
_SPENT_FOLDER = ".spent"

Status = Literal["completed", "stopped", "failed"]  # "stopped" is by the budget


@dataclass(frozen=True)
class TrialStatus:
    status: Status
    error: str = ""


_INTERRUPTED = TrialStatus("failed", "It was interrupted. Run it again.")


@dataclass(frozen=True)
class Trial:
    """The job that is sent to a worker, which reads the settings, the keys and its cap from shared folders."""

    experiment: Path
    fund: Path
    variant: str
    repeat: int
    overrides: Mapping[str, Any]
    on_snapshot: Mapping[str, Any]
    release: Release

    @property
    def name(self) -> str:
        return f"{self.variant}.{self.repeat}"

    @property
    def folder(self) -> Path:
        return self.experiment / BACKTESTS_FOLDER / self.name

    def must_stop(self) -> bool:
        return (self.experiment / STOP_FILE).exists()


@dataclass(frozen=True)
class Progress:
    through: date | None = None  # the last day that is finished
    spent_micros: int = 0
    begun: bool = False  # it has stored a day or a model reply, which depend on its settings


def progress_of(folder: Path) -> Progress:
    if not (folder / DATABASE_FILE).is_file():
        return Progress()
    with read_record(folder) as record:
        through = max((run.day for run in record.runs.all() if run.digest), default=None)
        begun = bool(through) or any(attempt.status == "accepted" for attempt in record.calls.attempts())
        return Progress(through, record.calls.spend("", this_month=False).period_micros, begun)


def spending_lock(experiment: Path, name: str) -> BaseFileLock:
    """A worker holds this while it runs under its cap. Caps change only while no worker holds one."""
    return FileLock(experiment / ".locks" / name)


def last_known_spend(experiment: Path) -> dict[str, int]:
    """Each backtest's last known spend. It is stored outside the backtest, so that deleting one refunds nothing."""
    return {path.name: int(path.read_text()) for path in (experiment / _SPENT_FOLDER).glob("[!.]*")}


def save_spend(experiment: Path, name: str, micros: int) -> None:
    draft = experiment / _SPENT_FOLDER / f".{name}"
    draft.parent.mkdir(exist_ok=True)
    draft.write_text(str(micros))
    draft.replace(draft.with_name(name))


def run_trial(trial: Trial) -> TrialStatus:
    try:
        if not (read_manifest(trial.experiment) and (home_of(trial.fund) / SETTINGS_FILE).is_file()):
            raise FundError(f"The worker cannot see {trial.experiment} and {trial.fund}. Share both, at those paths.")
        if trial.release != this_release():
            raise FundError("The worker has another version of paperfund. Install the same one everywhere.")
        with spending_lock(trial.experiment, trial.name):
            manifest = read_manifest(trial.experiment)  # again, since the caps may have changed during the wait
            return _backtest(trial, manifest) if manifest and not trial.must_stop() else _INTERRUPTED
    except (FundError, ModelError, ModelSetupError) as error:
        return TrialStatus("failed", str(error))
    except OSError as error:
        return TrialStatus("failed", f"Could not use a file: {error.strerror}. Check permissions and free space.")
    except Exception as error:  # its text could hold anything, a key included
        logging.getLogger("paperfund").debug("%s failed.", trial.name, exc_info=True)
        advice = "Run it again with --workers 1 --debug to see where."
        return TrialStatus("failed", f"An unexpected {type(error).__name__} stopped it. {advice}")


def _backtest(trial: Trial, manifest: Manifest) -> TrialStatus:
    settings = load_settings(trial.fund).changed(trial.overrides, trial.variant)
    if keys := changed_keys(manifest.fingerprints[trial.variant], fingerprint(settings)):
        raise FundError(f"{keys[0]} was changed while the experiment ran. Put it back, and run it again.")
    settings = settings.changed(trial.on_snapshot, trial.variant)
    cap = from_micros(manifest.caps.get(trial.name, 0))
    test = Backtest(settings, manifest.first, manifest.last, trial.folder, cap)
    with test.open() as context:
        for run in test.run(context):
            if test.setup.routes:
                spent = context.record.calls.spend("", this_month=False).period_micros
                save_spend(trial.experiment, trial.name, spent)
            if exceeded_total_budget(run.error):
                return TrialStatus("stopped", f"The budget ran out on {run.day}. Raise `budget`, and run it again.")
            if not run.digest:
                return TrialStatus("failed", f"{run.run_id} failed. {run.error}")
            if trial.must_stop():
                return _INTERRUPTED
    return TrialStatus("completed")
