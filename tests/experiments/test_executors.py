import os
import signal
import socket
import sys
from collections import Counter
from datetime import date
from decimal import Decimal
from threading import Event, Lock

import dask
import pytest
from distributed import Client, LocalCluster

from tests.experiments.lab import Lab, variants_of, with_manager
from tests.support.desk_server import day_of, target
from tests.support.model_server import Reply
from tests.support.processes import Process

FREE = {"anthropic/claude-sonnet-5-5": {"input": 0, "output": 0}}  # a call that a kill cuts short stays charged


@pytest.fixture(autouse=True, scope="module")
def _warm_forks():
    """Starts the suite's fork server, with its imports done, before a pool can start a cold one."""
    assert Process("--version").result().code == 0


def kill_on_day(desk, day, kill):
    """Calls `kill` while the first request for that day is waiting for its answer."""
    once, killed = Lock(), Event()

    def manage(request):
        if day_of(request) == day and once.acquire(blocking=False):
            kill()
            killed.set()
            return Reply(desk.usual(request), delay=60)
        return desk.usual(request)

    desk.script["manager"] = manage
    return killed


@pytest.mark.long
def test_a_dask_cluster_that_loses_a_worker_gives_the_report_of_local_processes(tmp_path, desk):
    lab = Lab(tmp_path)
    desk.targets["2024-06-03"] = [target("AAA", 0.05)]
    lab.write({"model": with_manager(desk, prices=FREE), "rules": {}}, to=date(2024, 6, 5), repeats=2)
    local = lab.run("--workers", 2, "--json", "--out", tmp_path / "local").json

    settings = {"distributed.worker.multiprocessing-method": "forkserver", "temporary-directory": str(tmp_path)}
    shape = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "scheduler_port": 0}
    with (
        dask.config.set(settings),
        LocalCluster(**shape, dashboard_address=None, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        pids = list(client.run(os.getpid).values())
        killed = kill_on_day(desk, "2024-06-04", lambda: [os.kill(pid, signal.SIGKILL) for pid in pids])
        on_dask = lab.run("--scheduler", cluster.scheduler_address, "--json").json
    assert killed.is_set()
    assert on_dask == local
    assert (lab.out / "report.html").read_bytes() == (tmp_path / "local" / "report.html").read_bytes()


def test_a_killed_experiment_resumes_without_asking_twice(tmp_path, desk):
    lab = Lab(tmp_path)
    lab.write({"model": with_manager(desk), "rules": {}}, to=date(2024, 6, 5))
    kill_on_day(desk, "2024-06-04", lambda: process.signal(signal.SIGKILL))
    process = Process("experiment", lab.file, "--workers", 1)
    assert process.result().code == -signal.SIGKILL

    report = lab.run().json
    assert Counter(map(day_of, desk.requests)) == {"2024-06-03": 2, "2024-06-04": 3, "2024-06-05": 2}  # one unanswered
    assert Decimal(report["spent"]) == sum(Decimal(call["cost"]) for call in lab.read("model.1", "export")["calls"])


def test_a_variant_that_kills_its_process_takes_no_other_with_it(tmp_path):
    lab = Lab(tmp_path)
    code = (
        "import os\nfrom paperfund import Signal\nsignals = [Signal('doom', lambda closes: os._exit(1), 'the end')]\n"
    )
    lab.fund.write("doom.py", code)
    lab.write({"doomed": {"python": {"file": "doom.py"}}, "base": {}})
    result = lab.run("--workers", 2, "--json")
    assert [variant["status"] for variant in variants_of(result).values()] == ["failed", "completed"]
    assert result.code == 1
    assert "worker died" in result.err


def test_a_cluster_that_cannot_be_used_is_named_before_anything_is_written(tmp_path, monkeypatch):
    lab = Lab(tmp_path)
    lab.write({"base": {}})
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "100ms"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert f"No Dask scheduler answers at {address}" in lab.run("--scheduler", address).err
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "`dask` extra" in lab.run("--scheduler", address).err
    assert not lab.out.exists()
