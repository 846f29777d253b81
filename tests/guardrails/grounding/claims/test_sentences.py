from dataclasses import replace
from datetime import date

import pytest

from paperfund import Argument
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.facts import Fact, number_facts
from paperfund.fund.analysis.metrics import Metric
from paperfund.fund.mandate import Mandate
from paperfund.fund.market_data import Company
from paperfund.guardrails.grounding.gate import Gate

DAY = date(2025, 5, 15)
COMPANIES = (
    Company("GS", "Goldman Sachs", "Financials"),
    Company("BRK-B", "Berkshire", "Financials"),
    Company("MCD", "McDonald's", "Consumer Discretionary"),
    Company("VOD.L", "eVodafone", "Telecoms"),
)
VALUES = {
    "GS": {"return_20d": 0.215, "drawdown": -0.075, "rsi_14": 70.04, "net_margin": 0.3, "close": 615.9, "sma_50": 542.6}
    | {"shares_held": 100, "weight": 0.06, "revenue": 15.06e9, "revenue_growth": 0.06, "earnings_growth": -0.15},
    "BRK-B": {"return_20d": -0.178, "drawdown": -0.25, "net_margin": 0.3, "shares_held": 1, "weight": 0.01},
    "MCD": {"return_20d": 0.21504, "drawdown": 0, "net_margin": 0.1, "shares_held": 0, "return_1d": -0.00002},
    "VOD.L": {"return_20d": 0, "pe_ratio": 9},
    "SPY": {"return_20d": 0.129},
    "FUND": {"cash_weight": 0.25, "max_position": 0.1},
    "Consumer Discretionary": {"weight": 0},
    "Financials": {"weight": 0.07},
}
NAMES = {company.ticker: company.name for company in COMPANIES} | {"FUND": "the fund"}
FACTS = (
    *(fact for s, values in VALUES.items() for fact in number_facts(s, NAMES.get(s, s), values, DAY, "")),
    Fact("GS.headline_2", "GS", NAMES["GS"], "headline", "Goldman hires {FUND.nav} > 3", "text", date(2025, 5, 14)),
    Fact("GS.insider_score", "GS", NAMES["GS"], "insider_score", -1.5, "number", date(2025, 5, 12)),
)
SIGNAL = Metric("insider_score", "insider score", "figure", "as the owner gave it")
BRIEFING = Briefing(DAY, Mandate(tuple(NAMES)), COMPANIES, FACTS, (), {}, (SIGNAL,))

