"""One Qdrant collection of memories. Slow to import, so import it only when needed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import date
from typing import Any
from uuid import UUID

from qdrant_client import QdrantClient, models

from paperfund.fund.decisions.memories import Memory
from paperfund.memory.errors import MemoryUnavailable
from paperfund.memory.keywords import Weights

_VECTOR_PREFIX = "paperfund-"
_FORMAT = 1  # raise it when words, weights or an embedder change, so that every index is rebuilt
_SPARSE = "keywords"


class Collection:
    def __init__(self, client: QdrantClient, name: str, embedder: str, size: int) -> None:
        self._client, self._name, self._size = client, name, size
        self._dense = f"{_VECTOR_PREFIX}{_FORMAT}-{embedder}"

    def load(self) -> list[Memory]:
        """The stored memories. A collection that is missing, damaged or from another embedder is recreated empty."""
        if self._client.collection_exists(self._name):
            vectors = self._client.get_collection(self._name).config.params.vectors
            if not isinstance(vectors, dict) or not any(name.startswith(_VECTOR_PREFIX) for name in vectors):
                raise MemoryUnavailable(
                    "Another program's Qdrant collection has the name of this fund's. Rename or remove one of them."
                )
            if self._dense in vectors:
                with suppress(KeyError, TypeError, ValueError):
                    return [_memory(record) for record in self._records()]
            self._client.delete_collection(self._name)
        self._client.create_collection(
            self._name,
            vectors_config={self._dense: models.VectorParams(size=self._size, distance=models.Distance.DOT)},
            sparse_vectors_config={_SPARSE: models.SparseVectorParams()},
            # No HNSW graph, since the results of an approximate search depend on the order of insertion.
            hnsw_config=models.HnswConfigDiff(m=0),
        )
        return []

    def create_date_index(self) -> None:
        """A server in strict mode refuses to filter on a field with no index."""
        self._client.create_payload_index(self._name, "known", models.PayloadSchemaType.INTEGER)

    def holds(self, count: int) -> bool:
        return self._client.collection_exists(self._name) and self._client.count(self._name).count == count

    def add(self, entries: Sequence[tuple[Memory, list[float], Weights]]) -> None:
        points = [
            models.PointStruct(
                id=str(UUID(memory.key)),
                vector={self._dense: dense, _SPARSE: _sparse(weights)},
                payload=asdict(memory) | {"known": memory.known.toordinal()},
            )
            for memory, dense, weights in entries
        ]
        self._client.upsert(self._name, points)

    def remove(self, keys: Sequence[str]) -> None:
        self._client.delete(self._name, models.PointIdsList(points=[str(UUID(key)) for key in keys]))

    def nearest(
        self, query: list[float] | Weights, above: float, known_by: date | None, count: int
    ) -> dict[str, float]:
        """Scores by key of the best `count`, and of all that tie with the last, since Qdrant orders ties at random."""
        date_filter = known_by and models.FieldCondition(key="known", range=models.Range(lte=known_by.toordinal()))
        limit = 2 * count
        while True:
            points = self._client.query_points(
                self._name,
                query=_sparse(query) if isinstance(query, dict) else query,
                using=_SPARSE if isinstance(query, dict) else self._dense,
                query_filter=models.Filter(must=date_filter) if date_filter else None,
                score_threshold=above,
                limit=limit,
                with_payload=False,
            ).points
            if len(points) < limit or points[-1].score < points[count - 1].score:
                return {UUID(str(point.id)).hex: point.score for point in points}
            limit *= 4

    def _records(self) -> Iterator[models.Record]:
        offset = None
        while True:
            records, offset = self._client.scroll(self._name, limit=2000, offset=offset)
            yield from records
            if offset is None:
                return


def _sparse(weights: Weights) -> models.SparseVector:
    return models.SparseVector(indices=list(weights), values=list(weights.values()))


def _memory(record: models.Record) -> Memory:
    fields: dict[str, Any] = dict(record.payload or {})
    memory = Memory(known=date.fromordinal(fields.pop("known")), **fields)
    if memory.key != UUID(str(record.id)).hex:
        raise ValueError("a point is not what was written")
    return memory
