"""The agent's web app on a real uvicorn, always on loopback, whatever host the app is told that it has."""

from contextlib import contextmanager
from threading import Thread

import httpx

from paperfund.ask.setup import Options, open_agent
from paperfund.ask.topics import PortfolioOptions
from paperfund.ask.web.access import Access
from paperfund.ask.web.app import create_app
from paperfund.ask.web.request_limits import RequestLimits
from paperfund.ask.web.server import address_of, listen, server_for
from tests.support import fake_ghostfolio

TOKEN = "a-token-of-this-test-alone"
RECORD = "record buy 2 MSFT at 410.5 USD on 2024-06-03"


@contextmanager
def serving(opening, access=None, **limits):
    """A client of the agent that `opening` opens."""
    with opening as agent, listen("127.0.0.1", 0) as listener:
        server, address = (
            server_for(create_app(agent, access or Access(), RequestLimits(**limits))),
            address_of(listener),
        )
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with httpx.Client(base_url=address, timeout=60, verify=False) as client:  # no TLS, so load no certificates
                yield client
        finally:
            server.should_exit = True
            thread.join()


def writing_to(ghostfolio, fund):
    fund.write(".env", f"GHOSTFOLIO_TOKEN={fake_ghostfolio.TOKEN}\n")
    return open_agent(Options(fund.folder, PortfolioOptions([ghostfolio.url], no_prices=True), allow_writes=True))


def hold_back(model, released):
    """The model server says nothing until the event is set."""
    usual = model.reply
    model.reply = lambda request: released.wait(60) and usual(request)
