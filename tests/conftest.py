import os
import socket

import pytest
from hypothesis import HealthCheck, settings

from tests.support.desk_server import DeskServer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# curl would go round the check on addresses below.
os.environ["YF_DISABLE_CURL_CFFI"] = "1"

_PRIVATE = ("SEC_CONTACT", "_API_KEY", "_AUTH_TOKEN", "_BASE_URL", "_API_BASE", "_PROXY")


@pytest.fixture(autouse=True, scope="session")
def _stay_on_loopback():
    """No test can spend a developer's key, or reach anything but this machine."""
    look_up = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        if host not in ("127.0.0.1", "localhost", "::1", None):
            raise socket.gaierror(f"a test tried to reach {host}")
        return look_up(host, *args, **kwargs)

    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.upper().endswith(_PRIVATE) or name.startswith(("LANGFUSE_", "LANGSMITH_")):
                patch.delenv(name)
        patch.setattr(socket, "getaddrinfo", loopback_only)
        yield


@pytest.fixture
def desk():
    with DeskServer() as server:
        yield server
