"""A stranger's view: what a site gives away, and what it takes to check one."""

import html
import json
import re
import shlex
import subprocess
import sys
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler

import pytest

from paperfund.audit import site as sites
from paperfund.settings.release import Pin
from tests.support.forgers import PublicRecord, hashed
from tests.support.funds import Fund, flat, paperfund, trading_days, wandering
from tests.support.lives import BLOCKED_WORDS, FIRST, NOTE, PROMPT
from tests.support.loopback import serving


def verify(folder, site=None):
    return paperfund("verify", site or folder / "site", "--timestamp-roots", folder / "root.pem")


def record_of(site):
    return "".join(path.read_text() for path in sorted((site / "record").iterdir()))


def printed_commands(site):
    return [html.unescape(each) for each in re.findall("<pre[^>]*>(.*?)</pre>", (site / "method.html").read_text())]


def test_the_printed_command_works_from_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("paperfund.site.pages.this_pin", lambda: Pin("https://git.example/paperfund.git", "abc1234"))
    fund, empty = Fund(tmp_path / "fund"), tmp_path / "empty"
    with serving(partial(SimpleHTTPRequestHandler, directory=fund.folder)) as address:
        fund.configure(publish={"site": "public", "url": f"{address}/public/"})
        fund.run("2024-06-03", "2024-06-04")
        install, command = printed_commands(fund.folder / "public")
        empty.mkdir()
        done = subprocess.run([sys.executable, "-m", *shlex.split(command)], cwd=empty, capture_output=True, text=True)
        from_a_page = paperfund("verify", f"{address}/public/days/2024-06-03.html#top")
    assert install == 'pip install "git+https://git.example/paperfund.git@abc1234"'
    assert done.returncode == 0, done.stderr
    assert from_a_page.code == 0, done.stderr
    assert f"Last digest: {fund.export()['runs'][-1]['digest']}" in done.stdout
    assert list(empty.iterdir()) == []


def test_the_demos_site_verifies(demo):
    assert paperfund("verify", demo / "public", "--json").json["replayed"] == 249


def test_private_words_are_there_only_as_salted_hashes(original):
    text = record_of(original / "site")
    secrets = [PROMPT, NOTE, BLOCKED_WORDS, "giraffes", "Reply with one JSON object"]
    assert [each for each in (*secrets, *map(hashed, secrets)) if each in text] == []
    hashes = re.findall(r'"hash":"(\w+)"', text)
    assert len(set(hashes)) == len(hashes) > 100  # even where a part is empty, or is the same each day


def test_only_the_prices_that_are_needed_are_published(tmp_path, desk):
    days = trading_days("2023-01-03", "2024-06-28")
    fund = Fund(tmp_path, {"AAA": wandering(1, days, splits=0), "BBB": flat(73.19, days)}, models=desk.models())
    said = {"summary": {"evidence": ["AAA.return_5d"]}, "points": [], "forecasts": [], "targets": []}
    desk.script = dict.fromkeys(("market", "bull", "bear", "manager"), said)
    fund.run("2024-06-03", "2024-06-04")
    fund("site")
    lines = [json.loads(line) for line in record_of(tmp_path / "public").splitlines()]
    first, second = (line["value"] for line in lines if line.get("step") == "replay inputs")
    assert [close[0] for close in first["closes"].pop("AAA")] == list(days[days.index("2024-06-03") - 5 :][:6])
    assert first["closes"] == {}
    assert [close[0] for close in second["closes"]["AAA"]] == ["2024-06-04"]
    assert "73.19" not in record_of(tmp_path / "public")
    assert paperfund("verify", tmp_path / "public").code == 0


