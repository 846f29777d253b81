import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from paperfund.ask.mcp import create_server
from tests.support.fake_ghostfolio import FakeGhostfolio
from tests.support.funds import paperfund
from tests.support.serving import writing_to


def converse(server, *calls, **options):
    async def run():
        async with Client(server, **options) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    return asyncio.run(run())


def test_a_real_client_gets_facts_and_clear_errors_from_the_command(home, caplog):
    home.configure(models={"default": "anthropic/claude-sonnet-5-5"})  # whose key is not there, nor needed
    arguments = ["-m", "paperfund", "mcp", "--fund", str(home.folder), "--portfolio", str(home.folder / "mine.json")]
    tools, (held, malformed, unpriced) = converse(
        StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ)),
        ("holdings", {"symbol": "AAA"}),
        ("quote", {}),
        ("quote", {"symbol": "ZZZ"}),
    )
    assert {tool.name for tool in tools} >= {"summary", "holdings", "performance", "risk", "quote"}
    assert all(tool.description and tool.annotations.read_only_hint for tool in tools)
    assert next(tool for tool in tools if tool.name == "quote").input_schema["required"] == ["symbol"]
    facts = {fact["id"]: fact for fact in held.structured_content["facts"]}
    assert facts["AAA.market_value"].keys() == {"id", "subject", "name", "label", "value", "unit", "as_of", "source"}
    assert facts["AAA.market_value"]["value"] == 12000
    assert facts["AAA.market_value"]["unit"] == "money"
    assert "$12,000" in held.content[0].text
    assert "{" not in held.content[0].text
    assert [result.is_error for result in (held, malformed, unpriced)] == [False, True, True]
    assert malformed.content[0].text == "The quote tool failed. symbol is missing. Add it."
    assert "ZZZ" in unpriced.content[0].text
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []  # as stray output would log


def test_a_tool_that_writes_is_neither_listed_nor_run_and_warnings_are_passed_on(home):
    entry = {"kind": "buy", "symbol": "MSFT", "quantity": 1, "unit_price": 1, "currency": "USD", "day": "2024-06-03"}
    with FakeGhostfolio() as ghostfolio, writing_to(ghostfolio, home) as agent:
        del ghostfolio.prices["MSFT"]
        assert "record_activity" in agent.toolbox.tools
        server = create_server(agent.toolbox, agent.subject)
        tools, (write, held) = converse(server, ("record_activity", entry), ("holdings", {}), mode="legacy")
    assert "record_activity" not in [tool.name for tool in tools]
    assert write.is_error
    assert write.content[0].text.startswith("There is no such tool.")
    (warning,) = [warning for warning in held.structured_content["warnings"] if "MSFT" in warning]
    assert f"Warning: {warning}" in held.content[0].text


@pytest.mark.parametrize("flags", [(), ("--with-property",)])
def test_the_command_offers_a_fund_without_the_owners_property_unless_told_to(home, monkeypatch, flags):
    def serve(toolbox, subject):
        served.extend(converse(create_server(toolbox, subject), ("net_worth", {"cash": "1000"})))

    served = []
    monkeypatch.setattr("paperfund.ask.mcp.serve_over_stdio", serve)
    paperfund("property", "add", "Home", "--value", "450k")
    assert home("mcp", *flags).code == 0
    tools, (worth,) = served
    assert ("properties" in [tool.name for tool in tools]) == ("451,000" in worth.content[0].text) == bool(flags)
