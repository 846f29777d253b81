"""Where backtests run: on this machine, or on the user's Dask cluster."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from threading import Thread

from paperfund.fund.errors import BadInput, FundError

OpenExecutor = Callable[[], AbstractContextManager[Executor]]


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
