"""Scripted replies for every role, served on loopback to the real model clients."""

import re

from tests.support.model_server import ModelServer

_ROLE = re.compile(r"You are the (?:portfolio )?(market|fundamentals|news|bull|bear|manager)")


def role_of(request):
    fields = request.schema["properties"]
    if "texts" in fields:
        return "repair"
    if "targets" in fields:
        return "manager"
    match = _ROLE.search(request.task)
    return match[1] if match else "custom"


def day_of(request):
    return re.search(r"close of \w+ (\d{4}-\d\d-\d\d)", request.task)[1]


def shortlist_of(request):
    fields = request.schema["properties"]
    return (fields.get("points") or fields["targets"])["items"]["properties"]["ticker"]["enum"]


def target(ticker, weight, thesis="I think this is worth the risk.", answer="I expect the worry to pass."):
    return {"ticker": ticker, "weight": weight, "thesis": thesis, "answer": answer}


class DeskServer(ModelServer):
    """`targets` maps a day to the manager's targets. `script` maps a role to a reply, or to a function for one."""

    def __init__(self):
        super().__init__(self._answer)
        self.targets, self.script = {}, {}

    def asked(self, role):
        return [request for request in self.requests if role_of(request) == role]

    def models(self, name="anthropic/claude-sonnet-5-5", **more):
        """The [models] section that points a fund here."""
        prices = {} if name.startswith("anthropic/") else {"prices": {name: {"input": 1.0, "output": 2.0}}}
        return {"default": name, "base_url": self.url + "/v1", "retries": 0} | prices | more

    def usual(self, request):
        role = role_of(request)
        if role == "repair":
            return {"texts": []}
        if role == "manager":
            forecasts = [{"ticker": ticker, "probability": 0.5} for ticker in shortlist_of(request)]
            return {
                "summary": "I would stay patient.",
                "forecasts": forecasts,
                "targets": self.targets.get(day_of(request), []),
            }
        ticker = shortlist_of(request)[0]
        point = {"ticker": ticker, "stance": "neutral", "text": f"{ticker} closed at {{{ticker}.close}}."}
        return {"summary": f"I think the {role} view is mixed.", "points": [point]}

    def _answer(self, request):
        reply = self.script.get(role_of(request), self.usual)
        return reply(request) if callable(reply) else reply
