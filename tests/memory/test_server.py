"""Server mode, against stand-ins on loopback. The working one speaks Qdrant's REST API over an in-memory Qdrant."""

import json
import socket
import threading
import traceback
from contextlib import closing
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from pydantic_core import to_json
from qdrant_client import QdrantClient, models

from paperfund.fund.decisions.memories import Memory
from paperfund.memory import connection
from paperfund.memory.index import MemoryIndex, MemoryUnavailable

pytestmark = pytest.mark.filterwarnings("ignore:Api key is used with an insecure connection")

KEY = "secret-key"
FUEL = Memory("lesson", date(2024, 1, 1), "Airlines suffer when fuel is dear.")
LATER = Memory("lesson", date(2024, 2, 1), "Fuel is cheap.")


def answer(qdrant, method, action, body):
    match method, action:
        case "GET", "exists":
            return {"exists": qdrant.collection_exists("fund")}
        case "GET", "fund":
            return qdrant.get_collection("fund")
        case "PUT", "fund":
            wanted = models.CreateCollection(**body)
            return qdrant.create_collection("fund", wanted.vectors, wanted.sparse_vectors)
        case "PUT", "index":
            return {"status": "completed"}
        case "PUT", "points":
            return qdrant.upsert("fund", models.PointsList(**body).points)
        case "POST", "delete":
            return qdrant.delete("fund", body["points"])
        case "POST", "count":
            return qdrant.count("fund")
        case "POST", "scroll":
            return {"points": qdrant.scroll("fund", limit=body["limit"])[0]}
    return qdrant.query_batch_points("fund", [models.QueryRequest(**body)])[0]


class StandIn(BaseHTTPRequestHandler):
    def respond(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        allowed = self.headers["api-key"] == KEY
        action = self.path.partition("?")[0].rpartition("/")[2]
        result = answer(self.server.qdrant, self.command, action, body) if allowed else None
        self.send_response(200 if allowed else 401)
        self.end_headers()
        self.wfile.write(to_json({"result": result}))

    do_GET = do_PUT = do_POST = respond  # noqa: N815


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.qdrant = QdrantClient(":memory:")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def index_at(port, key=KEY):
    return closing(MemoryIndex(f"http://127.0.0.1:{port}", "hashing", "fund", key))


def test_a_server_is_filled_searched_and_refilled_if_it_loses_the_collection(server):
    with index_at(server.server_port) as index:
        index.sync([FUEL, LATER])
    with index_at(server.server_port) as index:
        assert index.search("fuel", FUEL.known, 5) == [FUEL]
        server.qdrant.delete_collection("fund")
        index.sync([FUEL, LATER])
        index.sync([LATER])
        assert index.search("fuel", date.max, 5) == [LATER]
    assert server.qdrant.count("fund").count == 1


def test_another_programs_collection_is_left_alone(server):
    server.qdrant.create_collection("fund", models.VectorParams(size=2, distance=models.Distance.DOT))
    with index_at(server.server_port) as index, pytest.raises(MemoryUnavailable, match="Another program"):
        index.sync([FUEL])
    assert server.qdrant.get_collection("fund").config.params.vectors.size == 2


def test_a_wrong_key_is_named_as_the_cause(server):
    with index_at(server.server_port, "wrong") as index, pytest.raises(MemoryUnavailable, match="refused the API key"):
        index.sync([FUEL])


@pytest.mark.parametrize("state", ["dead", "hung"])
def test_a_silent_server_is_unavailable_and_its_address_stays_private(monkeypatch, state):
    monkeypatch.setattr(connection, "TIMEOUT_SECONDS", 1)
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        if state == "hung":
            listener.listen()
        with index_at(listener.getsockname()[1]) as index, pytest.raises(MemoryUnavailable, match="running") as failure:
            index.search("fuel", date.max, 5)
    told = "".join(traceback.format_exception(failure.value))
    assert "127.0.0.1" not in told
    assert KEY not in told
