"""How often a search of real filings finds the passage that answers a question.

    python -m benchmarks.filing_search DATA_FOLDER hashing

An answer is a few words of a filing, kept as their hash, so that no filing's text is in the repository.
"""

import json
import re
import sys
from datetime import date
from hashlib import sha256
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory

from paperfund.graph.data.filing_library import FilingLibrary
from paperfund.market.files.source import FileSource
from paperfund.memory.embedders import EmbedderName
from paperfund.memory.index import MemoryIndex

_DAY, _DEPTH = date(2025, 9, 2), 10


def answers(passage: str, length: int, wanted: str) -> bool:
    words = re.findall(r"\w+", passage.lower())
    return any(
        sha256(" ".join(words[at : at + length]).encode()).hexdigest().startswith(wanted) for at in range(len(words))
    )


def main(folder: Path, embedder: EmbedderName) -> None:
    lines = Path(__file__).with_name("filing_questions.jsonl").read_text(encoding="utf-8").splitlines()
    ranks: dict[str, list[int]] = {}
    stored = 0
    with TemporaryDirectory() as scratch:
        library = FilingLibrary(
            FileSource(folder), lambda *_: [], lambda t: MemoryIndex(Path(scratch, t), embedder, "bench")
        )
        for ticker, group in groupby(sorted(map(json.loads, lines), key=itemgetter("ticker")), itemgetter("ticker")):
            cases = list(group)
            results = library.search(ticker, [case["question"] for case in cases], _DAY, _DEPTH)
            for case, found in zip(cases, results, strict=True):
                hits = (n for n, each in enumerate(found, 1) if answers(each.text, case["words"], case["sha256"]))
                ranks.setdefault(case["style"], []).append(next(hits, _DEPTH + 1))
                stored += any(answers(p.text, case["words"], case["sha256"]) for p in library.new if p.ticker == ticker)
    print(f"{len(library.new)} passages hold {stored} of the {len(lines)} answers.", *library.problems)
    for style, each in sorted(ranks.items()):
        print(style, *(f"top {k}: {sum(rank <= k for rank in each)} of {len(each)}" for k in (1, 3, _DEPTH)), sep="; ")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "minilm" if sys.argv[2:] == ["minilm"] else "hashing")
