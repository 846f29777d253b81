from datetime import date

import pytest

from tests.experiments.lab import Lab

BASE = {"base": {}}


@pytest.mark.parametrize(
    ("variants", "top", "named"),
    [
        (BASE, {"repeat": 2}, "repeat is not known. Did you mean repeats?"),
        (BASE, {"repeats": 0}, "repeats = 0 is not allowed"),
        (BASE, {"repeats": 201}, "repeats = 201"),
        (BASE, {"budget": -1}, "budget = -1 is not allowed"),
        (BASE, {"from": "June"}, "from is not a date"),
        (BASE, {"to": date(2024, 5, 1)}, "to = 2024-05-01 is before"),
        (BASE, {"to": date(2024, 9, 3)}, "with to = 2024-09-03"),
        (BASE, {"to": date(2999, 1, 1)}, "to = 2999-01-01 has not closed"),
        (BASE, {"from": date(2024, 6, 1), "to": date(2024, 6, 2)}, "no trading day"),
        (BASE, {"baseline": "other"}, "baseline names no variant"),
        (BASE, {"fund": "elsewhere"}, "fund leads to"),
        ({}, {}, "a table for each variant"),
        ({"../up": {}}, {}, "[variants.../up] cannot name a folder"),
        ({"a": {}, "A": {}}, {}, "could share a folder"),
        ({"a": {"desk": {"debate_round": 0}}}, {}, "[variants.a]: [desk] debate_round is not known"),
        ({"a": {"data": {"source": "yahoo"}}}, {}, "[variants.a] sets data.source"),
        ({"a": {"models": {"budget_per_month": 5}}}, {}, "share one budget"),
        ({"a": {"python": {"file": "gone.py"}}}, {}, "[python] file leads to no file"),
        ({"a": {"fund": {"universe": ["ZZZ"]}}}, {}, "no price file for ZZZ"),
    ],
)
def test_a_bad_file_is_refused_by_key_and_nothing_is_written(tmp_path, variants, top, named):
    lab = Lab(tmp_path)
    lab.write(variants, **top)
    result = lab.run()
    assert result.code == 2, result.err
    assert named in result.err, result.err
    assert not lab.out.parent.exists()


def test_a_folder_that_holds_something_else_is_left_alone(tmp_path):
    lab = Lab(tmp_path)
    lab.write(BASE)
    result = lab.run("--out", lab.fund.folder)
    assert result.code == 2
    assert "holds something other" in result.err


def test_a_resume_may_add_but_not_mix(tmp_path):
    lab = Lab(tmp_path)
    lab.write(BASE)
    first = lab.run().json
    for variants, top, named in (
        ({"base": {"desk": {"debate_rounds": 0}}}, {}, "another desk.debate_rounds"),
        (BASE, {"to": date(2024, 6, 5)}, "to was 2024-06-04"),
        (BASE | {"wide": {"fund": {"universe": ["DDD"]}}}, {}, "lacks DDD"),
    ):
        lab.write(variants, **top)
        result = lab.run()
        assert result.code == 2, result.err
        assert named in result.err, result.err

    lab.write({"base": {"models": {"timeout": 5}}, "quiet": {"desk": {"debate_rounds": 0}}}, budget=3)
    assert lab.run().json["variants"][0]["repeats"] == first["variants"][0]["repeats"]
    lab.fund.write("prompts/bull.md", "Be bold.")
    assert "another prompts/bull" in lab.run().err
