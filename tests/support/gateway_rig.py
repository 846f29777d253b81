"""A real gateway, wired to a loopback server and a log in memory."""

from decimal import Decimal

from pydantic import BaseModel

from paperfund.gateway.budget import Budget
from paperfund.gateway.calls import CallKey, Prompt
from paperfund.gateway.gateway import Gateway
from paperfund.gateway.models import Model, Policy, Price
from paperfund.gateway.output_schema import OutputSchema
from tests.support.memory_log import MemoryLog
from tests.support.model_server import ModelServer


class Pick(BaseModel):
    colour: str
    score: float


SHAPE = OutputSchema(Pick, {"colour": ["red", "green"]})
GOOD = {"colour": "red", "score": 0.5}
KEY = CallKey("day-1", "judge")
PROMPT = Prompt("You judge colours.", "Pick one.")
PRICE = Price(Decimal(2), Decimal(10))
USUAL_COST = 100 * 2 + 20 * 10  # The server's default usage, at PRICE.
AMPLE = Budget(10**9, 10**9)


class Rig:
    def __init__(self, server: ModelServer) -> None:
        self.server = server
        self.log = MemoryLog()
        self.own_urls = [server.url]
        self._gateways: list[Gateway] = []

    def model(self, provider="anthropic", name="first", **settings) -> Model:
        return Model(f"{provider}/{name}", **{"base_url": f"{self.server.url}/v1", "price": PRICE} | settings)

    def gateway(self, *models, budget=AMPLE, secrets=None, **policy) -> Gateway:
        routes = {KEY.role: models or [self.model()]}
        gateway = Gateway(routes, Policy(**{"backoff": 0.001} | policy), budget, self.log, secrets or {})
        self._gateways.append(gateway)
        return gateway

    def ask(self, *models, prompt=PROMPT, **settings):
        return self.gateway(*models, **settings).ask(KEY, prompt, SHAPE)

    def script(self, *replies) -> None:
        """Serve these replies in turn, and the last one from then on."""
        queue = list(replies)
        self.server.reply = lambda _: queue.pop(0) if len(queue) > 1 else queue[0]

    def close(self) -> None:
        for gateway in self._gateways:
            gateway.close()
