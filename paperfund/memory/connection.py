"""Opens Qdrant, embedded on a folder or on a server. Slow to import, so import it only when needed."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from qdrant_client import QdrantClient
from qdrant_client.http.exceptions import UnexpectedResponse

from paperfund.memory.errors import MemoryUnavailable

TIMEOUT_SECONDS = 10

_LOCKED = "The memory index is in use by another process. Let that finish, or use a Qdrant server."


@contextmanager
def embedded(folder: Path, reset: bool) -> Iterator[QdrantClient]:
    folder.mkdir(parents=True, exist_ok=True)
    # Qdrant reads its files before it takes its own lock, so a write in progress could look like corruption.
    try:
        lock = FileLock(folder / "paperfund.lock", thread_local=False).acquire(blocking=False)
    except Timeout:
        raise MemoryUnavailable(_LOCKED) from None
    with lock:
        if reset:  # delete only Qdrant's files, since the folder may hold others
            (folder / "meta.json").unlink(missing_ok=True)
            shutil.rmtree(folder / "collection", ignore_errors=True)
        try:
            client = QdrantClient(path=str(folder), force_disable_check_same_thread=True)
        except RuntimeError as error:
            if "already accessed" in str(error):
                raise MemoryUnavailable(_LOCKED) from None
            raise
        with closing(client):
            yield client


def disable_disk_sync(client: Any, collection: str) -> None:
    """Turns off embedded Qdrant's flush after each point, which an index that can be rebuilt does not need.

    There is no public setting for this. If these private attributes change, writes only become slow again.
    """
    with suppress(AttributeError, KeyError):
        database = client._client.collections[collection].storage.storage
        database.execute("PRAGMA synchronous = OFF")
        database.execute("PRAGMA journal_mode = TRUNCATE")


def server(url: str, api_key: str | None) -> closing[QdrantClient]:
    return closing(QdrantClient(url, port=None, api_key=api_key, timeout=TIMEOUT_SECONDS, check_compatibility=False))


def explain(error: Exception, location: Path | str) -> MemoryUnavailable:
    """A message that is safe to publish: the library's own messages contain URLs and paths."""
    if isinstance(location, Path):
        return MemoryUnavailable(
            f"The memory index could not be read or written ({type(error).__name__}). "
            "Check the free space and the folder's permissions, or delete the index."
        )
    if not isinstance(error, UnexpectedResponse):
        return MemoryUnavailable("The Qdrant server gave no usable answer. Check that it is running, and its URL.")
    if error.status_code in (401, 403):
        return MemoryUnavailable("The Qdrant server refused the API key. Set one that may read and write.")
    return MemoryUnavailable(f"The Qdrant server answered with status {error.status_code}. Check its log, and its URL.")
