import socket
from collections.abc import Iterator

import pytest

from tests.support.gateway_rig import GOOD, Rig
from tests.support.model_server import ModelServer


@pytest.fixture
def server() -> Iterator[ModelServer]:
    with ModelServer(lambda _: GOOD) as running:
        yield running


@pytest.fixture
def rig(server, monkeypatch) -> Iterator[Rig]:
    """Also fails a test whose client reaches for any address but the test's own."""
    rig = Rig(server)
    strays = []
    look_up = socket.getaddrinfo

    def fenced(host, port, *args, **kwargs):
        if f"http://{host}:{port}" not in rig.own_urls:
            strays.append((host, port))
            raise OSError("not this test's server")
        return look_up(host, port, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", fenced)
    yield rig
    rig.close()
    assert strays == []


@pytest.fixture(params=["anthropic", "openai", "ollama_chat"])
def provider(request) -> str:
    return request.param