TRUE = """
GS.drawdown | Goldman Sachs is 7.5% below its 52-week high.
MCD.drawdown | McDonald's is at its 52-week high.
BRK-B.return_20d | Berkshire fell 17.8% over 20 days.
VOD.L.return_20d | eVodafone was flat over 20 days.
MCD.return_1d | McDonald's fell 0.002% on the day.
MCD.net_margin | McDonald's net margin is 10.0%.
BRK-B.shares_held | The fund holds 1 share of Berkshire.
MCD.shares_held | The fund holds no shares of McDonald's.
Consumer Discretionary.weight | The fund holds nothing in the Consumer Discretionary sector.
FUND.cash_weight | The fund is 25.0% in cash.
GS.headline_2 | A headline of 14 May on Goldman Sachs reads “Goldman hires {FUND.nav} > 3”.
GS.insider_score < 0 | Goldman Sachs' insider score is -1.5 (as of 3 days earlier), which is less than 0.
GS.return_20d > SPY.return_20d | Goldman Sachs returned 21.5% over 20 days, against 12.9% for SPY.
MCD.return_20d > GS.return_20d | McDonald's returned 21.504% over 20 days, against 21.500% for Goldman Sachs.
BRK-B.return_20d < SPY.return_20d | Berkshire fell 17.8% over 20 days, while SPY returned 12.9%.
GS.earnings_growth < GS.revenue_growth | Goldman Sachs' net income fell 15.0% from a year earlier, while its revenue grew 6.0%.
GS.revenue_growth > GS.drawdown | Goldman Sachs' revenue grew 6.0% from a year earlier, while Goldman Sachs is 7.5% below its 52-week high.
GS.close > GS.sma_50 | Goldman Sachs closed at $615.90, while its 50-day average is $542.60.
GS.weight < FUND.max_position | Goldman Sachs makes up 6.0% of the fund, while the position limit is 10.0%.
GS.rsi_14 > 70 | Goldman Sachs' 14-day RSI is 70.04, which is more than 70.
70 < GS.rsi_14 | Goldman Sachs' 14-day RSI is 70.04, which is more than 70.
BRK-B.drawdown < -20% | Berkshire is 25.0% below its 52-week high, which is more than 20%.
GS.drawdown>-0.2 | Goldman Sachs is 7.5% below its 52-week high, which is less than 20%.
GS.earnings_growth < 0 | Goldman Sachs' net income fell 15.0% from a year earlier.
GS.revenue_growth > -5% | Goldman Sachs' revenue grew 6.0% from a year earlier.
GS.revenue > $15bn | Goldman Sachs' quarterly revenue is $15.06 billion, which is more than $15 billion.
GS.close < $1,000.5 | Goldman Sachs closed at $615.90, which is less than $1,000.50.
VOD.L.pe_ratio >= 9x | eVodafone's P/E is 9.0, which is exactly 9.
{gs.Drawdown}. | Goldman Sachs is 7.5% below its 52-week high.
BRK-B.return_20d lowest in shortlist | Berkshire fell 17.8% over 20 days, the worst of the 4 on the shortlist.
MCD.net_margin lowest in shortlist | McDonald's net margin is 10.0%, the lowest of the 3 on the shortlist that report it.
GS.net_margin highest in holdings | Goldman Sachs' net margin is 30.0%, the joint highest of the 2 holdings.
BRK-B.drawdown lowest in holdings | Berkshire is 25.0% below its 52-week high, the deepest drawdown of the 2 holdings.
GS.weight highest in sector | Goldman Sachs makes up 6.0% of the fund, the largest of the 2 stocks in Financials on the shortlist.
VOD.L.pe_ratio lowest in shortlist | eVodafone's P/E is 9.0, and there is no other figure on the shortlist to rank it against.
Financials.weight highest in shortlist | The Financials sector makes up 7.0% of the fund, the largest of the 2 sectors on the shortlist that report it.
"""  # noqa: E501
BLOCKED = """
GS.return_20d > MCD.return_20d | false_comparison | MCD.return_20d is +21.504%
GS.net_margin > BRK-B.net_margin | false_comparison | 30.000%
GS.return_20d highest in shortlist | false_comparison | MCD.return_20d
MCD.return_20d highest in holdings | false_comparison | MCD is not among the holdings
SPY.return_20d lowest in shortlist | false_comparison | SPY is not on the shortlist
GS.pe_ratio | no_fact | an empty cell is unknown
GS.pe_ratio lowest in shortlist | no_fact | GS.pe_ratio
GS.close > GS.rsi_14 | wrong_unit | an amount of money, and GS.rsi_14 a plain number
GS.rsi_14 > 50% | wrong_unit | 50% is not
GS.close > €5 | wrong_unit | in USD
GS.return_20d < $5 | wrong_unit | a percentage
GS.headline_2 > 0 | wrong_unit | is a text
GS.close is high | malformed_claim | write a fact's id
Goldman is cheap | malformed_claim | write a fact's id
0 < GS.close < 900 | malformed_claim | one comparison
GS.close > nan | malformed_claim | not a claim
GS.close highest in the world | malformed_claim | not a claim
"""


def proved(claim, briefing=BRIEFING):
    return Gate.of(briefing).prove(Argument(evidence=[claim]))


@pytest.mark.parametrize(("claim", "sentence"), [line.split(" | ") for line in TRUE.strip().splitlines()])
def test_a_true_claim_is_printed_as_a_person_would_write_it(claim, sentence):
    assert proved(claim).passage.text == sentence


@pytest.mark.parametrize(("claim", "kind", "reason"), [line.split(" | ") for line in BLOCKED.strip().splitlines()])
def test_any_other_is_blocked_with_its_reason(claim, kind, reason):
    passage, (fault,) = proved(claim)
    assert passage.text == ""
    assert fault.kind == kind
    assert reason in fault.reason


def test_money_is_in_the_funds_currency():
    swiss = replace(BRIEFING, mandate=replace(BRIEFING.mandate, currency="CHF"))
    assert proved("GS.close > CHF 600", swiss).passage.text.endswith("CHF 615.90, which is more than CHF 600.")


def test_the_text_is_the_view_and_then_each_sentence_once():
    claims = ["GS.earnings_growth", "GS.earnings_growth < 0", "FUND.cash_weight"]
    passage = Gate.of(BRIEFING).prove(Argument(evidence=claims, view="I would wait.")).passage
    assert (
        passage.text
        == "I would wait. Goldman Sachs' net income fell 15.0% from a year earlier. The fund is 25.0% in cash."
    )
    assert [passage.text[c.start : c.end] for c in passage.citations] == ["15.0%", "25.0%"]
