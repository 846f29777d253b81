"""`paperfund serve` and `mcp`."""

import signal
from contextlib import suppress
from typing import Annotated

import typer

from paperfund.cli.ask import AllowTraces, AllowWrites, Model, Portfolio
from paperfund.cli.options import HERE, Fund, fund_if_any
from paperfund.cli.output.terminal import say
from paperfund.cli.portfolio import BaseCurrency, DateOrder, PricesFolder, WithoutPrices
from paperfund.fund.decisions.meeting import RULES

WithProperty = Annotated[
    bool, typer.Option("--with-property", help="Offer your property records although a fund is being served.")
]


def serve(
    host: Annotated[str, typer.Option(metavar="H", help="Any but loopback needs PAPERFUND_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any that is free.")] = 8000,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name that it goes by, such as a proxy's.")
    ] = None,
    portfolio: Portfolio = None,
    prices: PricesFolder = None,
    no_prices: WithoutPrices = False,
    currency: BaseCurrency = None,
    date_order: DateOrder = None,
    model: Model = None,
    allow_writes: AllowWrites = False,
    allow_traces: AllowTraces = False,
    with_property: WithProperty = False,
    fund: Fund = HERE,
) -> None:
    """Answer questions on a chat page and over HTTP, until Ctrl-C."""
    from paperfund.ask.setup import Options, open_agent
    from paperfund.ask.topics import PortfolioOptions
    from paperfund.ask.web.access import TOKEN_VARIABLE, Access
    from paperfund.ask.web.app import create_app
    from paperfund.ask.web.request_limits import RequestLimits
    from paperfund.ask.web.server import address_of, listen, server_for
    from paperfund.settings.loader import load_secrets

    own = PortfolioOptions(portfolio or (), prices, no_prices, currency, date_order)
    options = Options(
        fund_if_any(fund), own, model, allow_writes, allow_traces, is_served=True, with_property=with_property
    )
    access = Access(host, load_secrets(fund).get(TOKEN_VARIABLE), tuple(allow_host or ()))
    with listen(host, port) as listener, open_agent(options) as agent, suppress(KeyboardInterrupt):
        server = server_for(create_app(agent, access, RequestLimits()))
        # So that a service manager's stop, like Ctrl-C, sends the traces and scores that wait.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with_token = f" with your {TOKEN_VARIABLE}," if access.token else ""
        say(f"Ask about {agent.subject} at {address_of(listener)}{with_token} until Ctrl-C.")
        if agent.offers_property:
            say("Whoever can ask it can also read your property records.")
        server.run([listener])


def mcp(
    portfolio: Portfolio = None,
    prices: PricesFolder = None,
    no_prices: WithoutPrices = False,
    currency: BaseCurrency = None,
    date_order: DateOrder = None,
    with_property: WithProperty = False,
    fund: Fund = HERE,
) -> None:
    """Offer the read-only tools to an MCP client, on standard input and output."""
    from paperfund.ask.mcp import serve_over_stdio
    from paperfund.ask.setup import Options, open_agent
    from paperfund.ask.topics import PortfolioOptions

    own = PortfolioOptions(portfolio or (), prices, no_prices, currency, date_order)
    options = Options(fund_if_any(fund), own, model=RULES, is_served=True, with_property=with_property)
    with open_agent(options) as agent, suppress(KeyboardInterrupt):
        serve_over_stdio(agent.toolbox, agent.subject)
