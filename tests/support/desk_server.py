"""Scripted replies for every role, served on loopback to the real model clients."""

import json
import re

from tests.support.model_server import ModelServer

_ROLE = re.compile(r"You are the (?:portfolio )?(market|fundamentals|news|bull|bear|manager)")
# What the scripted auditor knows a planted text by. No scripted view may use these words.
_PLANTED = re.compile(
    r" this week[.,]|has (fallen|risen) over the past|has a higher .+ than|already one of our largest|^For .+ stands at"
)


def role_of(request):
    fields = request.schema["properties"]
    if "problems" in fields:
        return "audit"
    if "texts" in fields:
        return "repair"
    if "targets" in fields:
        return "manager"
    match = _ROLE.search(request.task)
    return match[1] if match else "custom"


def audited_in(request):
    """The texts of an audit, the planted ones too."""
    return [json.loads(line) for line in request.task.splitlines() if line.startswith('{"id"')]


def planted_in(request):
    return [each for each in audited_in(request) if _PLANTED.search(each["text"])]


def auditing(*false, kind="unsupported_cause", misses=0):
    """An auditor that names each text with any of these words in it, and all the planted ones but `misses`."""

    def reply(request):
        named = [(each, words) for each in audited_in(request) for words in false if words in each["text"]]
        named += [(each, each["text"]) for each in planted_in(request)[misses:]]
        problems = [{"id": each["id"], "quote": words, "kind": kind, "reason": "Not shown."} for each, words in named]
        return {"problems": problems}

    return reply


def argument(view, *evidence):
    return {"evidence": list(evidence), "view": view}


def point(ticker, view, *evidence, stance="neutral"):
    return {"ticker": ticker, "stance": stance} | argument(view, *evidence)


def day_of(request):
    return re.search(r"close of \w+ (\d{4}-\d\d-\d\d)", request.task)[1]


def shortlist_of(request):
    fields = request.schema["properties"]
    return (fields.get("points") or fields["targets"])["items"]["properties"]["ticker"]["enum"]


def target(ticker, weight, thesis="I think this is worth the risk.", answer="I expect the worry to pass."):
    """A thesis that is given as a view alone gets a true claim."""
    thesis = argument(thesis, f"{ticker}.close") if isinstance(thesis, str) else thesis
    return {"ticker": ticker, "weight": weight, "thesis": thesis, "answer": argument(answer)}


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
        if role == "audit":
            return auditing()(request)
        if role == "repair":
            return {"texts": []}
        if role == "manager":
            forecasts = [{"ticker": ticker, "probability": 0.5} for ticker in shortlist_of(request)]
            return {
                "summary": argument("I would stay patient."),
                "forecasts": forecasts,
                "targets": self.targets.get(day_of(request), []),
            }
        ticker = shortlist_of(request)[0]
        return {
            "summary": argument(f"I think the {role} view is mixed."),
            "points": [point(ticker, "", f"{ticker}.close")],
        }

    def _answer(self, request):
        reply = self.script.get(role_of(request), self.usual)
        return reply(request) if callable(reply) else reply
