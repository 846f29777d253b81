import os
import socket
import subprocess
import sys
import tempfile
import zipfile
from functools import partialmethod
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from paperfund.graph.run_setup import RunSetup
from tests.support.desk_server import DeskServer
from tests.support.hooks import listening

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# curl would go round the check on addresses below.
os.environ["YF_DISABLE_CURL_CFFI"] = "1"


def _keep_temporary_files_in_memory():
    """Syncing databases to disk, and deleting them, would take a fifth of the time."""
    memory = Path("/dev/shm")
    if memory.is_dir() and "TMPDIR" not in os.environ and os.access(memory, os.W_OK):
        room = os.statvfs(memory)
        if room.f_bavail * room.f_frsize > 2e9 and not room.f_flag & os.ST_NOEXEC:
            os.environ["TMPDIR"] = tempfile.tempdir = str(memory)


_keep_temporary_files_in_memory()

_PRIVATE = ("SEC_CONTACT", "_API_KEY", "_AUTH_TOKEN", "_BASE_URL", "_API_BASE", "_PROXY")


@pytest.fixture(autouse=True, scope="session")
def _stay_on_loopback(tmp_path_factory):
    """No test can spend a developer's key, touch their private database, or reach anything but this machine."""
    look_up = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        if host not in ("127.0.0.1", "localhost", "::1", None):
            raise socket.gaierror(f"a test tried to reach {host}")
        return look_up(host, *args, **kwargs)

    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.upper().endswith(_PRIVATE) or name.startswith(
                ("APPRISE_", "GHOSTFOLIO_", "PAPERFUND_TOKEN", "QDRANT_", "LANGFUSE_", "LANGSMITH_")
            ):
                patch.delenv(name)
        patch.setenv("PAPERFUND_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setattr(socket, "getaddrinfo", loopback_only)
        yield


@pytest.fixture(scope="session")
def demo(tmp_path_factory, worker_id):
    """The demo's folder, made once for all workers, from a built wheel and outside the checkout."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "from_wheel"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "output.txt").exists():
            build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
            subprocess.run(build, cwd=Path(__file__).parents[1], check=True, capture_output=True)
            with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
                wheel.extractall(folder)  # `-m` looks here before it looks at the checkout
            command = [sys.executable, "-m", "paperfund", "demo"]
            (folder / "output.txt").write_bytes(
                subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout
            )
    return folder / "demo"


@pytest.fixture
def desk():
    with DeskServer() as server:
        yield server


@pytest.fixture
def other_desk():
    with DeskServer() as server:
        yield server


@pytest.fixture
def hook():
    with listening() as server:
        yield server


@pytest.fixture
def set_clock(monkeypatch):
    """For commands that run in this process."""
    begin = RunSetup.__init__
    return lambda now: monkeypatch.setattr(RunSetup, "__init__", partialmethod(begin, clock=lambda: now))
