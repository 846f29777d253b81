import shutil

from tests.evals.experiments.lab import Lab
from tests.support.funds import paperfund


def test_a_variant_is_the_backtest_that_the_fund_would_have_had(tmp_path):
    lab = Lab(tmp_path, desk={"memory": True})
    lab.fund.write_news(("AAA", "2024-05-31T12:00:00Z", 'Alder says "no", twice'))
    lab.fund.write_filings("AAA,2024-05-01,2023-04-01,2024-03-31,annual,1000000,50000,1.25")
    lab.fund.write("data/signals.csv", "ticker,date,buzz\nAAA,2024-05-30,3.5\n")
    lab.fund.write("notes/2024-05-01-alder.md", "Alder keeps its word.")
    assert lab.fund("backtest", "--from", "2024-06-03", "--to", "2024-06-04", "--out", tmp_path / "plain").code == 0
    lab.write({"base": {}})
    assert "Estimated cost: about $0.00" in lab.run("--estimate").err

    for folder in ("data", "notes"):  # from here on there is only the snapshot
        shutil.rmtree(lab.fund.folder / folder)
    assert lab.run().code == 0

    # The digests cover every input, so nothing was lost or bent on its way through the snapshot.
    assert lab.read("base.1", "export") == paperfund("export", "--fund", tmp_path / "plain").json
    folder = lab.out / "backtests" / "base.1"
    for command in (["status"], ["show"], ["verify"], ["site", "--out", tmp_path / "site"]):
        assert paperfund(*command, "--fund", folder).code == 0
