"""Scores memory search on labelled questions about made-up notes and filings."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from paperfund.fund.decisions.memories import Memory
from paperfund.memory.chunks import one_line
from paperfund.memory.embedders import EmbedderName
from paperfund.memory.index import MemoryIndex
from paperfund.memory.notes import read_notes

Style = Literal["keyword", "paraphrase"]

_SUITE = Path(__file__).parent / "suites" / "retrieval"
_DEPTH = 10


@dataclass(frozen=True)
class RetrievalCase:
    style: Style
    question: str
    file: str
    answer: str  # a few words of the file, which a result must hold


@dataclass(frozen=True)
class RetrievalScore:
    questions: int
    hit_at_1: float
    hit_at_5: float
    mrr: float  # an answer below the first ten results counts as none


def score_retrieval(
    embedder: EmbedderName, chunked: bool, *, style: Style | None = None, by_file: bool = False
) -> RetrievalScore:
    """With `by_file`, any chunk of the right file counts as a hit, as it always does for unchunked files."""
    ranks = []
    with TemporaryDirectory() as folder, closing(MemoryIndex(Path(folder), embedder, "suite")) as index:
        index.sync(suite_notes(chunked))
        for question in suite_questions():
            if style in (None, question.style):
                ranks.append(rank_of_answer(question, index.search(question.question, date.max, _DEPTH), by_file))
    found = [rank for rank in ranks if rank]
    return RetrievalScore(
        questions=len(ranks),
        hit_at_1=found.count(1) / len(ranks),
        hit_at_5=sum(rank <= 5 for rank in found) / len(ranks),
        mrr=sum(1 / rank for rank in found) / len(ranks),
    )


def rank_of_answer(question: RetrievalCase, results: list[Memory], by_file: bool) -> int | None:
    for rank, memory in enumerate(results, start=1):
        if _file_of(memory) == question.file and (by_file or question.answer in memory.text):
            return rank
    return None


def suite_questions() -> Iterator[RetrievalCase]:
    for line in (_SUITE / "questions.jsonl").read_text(encoding="utf-8").splitlines():
        yield RetrievalCase(**json.loads(line))


def suite_notes(chunked: bool) -> list[Memory]:
    chunks, _ = read_notes(_SUITE / "notes", undated=None)
    if chunked:
        return chunks
    return [
        Memory("note", known, one_line((_SUITE / "notes" / name).read_text(encoding="utf-8")), source=name)
        for name, known in {_file_of(chunk): chunk.known for chunk in chunks}.items()
    ]


def _file_of(note: Memory) -> str:
    return note.source.partition(" > ")[0]
