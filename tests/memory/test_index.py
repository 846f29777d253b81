import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import date, timedelta

import pytest
from qdrant_client import QdrantClient

from paperfund.fund.decisions.memories import Memory
from paperfund.memory.embedders import HashingEmbedder, MiniLmEmbedder
from paperfund.memory.index import MemoryIndex, MemoryUnavailable

DAY = date(2024, 1, 1)
FUEL = Memory("note", DAY, "Airlines suffer when fuel is dear.", source="travel.md > Corvane")
BANK = Memory("decision", DAY, "Bought as deposits grew.", "ALL")
LOSS = Memory("outcome", DAY + timedelta(28), "Deposits fled and the purchase lost.", "ALL")


@pytest.fixture
def opened(tmp_path):
    with ExitStack() as stack:
        yield lambda name="index", embedder="hashing": stack.enter_context(
            closing(MemoryIndex(tmp_path / name, embedder, "fund"))
        )


@pytest.fixture
def embedded_texts(monkeypatch):
    texts, embed = [], HashingEmbedder.embed
    monkeypatch.setattr(HashingEmbedder, "embed", lambda self, text: texts.append(text) or embed(self, text))
    return texts


def test_nothing_is_opened_or_imported_until_it_is_needed(tmp_path):
    script = (
        "import sys, pathlib; from paperfund.memory.index import MemoryIndex;"
        "MemoryIndex(pathlib.Path(sys.argv[1]), 'minilm', 'fund').close();"
        "print({'qdrant_client', 'fastembed'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path / "index"], text=True) == "set()\n"
    assert not (tmp_path / "index").exists()


def test_search_finds_words_headings_and_tickers_and_nothing_else(opened):
    index = opened()
    index.sync([FUEL, BANK, Memory("lesson", DAY, "...")])
    found = {query: index.search(query, DAY, 5) for query in ("airline", "corvane", "ALL", "all the bananas", "")}
    assert found == {"airline": [FUEL], "corvane": [FUEL], "ALL": [BANK], "all the bananas": [], "": []}
    assert index.search("fuel airlines deposits", DAY, 1) == [FUEL]


def test_a_memory_is_found_from_the_day_it_is_known(opened):
    index = opened()
    index.sync([BANK, LOSS])
    assert index.search("deposits fled", DAY - timedelta(1), 5) == []
    assert index.search("deposits fled", LOSS.known - timedelta(1), 5) == [BANK]
    assert index.search("deposits fled", LOSS.known, 5) == [LOSS, BANK]


def test_sync_removes_and_redates(opened):
    index, later = opened(), replace(FUEL, known=LOSS.known)
    index.sync([FUEL, BANK])
    index.sync([later])
    index.close()
    assert index.search("fuel deposits", DAY, 5) == []
    assert index.search("fuel deposits", date.max, 5) == [later]


def test_only_new_memories_are_embedded_even_after_reopening(opened, embedded_texts):
    index = opened()
    index.sync([FUEL, BANK])
    index.close()
    opened().sync([FUEL, BANK, LOSS])
    assert len(embedded_texts) == 3


def test_results_depend_neither_on_how_the_index_was_built_nor_on_the_future(opened):
    draw, words = random.Random(1), ["fuel", "debt", "margin", "strike", "patent", "copper", "recall"]
    # Authors are not searched, so these tie in their hundreds.
    texts = [" ".join(draw.sample(words, 3)) if n % 3 == 0 else "fuel" for n in range(360)]
    memories = [Memory("lesson", DAY + timedelta(n // 120), text, source=str(n)) for n, text in enumerate(texts)]
    at_once, daily = opened("at once"), opened("daily")
    at_once.sync(draw.sample(memories, len(memories)))
    for day in (DAY + timedelta(n) for n in range(3)):
        daily.sync([memory for memory in memories if memory.known <= day])
        for query in ("fuel", "debt strike fuel", "copper patents"):
            results = daily.search(query, day, 8)
            assert len(results) == 8
            assert results == at_once.search(query, day, 8)


@pytest.mark.parametrize("file", ["meta.json", "collection/fund/storage.sqlite"])
def test_a_damaged_index_is_rebuilt_and_other_files_are_kept(opened, tmp_path, file):
    index = opened()
    index.sync([FUEL])
    index.close()
    (tmp_path / "index" / file).write_text("rubbish" * 100)
    (tmp_path / "index/mine.txt").write_text("mine")
    index.sync([FUEL])
    assert index.search("fuel", DAY, 5) == [FUEL]
    assert (tmp_path / "index/mine.txt").read_text() == "mine"


def test_an_altered_memory_is_written_again(opened, tmp_path):
    index = opened()
    index.sync([FUEL])
    index.close()
    stored = tmp_path / "index/collection/fund/storage.sqlite"
    stored.write_bytes(stored.read_bytes().replace(b"suffer", b"thrive"))
    index.sync([FUEL])
    assert index.search("fuel", DAY, 5) == [FUEL]


def test_another_embedders_index_is_rebuilt(opened, monkeypatch, embedded_texts):
    monkeypatch.setattr(MiniLmEmbedder, "embed", lambda self, text: [0.05] * self.size)
    other = opened(embedder="minilm")
    other.sync([FUEL])
    other.close()
    index = opened()
    index.sync([FUEL])
    assert len(embedded_texts) == 1
    assert index.search("fuel", DAY, 5) == [FUEL]


@pytest.mark.parametrize("holder", ["paperfund", "another program"])
def test_a_locked_index_is_unavailable_and_unharmed(opened, tmp_path, holder, embedded_texts):
    first, second = opened(), opened()
    first.sync([FUEL])
    if holder != "paperfund":
        first.close()
        first = QdrantClient(path=str(tmp_path / "index"))
    with closing(first), pytest.raises(MemoryUnavailable, match="in use by another process"):
        second.sync([])
    assert second.search("fuel", DAY, 5) == [FUEL]


def test_an_unusable_folder_is_not_named(opened, tmp_path):
    (tmp_path / "index").write_text("a file")
    with pytest.raises(MemoryUnavailable, match="could not be read or written") as failure:
        opened().sync([FUEL])
    assert str(tmp_path) not in str(failure.value)


def test_a_missing_extra_is_named(opened, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastembed", None)
    with pytest.raises(MemoryUnavailable, match=r"paperfund\[minilm\]"):
        opened(embedder="minilm").sync([FUEL])


def test_threads_share_an_index(opened):
    index = opened()

    def work(number):
        index.sync([FUEL, *(Memory("lesson", DAY, f"lesson {n}") for n in range(number % 7))])
        return index.search("fuel", DAY, 5)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(20))) == [[FUEL]] * 20


def test_embedded_writes_do_not_wait_for_the_disk(opened):
    """This rests on qdrant-client's insides, and would otherwise stop working unnoticed."""
    index = opened()
    index.sync([FUEL])
    database = index._collection._client._client.collections["fund"].storage.storage
    assert database.execute("PRAGMA synchronous").fetchone() == (0,)
