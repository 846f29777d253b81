"""Runs an experiment's backtests, on this machine or on the user's Dask cluster."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, contextmanager
from threading import Thread

from paperfund.experiments.budget import allocate_budget
from paperfund.experiments.experiment import Experiment
from paperfund.experiments.trial import STOP_FILE, Trial, TrialStatus, run_trial
from paperfund.fund.errors import BadInput, FundError

OpenExecutor = Callable[[], AbstractContextManager[Executor]]
_WORKER_FAILED = "Its worker died or could not run it"


@contextmanager
def local_executor(workers: int) -> Iterator[Executor]:
    """A process pool, or a thread if there is only one worker."""
    # A plain fork would copy this process's threads' locks and open databases.
    method = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"
    context = multiprocessing.get_context(method)
    pool = ProcessPoolExecutor(workers, context, _exit_with_parent) if workers > 1 else ThreadPoolExecutor(1)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def dask_executor(address: str, warn: Callable[[str], None]) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise BadInput("--scheduler needs Dask, which is not installed. Install paperfund's `dask` extra.") from None
    try:
        client = Client(address, set_as_default=False)
    except (ValueError, TypeError):
        raise BadInput("--scheduler is not a scheduler's address. Write it as tcp://HOST:8786.") from None
    except OSError:
        raise FundError(f"No Dask scheduler answers at {address}. Start one, or correct --scheduler.") from None
    with client:
        if not client.nthreads():
            warn(f"The cluster has no worker yet, so this waits for one. Start one with `dask worker {address}`.")
        yield client.get_executor(pure=False)


def _exit_with_parent() -> None:
    """Makes a worker exit when the command is killed, so that it stops spending. The command handles Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait_and_exit() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=wait_and_exit, daemon=True).start()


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
