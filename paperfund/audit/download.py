"""Reads from an untrusted server or folder, within limits on size and time."""

from concurrent.futures import Future
from pathlib import Path
from threading import Thread

_MOST_REDIRECTS = 5


class Unreachable(Exception):
    """The message says why, as a clause."""


def read_file(path: Path, largest: int) -> bytes:
    if not path.is_file():  # a pipe or a device might never end
        raise Unreachable("there is no such file")
    with path.open("rb") as file:
        body = file.read(largest + 1)
    _limit(len(body), largest)
    return body


def exchange(url: str, largest: int, seconds: float, posting: tuple[str, bytes] | None = None) -> bytes:
    """`posting` is a content type and a body. A thread does the work, since a server can drip bytes for ever."""
    result: Future[bytes] = Future()

    def work() -> None:
        try:
            result.set_result(_exchange(url, largest, seconds, posting))
        except Exception as error:
            result.set_exception(error)

    Thread(target=work, daemon=True).start()
    try:
        return result.result(seconds)
    except TimeoutError:
        raise Unreachable(f"it took more than {seconds:g} seconds") from None


def _exchange(url: str, largest: int, seconds: float, posting: tuple[str, bytes] | None) -> bytes:
    import httpx

    # Nothing is decompressed, so a small reply cannot expand into a huge one.
    headers = {"Accept-Encoding": "identity"} | ({"Content-Type": posting[0]} if posting else {})
    try:
        with httpx.Client(timeout=2 * seconds, headers=headers) as client:
            request = client.build_request("POST" if posting else "GET", url, content=posting and posting[1])
            for _ in range(_MOST_REDIRECTS):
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
                _limit(len(body), largest)
            return bytes(body)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Unreachable(f"the connection failed ({type(error).__name__})") from None


def _limit(size: int, largest: int) -> None:
    if size > largest:
        raise Unreachable(f"it is larger than {largest:,} bytes")
