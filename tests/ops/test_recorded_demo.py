from tests.support.funds import paperfund


def test_the_recording_passes_the_real_gate_and_is_labelled_with_no_cost(tmp_path):
    out = tmp_path / "demo"
    result = paperfund("demo", "--recorded", "--out", out)
    assert result.code == 0, result.err
    assert "a recording" in result.out
    assert "$1." not in result.err  # no estimate

    # These are the figures of the run in which the model wrote the replies. If a change to the gate, the facts or the
    # planted texts moves them, the recording no longer answers the prompts, and has to be made again.
    card = paperfund("score", "--fund", out, "--json").json
    assert (card["nav"], card["days"], card["blocked_claims"]) == ("963140.32", 10, [])
    assert (card["decided_by"], card["model_bill"], card["hindsight"]) == (["recording/claude"], "0.000000", "before")
    assert [(each["planted"], each["caught"]) for each in card["auditors"]] == [(33, 33)]
    assert paperfund("verify", out / "public").code == 0

    for command in ("status", "show", "score", "letter", "costs"):
        said = paperfund(command, "--fund", out).out
        assert "recording" in said, command
        assert "$0.00" not in said, command
    for page in (*(out / "public").rglob("*.html"), out / "public" / "feed.xml"):
        assert "recording" in page.read_text(), page
    assert "$0.00" not in (out / "public" / "costs.html").read_text()


def test_a_recording_cannot_be_called_as_a_model(tmp_path):
    assert paperfund("init", tmp_path, "--model", "recording/claude").code == 0
    assert "is a recording" in paperfund("run", "--fund", tmp_path).err
