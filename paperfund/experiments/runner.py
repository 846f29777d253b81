"""Takes every backtest of an experiment as far as it can go."""

from collections.abc import Callable, Sequence
from concurrent.futures import as_completed

from paperfund.experiments.budget import allot
from paperfund.experiments.executors import OpenExecutor
from paperfund.experiments.experiment import Experiment
from paperfund.experiments.trial import STOP_FILE, Trial, TrialStatus, run_trial

_LOST = "Its worker died or could not run it"


def run_experiment(
    experiment: Experiment, open_executor: OpenExecutor, on_end: Callable[[Trial, TrialStatus], None]
) -> dict[str, TrialStatus]:
    """How each backtest ended, by name."""
    trials = [trial for variant in experiment.plan.variants for trial in experiment.trials(variant)]
    endings = {trial.name: TrialStatus("completed") for trial in trials}

    def deserves_another_try(ending: TrialStatus) -> bool:
        return ending.status == "stopped" or ending.error.startswith(_LOST)

    def run(batch: Sequence[Trial], is_last_try: bool) -> list[Trial]:
        allot(experiment, batch)
        with open_executor() as executor:
            try:
                futures = {executor.submit(run_trial, trial): trial for trial in batch}
                for future in as_completed(futures):
                    trial = futures[future]
                    endings[trial.name] = ending = _lost(e) if (e := future.exception()) else future.result()
                    if is_last_try or not deserves_another_try(ending):
                        on_end(trial, ending)
            except BaseException:
                (experiment.folder / STOP_FILE).touch()
                raise
        return [trial for trial in batch if deserves_another_try(endings[trial.name])]

    # Those that end leave money over for the rest, so go round again for as long as any does.
    waiting, before = [trial for trial in trials if experiment.days_left(trial)], len(trials) + 1
    while 1 < len(waiting) < before:
        waiting, before = run(waiting, is_last_try=False), len(waiting)
    # Alone, each has all that is left, and one that kills its worker takes no other with it.
    for trial in waiting:
        run([trial], is_last_try=True)
    allot(experiment, ())
    return endings


def _lost(error: BaseException) -> TrialStatus:
    cure = "Check that workers have enough memory and this paperfund, and run it again."
    return TrialStatus("failed", f"{_LOST} ({type(error).__name__}). {cure}")
