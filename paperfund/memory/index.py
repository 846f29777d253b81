"""Hybrid search over memories. Results depend on the cut-off date, never on how or when the index was built."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from paperfund.fund.decisions.memories import Memory
from paperfund.memory.embedders import EmbedderName, HashingEmbedder, MiniLmEmbedder
from paperfund.memory.errors import MemoryUnavailable
from paperfund.memory.keywords import memory_weights, query_weights, terms_of

if TYPE_CHECKING:
    from paperfund.memory.collection import Collection

__all__ = ["MemoryIndex", "MemoryUnavailable"]

_BATCH = 256
_CANDIDATES = 50  # from each of the two searches
_FUSION_DAMPING = 60  # k in reciprocal rank fusion
_SCALE = 2048  # keeps dot products below 2**24, up to which 32-bit floats hold integers exactly


class MemoryIndex:
    """`location` is an embedded index's folder (Path) or a server's URL (str). It is opened on first use."""

    def __init__(
        self, location: Path | str, embedder: EmbedderName, collection: str, api_key: str | None = None
    ) -> None:
        self._location, self._name, self._api_key = location, collection, api_key
        self._embedder_name = embedder
        self._embedder = MiniLmEmbedder() if embedder == "minilm" else HashingEmbedder()
        self._lock = threading.Lock()  # embedded Qdrant is not thread-safe
        self._resources = ExitStack()
        self._collection: Collection | None = None
        self._stored: dict[str, Memory] = {}
        self._terms: dict[str, Counter[int]] = {}

    def sync(self, memories: Sequence[Memory]) -> None:
        """Makes the index hold exactly these. A note given twice is known from the earlier date."""
        wanted = {memory.key: memory for memory in sorted(memories, key=lambda memory: memory.known, reverse=True)}
        with self._locked():
            try:
                self._write(wanted)
            except MemoryUnavailable:
                raise
            except Exception:
                if not isinstance(self._location, Path):
                    raise
                self._open(reset=True)
                self._write(wanted)

    def search(self, query: str, known_by: date, limit: int) -> list[Memory]:
        """Best first, and only those that share a word with the query or are close to it in meaning."""
        terms = terms_of(query)
        if limit < 1 or not terms:
            return []
        with self._locked():
            collection = self._collection or self._open()
            known = {key: self._terms[key] for key, memory in self._stored.items() if memory.known <= known_by}
            if not known:
                return []
            # Filtering is slow in embedded Qdrant, so it is skipped when no memory is dated after `known_by`.
            cut_off = known_by if len(known) < len(self._stored) else None
            count = max(limit, _CANDIDATES)
            related = int(self._embedder.related * _SCALE**2) + 0.5  # between two integers, so > and >= agree
            searches = [collection.nearest(self._embed(query), related, cut_off, count)]
            if weights := query_weights(terms, list(known.values())):
                searches.append(collection.nearest(weights, 0, cut_off, count))
            fused: dict[str, float] = {}
            for scores in searches:
                ranked = self._best_first({key: score for key, score in scores.items() if key in known})
                for rank, memory in enumerate(ranked[:count], start=1):
                    fused[memory.key] = fused.get(memory.key, 0) + 1 / (_FUSION_DAMPING + rank)
            return self._best_first(fused)[:limit]

    def close(self) -> None:
        with self._lock:
            self._release()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except Exception as error:
                from paperfund.memory.connection import explain

                self._release()  # the next call starts from what Qdrant really holds
                raise error if isinstance(error, MemoryUnavailable) else explain(error, self._location) from None

    def _open(self, reset: bool = False) -> "Collection":
        from paperfund.memory import connection
        from paperfund.memory.collection import Collection

        self._release()
        location = self._location
        client = self._resources.enter_context(
            connection.embedded(location, reset)
            if isinstance(location, Path)
            else connection.server(location, self._api_key)
        )
        collection = Collection(client, self._name, self._embedder_name, self._embedder.size)
        self._stored = {memory.key: memory for memory in collection.load()}
        self._terms = {key: terms_of(_indexed_text(memory)) for key, memory in self._stored.items()}
        if isinstance(location, Path):
            connection.disable_disk_sync(client, self._name)
        else:
            collection.create_date_index()
        self._collection = collection
        return collection

    def _release(self) -> None:
        self._collection = None
        with suppress(Exception):  # nothing is lost if a broken index will not close
            self._resources.close()

    def _write(self, wanted: dict[str, Memory]) -> None:
        collection = self._collection
        if collection is None or not collection.holds(len(self._stored)):
            collection = self._open()
        if unwanted := [key for key in self._stored if key not in wanted]:
            collection.remove(unwanted)
            for key in unwanted:
                del self._stored[key], self._terms[key]
        missing = [memory for key, memory in wanted.items() if self._stored.get(key) != memory]
        for start in range(0, len(missing), _BATCH):
            entries = []
            for memory in missing[start : start + _BATCH]:
                text = _indexed_text(memory)
                self._stored[memory.key], self._terms[memory.key] = memory, terms_of(text)
                entries.append((memory, self._embed(text), memory_weights(self._terms[memory.key])))
            collection.add(entries)

    def _embed(self, text: str) -> list[float]:
        """Scaled and rounded to integers, so that a score does not depend on the order of float additions."""
        printable = text.encode(errors="replace").decode()
        return [float(round(value * _SCALE)) if value else 0.0 for value in self._embedder.embed(printable)]

    def _best_first(self, scores: dict[str, float]) -> list[Memory]:
        """Ties go to the newer memory."""
        memories = (self._stored[key] for key in scores)
        return sorted(memories, key=lambda memory: (scores[memory.key], memory.known, memory.key), reverse=True)


def _indexed_text(memory: Memory) -> str:
    """The text to index. A note's file name and headings are included, since often only they name its subject."""
    return f"{memory.source if memory.kind == 'note' else ''} {memory.text} {memory.ticker}".strip()
