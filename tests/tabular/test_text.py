import pytest

from paperfund.fund.errors import BadInput
from paperfund.tabular.text import read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ['name = "€3,50"\nname = "Mærsk"\n', "KEY=1\nA,½\n"])
def test_short_texts_survive_each_encoding(tmp_path, text, encoding):
    (tmp_path / "a").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "a") == text


@pytest.mark.parametrize(
    "raw", [b"# \x90\xdd\x92\xe8\x81A\nKEY=abcd\n", "Nestlé\n".encode() + "Société\n".encode("cp1252")]
)
def test_an_unknown_or_mixed_encoding_is_refused_and_not_misread(tmp_path, raw):
    (tmp_path / "a").write_bytes(raw)
    with pytest.raises(BadInput, match="Save the file as UTF-8"):
        read_text(tmp_path / "a")
