"""Matches a parsed question to a declared intent, and gives the tool calls that answer it."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product

from paperfund.ask.router.dates import When
from paperfund.ask.router.parsing import Parsed
from paperfund.ask.router.words import declared
from paperfund.ask.tools.periods import period_words
from paperfund.ask.tools.symbols import sector_key

_MOST_CALLS = 6
_SUGGESTED = 3


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: Mapping[str, str]
    focus: str = ""  # the topic of the sentences that lead the answer


@dataclass(frozen=True)
class Intent:
    name: str
    tool: str
    needs: str
    allows: str = ""
    unless: str = ""  # alternatives, each of concepts or hints that are all there, or with "!" absent
    arguments: Mapping[str, str] = field(default_factory=dict)
    focus: str = ""
    example: str = ""

    @property
    def accepts(self) -> set[str]:
        return {
            *self.needs.replace("|", " ").split(),
            *self.allows.split(),
            *declared("intents")["always_allowed"].split(),
        }

    def fits(self, parsed: Parsed) -> bool:
        present, accepts = _present(parsed), self.accepts
        is_barred = any(
            all((word.lstrip("!") in present | parsed.hints) != word.startswith("!") for word in case.split())
            for case in filter(None, self.unless.split("|"))
        )
        compared = max(len(parsed.stocks), len(parsed.whens), len(parsed.accounts)) > 1 or parsed.index is not None
        return (
            all(not present.isdisjoint(choice.split("|")) for choice in self.needs.split())
            and present <= accepts
            and all(self._argument(when) is not None for when in parsed.whens)
            and (compared or "compare" not in present)
            and not (compared and "sum" in parsed.hints)
            and len(parsed.sectors) < 2
            and not is_barred
        )

    def calls(self, parsed: Parsed, question: str) -> list[Call]:
        arguments = dict(self.arguments)
        if self.tool == "contributions" and (
            {"percent", "performer"} & (parsed.concepts | parsed.hints) or "perform" in question.lower()
        ):
            arguments["measure"] = "percent"
        if self.tool == "exchange_rate":
            arguments |= dict(zip(("sell", "buy"), parsed.currencies, strict=False))
        if self.tool == "memory":
            return [Call(self.tool, {"query": question[:500]})]
        arguments |= {"index": parsed.index} if parsed.index and self.tool == "benchmark" else {}
        choices = (
            [{"symbol": stock} for stock in parsed.stocks],
            [{"account": account} for account in parsed.accounts],
            [self._argument(when) or {} for when in parsed.whens],
        )
        focus = f"sector:{sector_key(parsed.sectors[0])}" if parsed.sectors else self.focus
        return [
            Call(self.tool, arguments | a | b | c, focus) for a, b, c in product(*(each or [{}] for each in choices))
        ]

    def reading(self, parsed: Parsed) -> str:
        """As in "Dividends · AAPL · 2025"."""
        chosen = [self._argument(when) or {} for when in parsed.whens] or [{}]
        default = "max" if "PERIOD" in self.accepts else ""
        days = [
            period_words(p).removeprefix("in ") if (p := each.get("period", default)) else each.get("day")
            for each in chosen
        ]
        parts: list[Sequence[str | None]]
        parts = [[self.name], parsed.stocks, [parsed.index], parsed.currencies, parsed.sectors, parsed.accounts, days]
        return " · ".join(text for part in parts if (text := " and ".join(filter(None, part))))

    def _argument(self, when: When) -> dict[str, str] | None:
        """None if the intent cannot take it."""
        if "PERIOD" in self.accepts:
            return {"period": when.period} if when.period else None
        if when.is_now:
            return {}
        # A value "in June" is that of its end, but what was held in June is more than that.
        day = when.day or (when.last if self.tool == "summary" else None)
        return {"day": str(day)} if day and "DAY" in self.accepts else None


@cache
def intents() -> list[Intent]:
    return [Intent(**each) for each in declared("intents")["intents"]]


def match(parsed: Parsed, tools: Container[str]) -> tuple[Intent, Parsed] | None:
    if (
        parsed.unplaced
        or len(parsed.stocks or "x") * len(parsed.whens or "x") * len(parsed.accounts or "x") > _MOST_CALLS
    ):
        return None
    if (
        len(parsed.stocks) == 1
        and parsed.index is None
        and {"beat", "compare"} & parsed.concepts
        and len(parsed.whens) < 2
    ):
        parsed = replace(parsed, stocks=[], index=parsed.stocks[0])  # "did I beat QQQ"
    if parsed.index is not None and not {"beat", "compare", "luck"} & parsed.concepts and "follows" not in parsed.hints:
        return None  # it may be a holding that is meant
    return next(((intent, parsed) for intent in intents() if intent.tool in tools and intent.fits(parsed)), None)


def suggestions(parsed: Parsed, tools: Container[str], stock: str) -> Iterator[str]:
    """The examples that share most with the question."""
    present = _present(parsed) - {"how_much", "have", "which"}

    def nearness(intent: Intent) -> tuple[int, int, int]:
        needs = [choice.split("|") for choice in intent.needs.split()]
        met = sum(not present.isdisjoint(choice) for choice in needs)
        return -met, len(needs) - met, -intents().index(intent)

    offered = [each for each in intents() if each.example and each.tool in tools and (stock or "{" not in each.example)]
    return (intent.example.format(stock=stock) for intent in sorted(offered, key=nearness)[:_SUGGESTED])


def _present(parsed: Parsed) -> set[str]:
    slots = {"STOCK": parsed.stocks, "ACCOUNT": parsed.accounts, "INDEX": parsed.index is not None}
    slots |= {"CURRENCY": parsed.currencies, "CURRENCY2": parsed.currencies[1:], "CURRENCY3": parsed.currencies[2:]}
    return parsed.concepts | {slot for slot, filled in slots.items() if filled}
