from datetime import date

import pytest

from paperfund.fund.errors import BadInput
from paperfund.market.files.signals import SignalFile
from tests.support.funds import Fund


def known(folder, text, day="2024-06-05"):
    (folder / "signals.csv").write_text(text, encoding="utf-8")
    signals = SignalFile(folder, "USD").known_on(date.fromisoformat(day), ["AAA"])
    return {reading.metric: (reading.value, str(reading.known)) for reading in signals.readings}


def test_a_value_stands_until_the_next_and_never_before_its_date(tmp_path):
    text = "ticker,date,tone,Short Interest\nAAA,2024-06-06,9,9%\naaa,2024-06-03,-0.5,4.5%\nAAA,2024-06-05,2,\n"
    assert known(tmp_path, text) == {"tone": (2, "2024-06-05"), "short_interest": (0.045, "2024-06-03")}
    assert known(tmp_path, text, "2024-06-02") == {}


def test_a_european_spreadsheet(tmp_path):
    text = "\ufeffSymbol;Date known;Yield (%)\r\nAAA;31.05.2024;3,5\r\n"
    assert known(tmp_path, text) == {"yield": (0.035, "2024-05-31")}


def test_a_column_in_the_funds_money_is_shown_as_money(tmp_path):
    known(tmp_path, "ticker,date,target,Fair (USD),sales,abroad,tone\nAAA,2024-06-03,$190,180,$9.1B,€5,3\n")
    shown = [metric.display for metric in SignalFile(tmp_path, "USD").metrics]
    assert shown == ["price", "price", "amount", "figure", "figure"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("ticker,date\nAAA,2024-06-03\n", "0 columns"),
        ("ticker,date,close\nAAA,2024-06-03,1\n", "built-in metric"),
        ("ticker,date,tone,Tone\nAAA,2024-06-03,1,2\n", "twice"),
        ("ticker,date,tone\nAAA,2024-06-03,buy now\n", "line 2.*not a number.*remove a column"),
        ("ticker,date,tone\nAAA,2024-06-03,1\nAAA,2024-06-03,2\n", "other values"),
        ("ticker,date,tone\nAAA,2024-06-03,1%\nAAA,2024-06-04,2\n", "no % sign"),
        ("ticker,date,tone\nAAA,2024-06-03 00:00:00,1\nAAA,2024-06-04 18:30,1\n", "line 3.*after the close"),
        ("ticker,tone\nAAA,1\n", "no date column"),
    ],
)
def test_bad_files_are_refused(tmp_path, text, named):
    with pytest.raises(BadInput, match=named):
        known(tmp_path, text)


def test_the_desk_cites_a_signal_and_the_record_outlives_the_file(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models())
    fund.write("data/signals.csv", "ticker,date,short_interest\nAAA,2024-05-31,4.5%\nAAA,2024-06-04,77%\n")
    texts = ["Alder's short interest is {AAA.short_interest}.", "Alder's short interest is 6%."]
    desk.script["bull"] = {"summary": "", "points": [{"ticker": "AAA", "stance": "neutral", "text": t} for t in texts]}
    bull = next(note for note in fund.run("2024-06-03")["notes"] if note["role"] == "bull")
    assert [point["passage"]["text"] for point in bull["points"]] == ["Alder's short interest is 4.5%.", ""]
    assert "AAA|4.5% (3 days old)" in desk.asked("bull")[0].task
    assert not any("77.0%" in request.task for request in desk.requests)
    (tmp_path / "data/signals.csv").unlink()
    assert fund("verify").code == 0
