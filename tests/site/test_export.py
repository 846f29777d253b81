import csv

from tests.support.desk_server import target
from tests.support.funds import Fund


def test_a_quoted_memory_is_among_the_cited_facts_and_every_recalled_one_is_in_the_csv(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models(), desk={"memory": True})
    fund.write("notes/2024-04-01.md", "Alder depends on one refinery.")
    fund.write("notes/2024-04-02.md", "Birchwood has too much debt.")
    desk.targets["2024-06-03"] = [target("AAA", 0.05, "I recall this: {FUND.memory_1}")]
    quoted = fund.run("2024-06-03")["recalled"][0]
    (fact,) = (fact for fact in fund.export()["facts"] if fact["metric"] == "memory")
    assert fact["id"] == "FUND.memory_1"
    assert fact["as_of"] == quoted["known"]
    assert fact["cited"] is True
    assert fact["value"] == f"{quoted['known']}: {quoted['text']}"
    fund("export", "--csv", tmp_path / "csv")
    rows = csv.DictReader((tmp_path / "csv/facts.csv").read_text(encoding="utf-8").splitlines())
    assert [row["cited"] for row in rows if row["metric"] == "memory"] == ["True", "False"]
