"""Against `openssl ts` on loopback. Its clock is real, so a fund in 2060 is stamped in time, and one in 2024 late."""

import json
from base64 import b64encode
from datetime import UTC, datetime
from hashlib import sha256

import pytest

from paperfund.audit.links import Mismatch
from paperfund.audit.timestamps import read_roots, signed_time, sigstore_roots
from paperfund.ops.scheduler import Scheduler
from tests.support.authority import Authority
from tests.support.funds import Fund, flat, paperfund, trading_days
from tests.support.shared import shared_data

EVENING = {2060: datetime(2060, 6, 3, 21, tzinfo=UTC), 2024: datetime(2024, 6, 3, 21, tzinfo=UTC)}


@pytest.fixture
def authority(tmp_path):
    authority = Authority(tmp_path / "authority")
    with authority.serving() as authority.url:
        yield authority


@pytest.fixture
def run_at(tmp_path, authority, set_clock):
    """`paperfund run` at that moment, on a fund that buys a stock."""

    def run_at(now, *options):
        days = trading_days(f"{now.year - 1}-06-01", f"{now.year}-06-30")
        rising = {day: {"close": 100 + n / 10} for n, day in enumerate(days)}
        fund = Fund(tmp_path / "fund", {"AAA": rising, "SPY": flat(500, days)})
        fund.configure(publish={"site": "public", "timestamps": authority.url})
        set_clock(now)
        return fund, fund("run", *options)

    return run_at


def counts(fund, authority):
    """From the database and from the site alike."""
    sources = (["--fund", fund.folder], [fund.folder / "public"])
    results = [paperfund("verify", *each, "--json", "--timestamp-roots", authority.roots).json for each in sources]
    return {(result["timestamped"], result["live_decisions"]) for result in results}


def page(fund, name):
    return (fund.folder / "public" / name).read_text()


def test_a_good_token_counts_and_only_the_digest_was_sent(run_at, authority):
    fund, _ = run_at(EVENING[2060])
    ((digest,),), (request,) = fund.sql("SELECT digest FROM runs"), authority.requests
    assert sha256(digest.encode()).digest() in request
    assert len(request) < 90
    assert fund.sql("SELECT fill_on FROM orders") == [("2060-06-04",)]
    assert counts(fund, authority) == {(1, 1)}
    assert "before the open" in page(fund, "days/2060-06-03.html")
    run_at(EVENING[2060])
    assert len(authority.requests) == 1


def test_a_token_survives_a_backup(run_at, authority, tmp_path):
    fund, _ = run_at(EVENING[2060])
    fund("backup", tmp_path / "backup")
    (fund.folder / "fund.db").unlink()
    fund("restore", tmp_path / "backup")
    assert counts(fund, authority) == {(1, 1)}


def test_a_late_token_does_not_count(run_at, authority):
    fund, _ = run_at(EVENING[2024])
    assert counts(fund, authority) == {(0, 1)}
    assert "too late to count" in page(fund, "days/2024-06-03.html")


def test_an_authority_is_not_trusted_because_the_record_names_it(run_at, authority, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    fund, _ = run_at(EVENING[2060])
    for roots in ([], ["--timestamp-roots", Authority(tmp_path / "other").roots]):
        result = paperfund("verify", fund.folder / "public", "--json", *roots)
        assert result.code == 1
        assert json.loads(result.out)["timestamped"] == 0
        assert "--timestamp-roots" in result.err
    assert any("sigstore" in root.subject.rfc4514_string() for root in sigstore_roots())


@pytest.mark.parametrize("fault", ["down", "garbage", "another digest"])
def test_a_faulty_authority_fails_no_run_and_is_tried_again_before_the_open(run_at, authority, fault):
    answers = {"down": None, "garbage": b"<html>", "another digest": authority.token_for("another")}
    authority.answer = lambda request: answers[fault]
    fund, result = run_at(EVENING[2060])
    assert result.code == 0
    assert "was not stamped" in result.err
    assert counts(fund, authority) == {(0, 1)}
    assert "Unstamped" in page(fund, "days/2060-06-03.html")
    authority.answer = authority.sign
    run_at(datetime(2060, 6, 4, 13, 29, tzinfo=UTC))
    assert counts(fund, authority) == {(1, 1)}


def test_a_schedule_tries_again_but_nothing_does_once_the_open_has_passed(run_at, authority):
    authority.answer = lambda request: None
    fund, _ = run_at(EVENING[2060])
    _, start = next(Scheduler(fund.folder, ["true"], lambda: EVENING[2060]).cycles())
    assert start.at == datetime(2060, 6, 3, 21, 10, tzinfo=UTC)
    authority.requests.clear()
    run_at(datetime(2060, 6, 4, 13, 31, tzinfo=UTC))
    assert authority.requests == []


def test_a_simulated_run_is_not_stamped(run_at, authority):
    _, result = run_at(EVENING[2060], "--date", "2060-06-01")
    assert result.code == 0
    assert authority.requests == []


def sigstores(name, message="hello"):
    folder = shared_data("timestamps")
    return signed_time(b64encode((folder / name).read_bytes()).decode(), message, read_roots(folder / "ts_chain.pem"))


def test_sigstores_own_tokens():
    assert sigstores("response-sha256.tsr") == datetime(2025, 5, 9, 11, 58, 55, tzinfo=UTC)
    with pytest.raises(Mismatch, match="forged"):
        sigstores("response-invalid-signature.tsr")
    with pytest.raises(Mismatch, match="another digest"):
        sigstores("response-sha256.tsr", "goodbye")


def test_roots_that_are_no_certificates_are_refused(tmp_path):
    (tmp_path / "roots.pem").write_text("hello")
    assert Fund(tmp_path)("verify", "--timestamp-roots", tmp_path / "roots.pem").code == 2
