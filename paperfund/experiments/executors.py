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
    """One worker needs no other process."""
    # A plain fork would copy this process's threads' locks and open databases.
    method = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"
    context = multiprocessing.get_context(method)
    pool = ProcessPoolExecutor(workers, context, _follow_the_parent) if workers > 1 else ThreadPoolExecutor(1)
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


def _follow_the_parent() -> None:
    """A worker must not go on spending once the command has been killed. Ctrl-C is the command's to handle."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def die_with_it() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=die_with_it, daemon=True).start()