@pytest.mark.parametrize(
    ("name", "false"),
    [
        ("net asset value", "$989,542"),
        ("return", "+1.0%"),
        ("benchmark return", "−9.9%"),
        ("worst drawdown", "−0.10%"),
        ("kind of fund", "Simulated."),
        ("first day", "3 June 2023"),
        ("last day", "4 July 2024"),
        ("count of timestamps", "1"),
        ("count of live decisions", "2"),
        ("count of simulated days", "1"),
        ("author", "another/model"),
    ],
)
def test_the_front_page_must_give_the_records_figures(copy, name, false):
    page = copy / "site/index.html"
    text, changes = re.subn(
        f'(data-figure="{name}">(?:<a [^>]+>)?)[^<]+', lambda found: found[1] + false, page.read_text(), count=1
    )
    page.write_text(text)
    result = verify(copy)
    assert changes == 1
    assert result.code == 1
    assert "its front page" in result.err


def test_an_order_that_a_later_run_cancelled_says_so_on_its_own_day(original):
    page = re.sub("<[^>]+>", "", (original / "site/days/2024-07-03.html").read_text(encoding="utf-8"))
    assert "Cancelled on 5 July 2024" in page


def test_a_record_cannot_stop_short_of_its_site(copy):
    public = PublicRecord(copy / "site")
    del public.links[-1]
    public.save()
    assert "the last day on its front page" in verify(copy).err


def test_what_no_digest_covers_is_guarded_by_the_index(copy):
    public = PublicRecord(copy / "site")
    public.run(FIRST)[0]["release"] = "0.0.1"
    public.save(with_index=False)
    assert "2024-06.jsonl does not match its hash" in verify(copy).err
    index = copy / "site/record/index.jsonl"
    index.write_text(index.read_text().replace('"release": "', '"release": "1'))
    assert "index.jsonl does not match its own hash" in verify(copy).err


def test_a_missing_file_or_a_newer_format_names_the_release(copy):
    public = PublicRecord(copy / "site")
    public.heading |= {"release": "9.1", "commit": "abc1234"}
    public.save()
    (copy / "site/record/2024-07.jsonl").unlink()
    missing = verify(copy)
    public.heading["paperfund_record"] = 99
    public.save()
    for result, words in ((missing, "2024-07.jsonl could not be read"), (verify(copy), "a newer format")):
        assert result.code == 1
        assert words in result.err
        assert "paperfund 9.1 at commit abc1234" in result.err


def test_windows_line_endings_are_no_change(copy):
    for path in (copy / "site/record").iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert verify(copy).code == 0


@pytest.mark.parametrize(
    ("old", "new"), [('"capital":"1000000"', '"capital":"1e999999"'), ('"run_id":"', '"run_id":"\\u001b[2J')]
)
def test_a_hostile_value_is_refused_and_not_printed(copy, old, new):
    public = PublicRecord(copy / "site")
    _, lines = public.run(FIRST)
    lines[0] = lines[0].replace(old, new)
    public.rechain()
    public.save()
    result = verify(copy)
    assert result.code == 1
    assert "cannot be read" in result.err
    assert ("\x1b" in result.err) is False


def test_the_index_cannot_name_a_file_outside_the_record(copy):
    public = PublicRecord(copy / "site")
    public.links = [("../../2024-06.jsonl", *rest) for _, *rest in public.links]
    public.save()
    assert verify(copy).code == 1


@pytest.mark.parametrize(
    ("behaviour", "words"),
    [("floods", "larger than"), ("drips", "took more than"), ("moves", "another host"), ("lacks", "answered 404")],
)
def test_a_server_is_held_to_limits(monkeypatch, behaviour, words):
    class Server(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response({"moves": 302, "lacks": 404}.get(behaviour, 200))
            self.send_header("Location", f"http://localhost:{self.server.server_port}/")
            self.end_headers()
            for _ in range(40):
                self.wfile.write(b"x" * (1 if behaviour == "drips" else 1000))
                time.sleep(0.05 if behaviour == "drips" else 0)

    monkeypatch.setattr(sites, "LARGEST_FILE", 10_000)
    monkeypatch.setattr(sites, "SECONDS_A_FILE", 0.5 if behaviour == "drips" else 30)
    with serving(Server) as address:
        result = paperfund("verify", address)
    assert result.code == 1, result.err
    assert words in result.err, result.err


def test_an_address_without_its_scheme_is_explained():
    result = paperfund("verify", "you.example/fund")
    assert result.code == 2
    assert "with https://" in result.err
