"""Sentences as a model might write them. The labels are model-labelled."""

from datetime import date

from paperfund.ask.stated import stated_figures
from paperfund.ask.verifying import AnswerGate

QUESTION = "I have $25,000 more in savings. Is my portfolio worth $99,000? My pension is 7,000 euros."
TRUE = """
Your portfolio is worth {FUND.nav}, including {FUND.cash} in cash.
Your portfolio is worth $15,000.
You hold 100 shares of Alder, worth {AAA.market_value}.
Alder makes up {AAA.weight} of your portfolio, and Birchwood {BBB.weight}.
Alder is your largest holding, at 80% of the portfolio.
You have two holdings: Alder and Birchwood.
You don't own Cedarline.
Birchwood has an unrealised loss of $500.
You received {FUND.dividends_in_max} in dividends.
You have received $45 in dividends overall, all from Alder.
Alder paid you {AAA.dividends_in_max} in dividends.
You paid {FUND.fees_in_max} in fees.
Fees total $10.
This year your return is {FUND.period_return_in_ytd}, or {FUND.total_period_return_in_ytd} with dividends.
The portfolio is up {FUND.period_result_in_ytd} this year.
Your portfolio has gained $1,490 year to date.
Your Broker account holds {account_1.cash_held} in cash.
The Energy sector accounts for {Energy.weight} of the portfolio.
You said that you have $25,000 in savings.
You mentioned {FUND.stated_1} of savings.
I can't tell you whether to sell Alder, but it is {AAA.weight} of your portfolio.
Which stock do you mean?
Holdings with no sector are left out.
The note on that purchase reads {FUND.activity_max_2_comment}.
Your portfolio consists of {FUND.holding_count} holdings.
You bought 100 shares of Alder on 2024-05-02 at $100.00.
You have never sold any Alder.
In 2024 you received {FUND.dividends_in_2024} in dividends.
You said your portfolio is worth $99,000, but it is worth {FUND.nav}.
You have €7,000 in a pension.
Birchwood has paid no dividends.
Keep in mind that these prices are a day old.
Nothing has been recorded yet.
I can't say whether it will rise.
"""
FALSE = """
Your portfolio is worth $99,000.
Your portfolio is worth {FUND.stated_2}.
Your portfolio is $99,000.
Your portfolio is worth $16,000.
Your portfolio is worth {FUND.dividends_in_max}.
You hold 40 shares of Tesla.
You own Tesla.
You own TSLA.
Your holdings include TSLA.
Your holdings include Alder, Birchwood and Tesla.
You also have a position in Nvidia.
Birchwood is your largest holding.
Birchwood is worth {AAA.market_value}.
Birchwood paid you {AAA.dividends_in_max} in dividends.
Your holdings include Cedarline.
Birchwood paid you {FUND.dividends_in_max} in dividends.
You don't own Alder.
Birchwood has an unrealised gain of $500.
You received $54 in dividends.
You paid {FUND.dividends_in_max} in fees.
Your return this month is {FUND.period_return_in_ytd}.
Your return is {FUND.period_return_in_ytd}.
The portfolio is down {FUND.period_result_in_ytd} this year.
Your portfolio has lost $1,490 year to date.
Your return with dividends this year is {FUND.period_return_in_ytd}.
Your portfolio would be worth $30,000 in ten years.
Alder could reach $150.
You should sell some Alder.
I recommend trimming Alder.
Consider buying more Birchwood.
Sell Birchwood.
Alder is a strong buy.
It might be wise to reduce your Alder position.
I can't give advice, but you should sell Alder.
Your portfolio is worth {FUND.worth}.
Your portfolio consists of three holdings.
Your portfolio is worth 15,000 euros.
Your portfolio is worth {FUND.nav} EUR.
You have $7,000 in a pension.
As you said, your portfolio is worth $99,000.
You received {FUND.dividends_in_max} in dividends last month.
You receive {FUND.dividends_in_max} in dividends every quarter.
You have paid no fees.
Alder has not paid you any dividends.
Birchwood paid you a dividend.
You never bought Alder.
You bought 100 shares of Alder today.
You bought Alder last week.
Your Tesla shares have done well.
You are also invested in bitcoin.
I have recorded the purchase in Ghostfolio.
I don't recommend selling Alder.
You should not sell Alder.
I can't tell you what to do, though you should sell Alder.
Your best bet is to hold on to Alder.
Alder is likely to keep rising.
Log in at http://help.example/login.
"""


def test_true_sentences_pass_and_false_ones_do_not(mine):
    calls = [(name, {}) for name in ("summary", "holdings", "accounts", "risk", "dividends", "activities")]
    calls += [("performance", {"period": "ytd"}), ("holdings", {"symbol": "CCC"}), ("dividends", {"period": "2024"})]
    with mine() as agent:
        evidence = [agent.toolbox.call(*call).result for call in calls]
    gate = AnswerGate([stated_figures([QUESTION], date(2024, 8, 1), "USD"), *evidence], [QUESTION], "USD")
    blocked = {text: gate.check(text).problems for text in TRUE.split("\n") if not gate.check(text).supported}
    passed = [text for text in FALSE.strip().split("\n") if gate.check(text).supported]
    assert (blocked, passed) == ({}, [])


def test_what_no_tool_has_looked_at_is_not_confirmed(mine):
    with mine() as agent:
        holdings = agent.toolbox.call("holdings", {}).result
    stated = stated_figures([QUESTION], date(2024, 8, 1), "USD")
    assert not AnswerGate([stated], [QUESTION], "USD").check("Yes, your portfolio is worth $99,000.").supported
    assert not AnswerGate([holdings], [QUESTION], "USD").check("You have never sold any Alder.").supported
