"""Claims on random facts, judged by arithmetic that is written here, and read back from their printed sentences."""

import operator
import re
from datetime import date
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from paperfund import Argument
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.facts import Fact
from paperfund.fund.analysis.metrics import METRICS, Metric
from paperfund.fund.mandate import Mandate
from paperfund.fund.market_data import Company
from paperfund.guardrails.grounding.gate import Gate

DAY = date(2024, 6, 3)
COMPANIES = (
    Company("AAA", "Alder", "Energy"),
    Company("B-B", "Birch", "Energy"),
    Company("C.L", "Cedar", "Real Estate"),
    Company("STK04", "STK", "Energy"),
)
TICKERS = [company.ticker for company in COMPANIES]
SIGNALS = tuple(
    Metric(f"own_{s}", f"own {s}", s, "") for s in ("figure", "percent", "change", "price", "amount", "count")
)
NUMERIC = [metric for metric in (*METRICS.values(), *SIGNALS) if metric.unit != "text"]
OPERATORS = {">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le}
POWERS = {"%": -2, " million": 6, " billion": 9, " trillion": 12, "": 0}
FIGURE = r"(?P<sign>[-+]?)\$?(?P<digits>\d[\d,]*(?:\.\d+)?)(?P<ending>%| [mb]illion| trillion|)"
DOWN = re.compile(r"\b(fell|below|trailed|lost|loss of)\b")
ZERO = re.compile(r"\b(flat|is at|matched|unchanged|no shares|nothing|no unrealised|report today)\b")

# Near one another, so that ties and figures that round alike are common.
values = st.sampled_from([0, 0.215, 0.21504, -0.215, 70, 70.04, 1]) | st.builds(
    lambda digits, power: round(digits * 10.0**power, 6), st.integers(-99_999, 99_999), st.integers(-6, 9)
)
metrics = st.sampled_from(NUMERIC)
many = settings(max_examples=600)


def prove(claim, known):
    """`known` has a value by ticker and metric."""
    names = {company.ticker: company.name for company in COMPANIES}
    facts = (Fact(f"{t}.{m.name}", t, names[t], m.name, float(v), m.unit, DAY) for (t, m), v in known.items())
    briefing = Briefing(DAY, Mandate(tuple(TICKERS)), COMPANIES, tuple(facts), (), {}, SIGNALS)
    return Gate.of(briefing).prove(Argument(evidence=[claim]))


def exact(value):
    return Decimal(str(float(value)))


def number_in(text):
    """A printed figure, and half of its last digit."""
    found = re.fullmatch(FIGURE, text)
    digits = Decimal(found["sign"] + found["digits"].replace(",", ""))
    power = POWERS[found["ending"]]
    return digits.scaleb(power), Decimal(5).scaleb(digits.as_tuple().exponent - 1 + power)


def read_back(passage):
    """What a reader takes each figure for, with the sign that its clause gives it."""
    read = []
    for citation in passage.citations:
        cited = passage.text[citation.start : citation.end]
        if ZERO.search(cited):
            read.append((Decimal(0), Decimal(0)))
            continue
        clause = passage.text[: citation.start].rpartition(", ")[2] + passage.text[citation.end :].partition(", ")[0]
        number, slack = number_in(cited)
        assert not (DOWN.search(clause) and cited[0] in "+-"), "the sign is given twice"
        read.append((-number if DOWN.search(clause) else number, slack))
    return read


def assert_true_to_its_digits(read, value):
    number, slack = read
    assert abs(number - exact(value)) <= slack * Decimal("1.000001")
    assert (number > 0) == (value > 0)
    assert (number < 0) == (value < 0)


@many
@given(metrics, values)
def test_any_fact_is_printed_with_its_own_value_and_sign(metric, value):
    passage, faults = prove(f"B-B.{metric.name}", {("B-B", metric): value, ("AAA", metric): value + 1})
    assert faults == ()
    assert_true_to_its_digits(*read_back(passage), value)
    assert "Alder" not in passage.text
    assert re.fullmatch(r"[A-Z][^{}]*\.", passage.text)


@many
@given(metrics, st.data(), values, values, st.sampled_from(list(OPERATORS)))
def test_a_comparison_of_facts_passes_just_when_it_is_true_and_reads_as_true(metric, data, left, right, sign):
    other = data.draw(st.just(metric) | st.sampled_from([each for each in NUMERIC if each.unit == metric.unit]))
    ticker = "C.L" if other == metric else data.draw(st.sampled_from(["AAA", "C.L"]))
    passage, faults = prove(
        f"AAA.{metric.name} {sign} {ticker}.{other.name}", {("AAA", metric): left, (ticker, other): right}
    )
    assert (faults == ()) == OPERATORS[sign](left, right)
    if not faults:
        first, second = read_back(passage)
        assert_true_to_its_digits(first, left)
        assert_true_to_its_digits(second, right)
        assert OPERATORS[sign](first[0], second[0])


@many
@given(metrics, values, values, st.sampled_from(list(OPERATORS)), st.booleans())
def test_a_comparison_with_a_number_passes_just_when_it_is_true_and_reads_as_true(metric, value, bound, sign, marked):
    written = f"{exact(bound):f}"
    if marked:
        written = {"ratio": f"{exact(bound) * 100:f}%", "money": f"${exact(bound):,f}"}.get(metric.unit, written)
    passage, faults = prove(f"AAA.{metric.name} {sign} {written}", {("AAA", metric): value})
    assert (faults == ()) == OPERATORS[sign](value, bound)
    if not faults:
        (figure,) = read_back(passage)
        assert_true_to_its_digits(figure, value)
        assert OPERATORS[sign](figure[0], exact(bound))
        if tail := re.search(r"which is (more than|less than|exactly) (.+)\.$", passage.text):
            cited = passage.text[passage.citations[0].start : passage.citations[0].end]
            test = {"more than": operator.gt, "less than": operator.lt, "exactly": operator.eq}[tail[1]]
            assert test(number_in(cited)[0], number_in(tail[2])[0])
            assert abs(number_in(tail[2])[0]) == abs(exact(bound))


@many
@given(
    metrics.filter(lambda metric: metric.name != "shares_held"),
    st.dictionaries(st.sampled_from(TICKERS), values),
    st.sets(st.sampled_from(TICKERS)),
    st.sampled_from(["highest", "lowest"]),
    st.sampled_from(["shortlist", "holdings", "sector"]),
)
def test_a_rank_passes_just_when_no_member_with_the_fact_is_beyond_it(metric, known, held, end, group):
    members = {"shortlist": TICKERS, "holdings": held, "sector": ["AAA", "B-B", "STK04"]}[group]
    field = [value for ticker, value in known.items() if ticker in members]
    is_true = "AAA" in members and "AAA" in known and known["AAA"] == (max if end == "highest" else min)(field)
    book = {(ticker, METRICS["shares_held"]): 10 * (ticker in held) for ticker in TICKERS}
    passage, faults = prove(f"AAA.{metric.name} {end} in {group}", book | {(t, metric): v for t, v in known.items()})
    assert (faults == ()) == is_true
    if is_true and len(field) > 1:
        assert_true_to_its_digits(*read_back(passage), known["AAA"])
        assert f" of the {len(field)} " in passage.text
        assert ("joint" in passage.text) == (field.count(known["AAA"]) > 1)
        assert ("that report it" in passage.text) == (len(field) < len(members))
        is_the_top = re.search(r", the (joint )?(highest|best|strongest|largest|most|smallest drawdown)", passage.text)
        assert bool(is_the_top) == (end == "highest")


@given(st.text("AAA.close<>=%$-+19, {}\nein", max_size=30) | st.text(max_size=300))
def test_whatever_is_written_is_proved_or_blocked_with_a_reason(claim):
    passage, faults = prove(claim, {("AAA", METRICS["close"]): 100})
    assert all(fault.reason for fault in faults)
    assert passage.text == "" or passage.text.startswith("Alder closed at $100.00")
