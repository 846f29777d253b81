"""Reads from an untrusted server or folder, within limits on size and time."""

from pathlib import Path

from paperfund.gateway.waits import Waiter

_MAX_REDIRECTS = 5


class Unreachable(Exception):
    """The message says why, as a clause."""


def read_file(path: Path, max_bytes: int) -> bytes:
    if not path.is_file():  # a pipe or a device might never end
        raise Unreachable("there is no such file")
    with path.open("rb") as file:
        body = file.read(max_bytes + 1)
    _check_size(len(body), max_bytes)
    return body


def exchange(url: str, max_bytes: int, seconds: float, posting: tuple[str, bytes] | None = None) -> bytes:
    """`posting` is a content type and a body. `seconds` limits the whole exchange, however slowly bytes arrive."""
    try:
        return Waiter().run(lambda: _exchange(url, max_bytes, seconds, posting), seconds)
    except TimeoutError:
        raise Unreachable(f"it took more than {seconds:g} seconds") from None


def _exchange(url: str, max_bytes: int, seconds: float, posting: tuple[str, bytes] | None) -> bytes:
    import httpx

    # Nothing is decompressed, so a small reply cannot expand into a huge one.
    headers = {"Accept-Encoding": "identity"} | ({"Content-Type": posting[0]} if posting else {})
    try:
        with httpx.Client(timeout=2 * seconds, headers=headers) as client:
            request = client.build_request("POST" if posting else "GET", url, content=posting and posting[1])
            for _ in range(_MAX_REDIRECTS):
                response = client.send(request, stream=True)
                if not (moved := response.next_request):
                    break
                response.close()
                if moved.url.host != request.url.host:
                    raise Unreachable(f"it has moved to another host, at {str(moved.url)[:200]!r}")
                request = moved
            if response.status_code != 200:
                raise Unreachable(f"the server answered {response.status_code}")
            body = bytearray()
            for chunk in response.iter_raw():
                body += chunk
                _check_size(len(body), max_bytes)
            return bytes(body)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Unreachable(f"the connection failed ({type(error).__name__})") from None


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise Unreachable(f"it is larger than {max_bytes:,} bytes")
