import shutil
import zlib
from datetime import UTC, datetime

import pytest

from paperfund.graph import runner
from paperfund.stores.digest import digest_of
from paperfund.stores.record import write_record
from tests.support.desk_server import DeskServer, target
from tests.support.funds import Fund, flat
from tests.support.model_server import Reply

RUNS = ["2024-06-03", "2024-06-04", "2024-06-05", "2024-06-06", "2024-06-07", "2024-06-10", "2024-06-11"]


@pytest.fixture(scope="module")
def lived_in(tmp_path_factory):
    """A record with a repair, a sealed failure, a missed day, a halt, rules, a late live order and an open failure."""
    with DeskServer() as desk:
        prices = {"AAA": flat(_2024_06_05={"open": 50, "close": 40, "split": 2}), "BBB": flat(), "CCC": flat()}
        fund = Fund(tmp_path_factory.mktemp("lived_in"), prices, models=desk.models())
        fund.write_news(("AAA", "2024-06-03T12:00:00Z", "Alder opens a refinery"))
        desk.targets[RUNS[0]] = [target("AAA", 0.05, thesis="It is {AAA.nothing}.")]
        desk.targets[RUNS[5]] = [target("BBB", 0.05)]
        desk.script["repair"] = {"texts": [{"id": "AAA.thesis", "evidence": ["AAA.close"], "view": "I like it."}]}
        fund.run(RUNS[0])
        desk.script["bear"] = Reply("down", status=500)
        fund("run", "--date", RUNS[1])
        fund("run", "--date", RUNS[3])
        fund("halt")
        fund.run(RUNS[3], RUNS[4])
        fund("unhalt")
        fund.configure(models={"debate": "rules"})
        fund.run_at(datetime(2024, 6, 11, 15, tzinfo=UTC))
        desk.script["manager"] = Reply("down", status=500)
        fund.run_at(datetime(2024, 6, 11, 21, tzinfo=UTC))
    return fund.folder / "fund.db"


@pytest.fixture
def fund(lived_in, tmp_path):
    """The database alone: no settings, prices, key or server."""
    fund = Fund(tmp_path)
    shutil.rmtree(tmp_path / "data")
    (tmp_path / "fund.toml").unlink()
    shutil.copy(lived_in, tmp_path)
    return fund


def forge_the_chain(fund):
    with write_record(fund.folder) as record:
        for run_id in RUNS[:-1]:
            fund.sql("UPDATE runs SET digest = ? WHERE run_id = ?", digest_of(record.database, run_id), run_id)


def change_reply(run_id, role, old, new):
    def change(fund):
        where = f"WHERE scope = '{run_id}' AND role = '{role}' AND purpose = 'write'"
        reply = zlib.decompress(fund.sql(f"SELECT reply FROM attempts {where}")[0][0])
        fund.sql(f"UPDATE attempts SET reply = ? {where}", zlib.compress(reply.replace(old, new)))

    return change


def test_every_kind_of_run_replays_from_the_database_alone(fund):
    statuses = ["completed", "failed", "missed", "completed", "completed", "completed", "failed"]
    assert [run["status"] for run in fund.export()["runs"]] == statuses
    result = fund("verify", "--json").json
    assert (result["ok"], result["checked"], result["not_replayed"]) == (True, 7, [])


@pytest.mark.parametrize("forged", [False, True], ids=["chain as it was", "chain forged"])
@pytest.mark.parametrize(
    ("change", "run_id"),
    [
        ("UPDATE bars SET close = '100.01' WHERE ticker = 'AAA' AND day = '2024-06-04'", RUNS[1]),
        ("UPDATE headlines SET text = 'Alder shuts a refinery'", RUNS[0]),
        ("UPDATE fills SET price = '49.9751' WHERE side = 'sell'", RUNS[3]),
        ("UPDATE postings SET cents = cents + 1 WHERE kind = 'buy' AND account = 'cash'", RUNS[1]),
        ("UPDATE valuations SET nav = nav + 1 WHERE run_id = '2024-06-07'", RUNS[4]),
        ("INSERT INTO valuations VALUES ('2024-06-08', 1, 1, '1')", "2024-06-08"),
        ("DELETE FROM orders WHERE ticker = 'BBB'", RUNS[5]),
        (change_reply(RUNS[0], "manager", b"0.05", b"0.06"), RUNS[0]),
        (change_reply(RUNS[6], "market", b"mixed", b"clear"), RUNS[6]),
    ],
)
def test_one_change_makes_verify_name_that_run(fund, change, run_id, forged):
    change(fund) if callable(change) else fund.sql(change)
    if forged:
        forge_the_chain(fund)
    result = fund("verify")
    assert (result.code, f"Run {run_id} does not verify" in result.err) == (1, True), result.err


@pytest.mark.parametrize("change", ["UPDATE steps SET result = x'00'", "UPDATE runs SET digest = NULL"])
def test_a_wrecked_run_is_named_too(fund, change):
    fund.sql(f"{change} WHERE run_id = '2024-06-05'")
    assert "Run 2024-06-05 does not verify" in fund("verify").err


def test_a_price_that_nothing_depends_on_is_guarded_in_an_unfinished_run_too(fund):
    assert "Run 2024-06-11 is unfinished" in fund("verify").out
    fund.sql("UPDATE bars SET open = '55' WHERE ticker = 'CCC' AND day = '2024-06-11'")
    assert "Run 2024-06-11 does not verify" in fund("verify").err


def test_runs_of_another_version_are_checked_but_not_replayed(tmp_path, monkeypatch):
    fund = Fund(tmp_path)
    fund.run(RUNS[0])
    with monkeypatch.context() as patch:
        patch.setattr(runner, "engine_id", lambda: "another")
        fund.run(RUNS[1])
    fund.run(RUNS[2])
    assert fund("verify", "--json").json["not_replayed"] == [RUNS[1]]
    assert "Checked but not replayed: 1" in fund("verify").out
    fund.sql("UPDATE bars SET close = '1' WHERE run_id = ?", RUNS[1])
    assert RUNS[1] in fund("verify").err
