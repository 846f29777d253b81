"""Divides one budget among parallel backtests: each gets a cap, and the caps never add up to more."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from filelock import Timeout

from paperfund.experiments.experiment import Experiment
from paperfund.experiments.trial import (
    BACKTESTS_FOLDER,
    STOP_FILE,
    Trial,
    last_known_spend,
    progress_of,
    save_spend,
    spending_lock,
)
from paperfund.fund.errors import FundError

_SECONDS_TO_STOP = 30


def spent_micros(experiment: Experiment) -> int:
    """The spend of every backtest in the experiment, including those since dropped or deleted."""
    spent, deleted = _spending(experiment.folder)
    return experiment.manifest.discarded + deleted + sum(spent.values())


def allocate_budget(experiment: Experiment, trials: Sequence[Trial]) -> None:
    """Divides the remaining budget among `trials` by estimated cost. Other backtests may spend no more."""
    folder, manifest = experiment.folder, experiment.manifest
    with ExitStack() as locks:
        # Workers can outlive a command that was killed, and still be spending their old caps.
        (folder / STOP_FILE).touch()
        for name in manifest.caps:
            try:
                locks.enter_context(spending_lock(folder, name).acquire(timeout=_SECONDS_TO_STOP))
            except Timeout:
                raise FundError(
                    f"A worker is still running {name} from an earlier try. It stops after its day; try again then."
                ) from None
        spent, deleted = _spending(folder)
        manifest.discarded += deleted
        left = max(int(experiment.plan.budget * 1_000_000) - manifest.discarded - sum(spent.values()), 0)
        needs = {trial.name: experiment.estimate_micros(trial) + 1 for trial in trials}
        manifest.caps = {name: spent.get(name, 0) + left * need // sum(needs.values()) for name, need in needs.items()}
        manifest.save(folder)
        for name, micros in spent.items():  # last, so that a kill may count a deletion twice but never miss it
            save_spend(folder, name, micros)
        (folder / STOP_FILE).unlink()


def _spending(folder: Path) -> tuple[dict[str, int], int]:
    """Each backtest's recorded spend, and the total spend of those deleted since the last check."""
    seen = last_known_spend(folder)
    now = {path.name: progress_of(path).spent_micros for path in (folder / BACKTESTS_FOLDER).glob("[!.]*")}
    return dict.fromkeys(seen, 0) | now, sum(micros for name, micros in seen.items() if not now.get(name))
