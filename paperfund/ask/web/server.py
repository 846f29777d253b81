"""The socket, and uvicorn on it."""

import errno
import os
import socket

import uvicorn
from fastapi import FastAPI

from paperfund.fund.errors import BadInput

_GRACE_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    """Bound here, since uvicorn would only log a failure and exit."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise BadInput(f"Port {port} is in use. Stop what is using it, or choose another with --port.") from None
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "there is no such address"
        raise BadInput(f"Cannot serve on {host}, port {port}: {reason}. Check --host and --port.") from None
    # asyncio does this only for sockets of its own, and without it each response waits some 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    """One that a browser on this machine can open."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def server_for(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # a path can hold a proposal's id
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    return uvicorn.Server(config)
