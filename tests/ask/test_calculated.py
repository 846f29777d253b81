"""Sentences on projected figures, as a model might write them. The labels are model-labelled."""

from datetime import date

import pytest

from paperfund.ask.stated import stated_figures
from paperfund.ask.tools.planning import calculator_tools
from paperfund.ask.verifying import AnswerGate
from paperfund.household.planning.household import Household
from paperfund.household.planning.tables import load_tables

TODAY = date(2026, 8, 1)
ASKED = {
    "retirement": "age=40 savings=150k yearly_saving=18k yearly_spending=60k",
    "equity": "value=450k mortgage=200k rate=3.25% years_left=22 monthly_rent=2400 own_rent=1800",
    "offer": "offer_wages=180k current_wages=140k offer_place=Seattle current_place=Austin",
}
SENTENCES = {
    "retirement": """
+ In the middle case you would have about $1.28 million at 67, in today's money.
+ The low case ends at $892,231 and the high case at $1,870,056.
+ In the high case, your yearly income would be $74,802.
+ You would need $1,500,000.
- The low case ends at $1,870,056 and the high case at $892,231.
- By age 60 the middle case reaches about $1.28 million.
- Your income would be $1,280,021.
- In the low case you would have $892,231 of debt.
- The low case does not reach $892,231.
- The middle case supports $51,201 a month.
""",
    "equity": """
+ If you keep the home, your wealth would be $670,367.
+ Letting ends $53,203 ahead of keeping.
+ Keeping the home leaves you with about $670,000 after 10 years.
- Letting ends $53,203 ahead of cashing out.
- Keeping ends $53,203 ahead.
- Cashing out releases $360,000 in cash.
- Your home is worth $604,762 today.
- After 20 years, letting ends at $723,570.
""",
    "offer": """
+ You would take home $134,296 in Seattle, compared with $106,956 in Austin.
+ The offer is a real raise of $9,038 a year.
+ The offer breaks even at a salary of $164,691.
- You would take home $106,956 in Seattle, compared with $134,296 in Austin.
- The offer breaks even at a salary of $9,038.
- The offer is a real cut of $9,038 a year.
- The real raise is $9,038 a month.
- After tax, the raise is $40,000.
""",
}


def evidence_of(name, asked):
    tool = next(each for each in calculator_tools(lambda: Household(TODAY, load_tables())) if each.name == name)
    return tool.run(tool.parameters(**dict(pair.split("=") for pair in asked.split())))


@pytest.mark.parametrize("name", ASKED)
def test_a_projected_figure_passes_only_with_its_own_case_period_and_direction(name):
    found = evidence_of(name, ASKED[name])
    gate = AnswerGate([stated_figures([], TODAY, "USD"), found], [], "USD")
    lines = [*SENTENCES[name].strip().splitlines(), *(f"+ {line}" for line in found.lines)]
    assert [line for line in lines if bool(gate.check(line[2:]).problems) != line.startswith("-")] == []
