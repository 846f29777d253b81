import os
import time
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paperfund.memory.chunks import MAX_CHARACTERS, chunks_of
from paperfund.memory.notes import MAX_MEGABYTES, read_notes

TODAY = date(2025, 6, 2)


def read(folder, name, content, undated=TODAY):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_notes(folder, undated)


def test_an_absent_folder_has_no_notes(tmp_path):
    assert read_notes(tmp_path / "absent", TODAY) == ([], [])


def test_a_chunk_is_named_by_its_file_and_headings(tmp_path):
    text = "Intro\n\nAcme\n====\n## Risks ##\nDebt is\nhigh.\n```\n# code\n```\n### Legal\nSued.\n## Avoid airlines\n"
    notes, _ = read(tmp_path, "ideas/acme.MD", text)
    assert [(note.source, note.text) for note in notes] == [
        ("ideas/acme.MD", "Intro"),
        ("ideas/acme.MD > Acme > Risks", "Debt is high. # code"),
        ("ideas/acme.MD > Acme > Risks > Legal", "Sued."),
        ("ideas/acme.MD > Acme > Avoid airlines", "Avoid airlines"),
    ]


def test_a_filing_is_cut_at_its_items(tmp_path):
    text = "PART I\n\nItem 1A. Risk Factors\nDebt.\n\nItem 7 too.\n\nCOMPETITION\n\nFierce.\n\nItem 2. Land\nNone."
    assert [(note.source, note.text) for note in read(tmp_path, "k.txt", text)[0]] == [
        ("k.txt > PART I > Item 1A. Risk Factors", "Debt. Item 7 too."),
        ("k.txt > PART I > Item 1A. Risk Factors > COMPETITION", "Fierce."),
        ("k.txt > PART I > Item 2. Land", "None."),
    ]


@pytest.mark.parametrize(
    ("name", "text", "known"),
    [
        ("2024-03-01-a.md", "Text", date(2024, 3, 1)),
        ("20240301 a.txt", "Text", date(2024, 3, 1)),
        ("2024-03-01.md", '---\r\ntitle: A\r\ndate: "2024-04-05T10:00"\r\n---\r\nText', date(2024, 4, 5)),
        ("2024-13-45.md", "Text", TODAY),
        ("a-2024-03-01.md", "Text", TODAY),
    ],
)
def test_when_a_note_is_known(tmp_path, name, text, known):
    assert [(note.known, note.text) for note in read(tmp_path, name, text)[0]] == [(known, "Text")]


def test_an_unreadable_date_is_not_replaced_by_an_earlier_one(tmp_path):
    notes, [notice] = read(tmp_path, "2024-03-01.md", "---\ndate: soon\n---\nText")
    assert notes == []
    assert "its date cannot be read" in notice


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_usual_encodings(tmp_path, encoding):
    assert read(tmp_path, "a.txt", "Nestlé costs €5".encode(encoding))[0][0].text == "Nestlé costs €5"


def test_control_characters_reach_neither_text_nor_source(tmp_path):
    [note], _ = read(tmp_path, "a\nb.md", "# H\x07i\nse\u202ell\x1b\tnow\x00")
    assert note.source == "a b.md > H i"
    assert note.text == "sell now"


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"x" * (MAX_MEGABYTES * 10**6 + 1), "over 2 MB"), (bytes(range(128)), "not text"), (b"Text", "no date")],
    ids=["large", "binary", "undated"],
)
def test_a_file_left_out_gets_a_notice_and_the_rest_are_read(tmp_path, content, reason):
    read(tmp_path, "2024-01-01.md", "Kept")
    notes, [notice] = read(tmp_path, "bad.txt", content, undated=None)
    assert [note.text for note in notes] == ["Kept"]
    assert "bad.txt" in notice
    assert reason in notice
    assert str(tmp_path) not in notice


def test_only_visible_files_inside_the_folder_are_read_and_in_order(tmp_path):
    folder = tmp_path / "notes"
    for name in ("z.md", "b/a.txt", ".hidden.md", ".git/a.md", "a.pdf", "../outside/a.md"):
        read(folder, name, "Text")
    (folder / "out.md").symlink_to(tmp_path / "outside/a.md")
    (folder / "out").symlink_to(tmp_path / "outside")
    (folder / "unhidden.md").symlink_to(folder / ".hidden.md")
    (folder / "loop.md").symlink_to(folder / "loop.md")
    os.mkfifo(folder / "pipe.md")
    notes, notices = read_notes(folder, TODAY)
    assert [note.source for note in notes] == ["b/a.txt", "z.md"]
    assert [notice.split()[2] for notice in notices] == ["loop.md", "pipe.md"]


def test_a_long_paragraph_is_cut_between_sentences():
    chunks = list(chunks_of("Sales rose 3.5% at Acme Inc. in May. " * 50, markdown=True))
    assert len(chunks) == 4
    assert all(chunk.text.startswith("Sales") and chunk.text.endswith("May.") for chunk in chunks)


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["word ", "End. ", "\n", "\n\n", "x" * 700, "Long words " * 40, "\u3002"])))
def test_chunks_are_short_and_lose_no_letter(parts):
    document = "".join(parts)
    texts = [chunk.text for chunk in chunks_of(document, markdown=True)]
    assert all(len(text) <= MAX_CHARACTERS for text in texts)
    assert [*filter(str.isalpha, "".join(texts))] == [*filter(str.isalpha, document)]


@pytest.mark.parametrize("unit", ["x", " ", "# ", "#", "a: b\n", "A. ", "-"])
def test_awkward_files_take_linear_time(tmp_path, unit):
    started = time.process_time()
    read(tmp_path, "a.txt", "---\n" + unit * (100_000 // len(unit)) + "x")
    assert time.process_time() - started < 2


@pytest.mark.parametrize(
    "text", ["".join("  " * depth + "- item\n" for depth in range(15)) + "\n2023.", "In\n\n2023.\n\nfine"]
)
def test_nothing_that_looks_like_a_list_loses_text(tmp_path, text):
    notes, _ = read(tmp_path, "a.md", text)
    assert "2023." in notes[-1].text
