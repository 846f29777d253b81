import pytest

from paperfund.fund.errors import BadInput
from paperfund.settings.loader import load_secrets, parse_settings


@pytest.mark.parametrize("comment", ["Привет".encode("cp1251"), "“a”—“b”…".encode("cp1252")])
def test_a_comment_in_a_windows_code_page_does_not_hide_a_key(tmp_path, comment):
    (tmp_path / ".env").write_bytes(b"# " + comment + b"\r\nSOME_KEY=abcd\r\n")
    assert load_secrets(tmp_path)["SOME_KEY"] == "abcd"


def test_a_key_pasted_into_the_universe_is_not_echoed():
    with pytest.raises(BadInput, match="universe") as refused:
        parse_settings('[fund]\nuniverse = ["sk-ant-api03-abcdefghijklmnopqrstuvwxyz"]', "fund.toml")
    assert "abcdefgh" not in str(refused.value).lower()
