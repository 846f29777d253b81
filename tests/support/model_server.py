"""A loopback server that speaks Anthropic's, OpenAI's and Ollama's chat protocols to the real clients."""

import json
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal, Self

PROTOCOLS = {"/v1/messages": "anthropic", "/v1/chat/completions": "openai", "/api/chat": "ollama"}


@dataclass(frozen=True)
class Request:
    protocol: str
    raw: bytes
    headers: Mapping[str, str]  # Names are in lower case.

    @property
    def body(self) -> dict[str, Any]:
        return json.loads(self.raw)

    @property
    def model(self) -> str:
        return self.body["model"]

    @property
    def system(self) -> str:
        return _text_of(self.body.get("system", "")) or self._said_by("system", "developer")

    @property
    def task(self) -> str:
        return self._said_by("user")

    @property
    def text(self) -> str:
        return f"{self.system}\n\n{self.task}"

    @property
    def schema(self) -> dict[str, Any] | None:
        body = self.body
        return (
            body.get("output_config", {}).get("format", {}).get("schema")
            or body.get("response_format", {}).get("json_schema", {}).get("schema")
            or body.get("format")
        )

    def _said_by(self, *roles: str) -> str:
        return "\n\n".join(_text_of(m["content"]) for m in self.body["messages"] if m["role"] in roles)


@dataclass(frozen=True)
class Reply:
    """With an error status, `text` is the error's message. A dict stands for its JSON text."""

    text: str | dict[str, Any] = ""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    stop: Literal["end", "length", "refusal"] = "end"
    delay: float = 0  # Seconds before answering; cut short when the server closes.
    raw_body: bytes | str | None = None
    input_tokens: int = 100  # The whole input, cached tokens included.
    output_tokens: int = 20
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0
    usage: bool = True  # False leaves the token counts out.
    trickle: float = 0  # Seconds between the bytes of the body.
    hang_up: bool = False  # Close the connection without answering.


class ModelServer:
    """`url` has no path: give OpenAI-style clients `url + "/v1"`."""

    def __init__(self, reply: Callable[[Request], Reply | str | dict[str, Any]]) -> None:
        self.reply = reply
        self.requests: list[Request] = []
        self._closing = threading.Event()
        self._crashes: list[Exception] = []

    def __enter__(self) -> Self:
        respond = self._respond

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                with suppress(ConnectionError):  # Clients that time out, or are killed, hang up.
                    respond(self)

            def log_message(self, *_: Any) -> None:
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 64

        self._http = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()
        if self._crashes:  # A bug in a test's `reply` must not pass for an outage.
            raise self._crashes[0]

    def _respond(self, http: BaseHTTPRequestHandler) -> None:
        length = int(http.headers.get("content-length", 0))
        raw = http.rfile.read(length)
        if len(raw) < length:
            return
        if http.path not in PROTOCOLS:
            http.send_error(404)
            return
        request = Request(PROTOCOLS[http.path], raw, {k.lower(): v for k, v in http.headers.items()})
        self.requests.append(request)
        try:
            reply = self.reply(request)
        except Exception as crash:
            self._crashes.append(crash)
            reply = Reply(repr(crash), status=400)
        if not isinstance(reply, Reply):
            reply = Reply(reply)
        if not self._closing.wait(reply.delay) and not reply.hang_up:
            self._write(http, reply, _body(request, reply))

    def _write(self, http: BaseHTTPRequestHandler, reply: Reply, body: bytes) -> None:
        http.send_response(reply.status)
        headers = {"content-type": "application/json", "content-length": str(len(body)), **reply.headers}
        for name, value in headers.items():
            http.send_header(name, value)
        http.end_headers()
        if not reply.trickle:
            http.wfile.write(body)
            return
        for byte in body:
            http.wfile.write(bytes([byte]))
            if self._closing.wait(reply.trickle):
                return


def _text_of(content: str | list[dict[str, Any]]) -> str:
    return content if isinstance(content, str) else "\n\n".join(block["text"] for block in content)


def _body(request: Request, reply: Reply) -> bytes:
    if reply.raw_body is not None:
        return reply.raw_body.encode() if isinstance(reply.raw_body, str) else reply.raw_body
    text = reply.text if isinstance(reply.text, str) else json.dumps(reply.text)
    if reply.status >= 400:
        error = text if request.protocol == "ollama" else {"type": "api_error", "message": text}
        return json.dumps({"type": "error", "error": error}).encode()
    build = {"anthropic": _anthropic, "openai": _openai, "ollama": _ollama}[request.protocol]
    message, usage = build(text, reply)
    return json.dumps({"model": request.model, **message, **(usage if reply.usage else {})}).encode()


def _anthropic(text: str, reply: Reply) -> tuple[dict[str, Any], dict[str, Any]]:
    message = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        # Current Claude models think first, so the text is not the first block.
        "content": [{"type": "thinking", "thinking": "", "signature": "s"}, {"type": "text", "text": text}],
        "stop_reason": {"end": "end_turn", "length": "max_tokens", "refusal": "refusal"}[reply.stop],
    }
    usage = {
        "input_tokens": reply.input_tokens - reply.cache_write_tokens - reply.cache_read_tokens,
        "output_tokens": reply.output_tokens,
        "cache_creation_input_tokens": reply.cache_write_tokens,
        "cache_read_input_tokens": reply.cache_read_tokens,
    }
    return message, {"usage": usage}


def _openai(text: str, reply: Reply) -> tuple[dict[str, Any], dict[str, Any]]:
    said = {"content": None, "refusal": text} if reply.stop == "refusal" else {"content": text}
    choice = {
        "index": 0,
        "message": {"role": "assistant", **said},
        "finish_reason": "length" if reply.stop == "length" else "stop",
    }
    usage = {
        "prompt_tokens": reply.input_tokens,
        "completion_tokens": reply.output_tokens,
        "total_tokens": reply.input_tokens + reply.output_tokens,
        "prompt_tokens_details": {"cached_tokens": reply.cache_read_tokens},
    }
    return {"id": "chat-1", "object": "chat.completion", "created": 0, "choices": [choice]}, {"usage": usage}


def _ollama(text: str, reply: Reply) -> tuple[dict[str, Any], dict[str, Any]]:
    message = {
        "message": {"role": "assistant", "content": text},
        "done": True,
        "done_reason": "length" if reply.stop == "length" else "stop",
    }
    return message, {"prompt_eval_count": reply.input_tokens, "eval_count": reply.output_tokens}
