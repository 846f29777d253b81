"""Runs an experiment's backtests until each finishes, fails or runs out of budget."""

from collections.abc import Callable, Sequence
from concurrent.futures import as_completed

from paperfund.experiments.budget import allocate_budget
from paperfund.experiments.executors import OpenExecutor
from paperfund.experiments.experiment import Experiment
from paperfund.experiments.trial import STOP_FILE, Trial, TrialStatus, run_trial

_WORKER_FAILED = "Its worker died or could not run it"


def run_experiment(
    experiment: Experiment, open_executor: OpenExecutor, on_end: Callable[[Trial, TrialStatus], None]
) -> dict[str, TrialStatus]:
    """How each backtest ended, by name."""
    trials = [trial for variant in experiment.plan.variants for trial in experiment.trials(variant)]
    statuses = {trial.name: TrialStatus("completed") for trial in trials}

    def should_retry(result: TrialStatus) -> bool:
        return result.status == "stopped" or result.error.startswith(_WORKER_FAILED)

    def run(batch: Sequence[Trial], is_last_try: bool) -> list[Trial]:
        allocate_budget(experiment, batch)
        with open_executor() as executor:
            try:
                futures = {executor.submit(run_trial, trial): trial for trial in batch}
                for future in as_completed(futures):
                    trial = futures[future]
                    statuses[trial.name] = result = _worker_failure(e) if (e := future.exception()) else future.result()
                    if is_last_try or not should_retry(result):
                        on_end(trial, result)
            except BaseException:
                (experiment.folder / STOP_FILE).touch()
                raise
        return [trial for trial in batch if should_retry(statuses[trial.name])]

    # A backtest that ends frees its unspent cap for the rest, so repeat while any ends.
    waiting, before = [trial for trial in trials if experiment.days_left(trial)], len(trials) + 1
    while 1 < len(waiting) < before:
        waiting, before = run(waiting, is_last_try=False), len(waiting)
    # Run alone, each gets the whole remaining budget, and a crashed worker affects no other.
    for trial in waiting:
        run([trial], is_last_try=True)
    allocate_budget(experiment, ())
    return statuses


def _worker_failure(error: BaseException) -> TrialStatus:
    advice = "Check that workers have enough memory and this paperfund, and run it again."
    return TrialStatus("failed", f"{_WORKER_FAILED} ({type(error).__name__}). {advice}")
