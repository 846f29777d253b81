"""A fund on made-up prices, to which a little of everything has happened. Its model's replies are scripted."""

from datetime import UTC, datetime

from tests.support.desk_server import target
from tests.support.funds import Fund, flat, trading_days, wandering
from tests.support.model_server import Reply

FIRST, FAILED, MISSED, HALTED = "2024-06-03", "2024-06-04", "2024-06-05", "2024-06-06"
RESOLVING, LIVE, UNFINISHED = "2024-07-02", "2024-07-03", "2024-07-05"
PROMPT, BLOCKED_WORDS, NOTE = "Prefer stocks that own zebras.", "{AAA.giraffes}", "The owner collects walruses."


def lived_in(folder, desk):
    days = trading_days("2023-04-03", "2024-07-31")
    prices = {
        "AAA": flat(days=days, _2024_06_05={"open": 50, "close": 40, "split": 2}),
        "BBB": wandering(1, days, splits=0),
        "CCC": wandering(2, days, splits=0),
        "SPY": wandering(3, days, drift=1, splits=0),
    }
    fund = Fund(folder, prices, models=desk.models(), desk={"memory": True}, publish={"letter": True})
    fund.write_news(("AAA", f"{FIRST}T12:00:00Z", "Alder opens a refinery"))
    fund.write_filings("AAA,2024-02-01,2023-01-01,2023-12-31,annual,9000000000,500000000,5")
    fund.write("prompts/bull.md", PROMPT)
    fund.write("notes/later.md", f"# Hobbies\n\n{NOTE}\n")
    desk.targets[FIRST] = [target("AAA", 0.05), target("BBB", 0.05), target("CCC", 0.05, f"It is {BLOCKED_WORDS}.")]
    desk.script["repair"] = {"texts": []}
    fund.run(FIRST)
    desk.script["bear"] = Reply("down", status=500)
    fund("run", "--date", FAILED)
    fund("halt")
    fund.run(HALTED)
    fund("unhalt")
    del desk.script["bear"]
    prices["BBB"][MISSED]["dividend"] = 0.75  # reported late
    fund.write_prices("BBB", prices["BBB"])
    fund.configure(models={"default": "rules"})
    fund.run(RESOLVING)
    fund.configure(models=desk.models() | {"debate": "rules"})
    desk.targets[LIVE] = [target("CCC", 0.09)]
    fund.run_at(datetime(2024, 7, 5, 15, tzinfo=UTC))  # after the open, so its order waits for the next
    desk.script["manager"] = Reply("down", status=500)
    fund.run_at(datetime(2024, 7, 5, 21, tzinfo=UTC))
    return fund
