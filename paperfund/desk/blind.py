"""A briefing with no real name, date or price in it, and the way back from what is said of it.

The whole meeting is held on the masked briefing, and the gate checks against that, so nothing real can reach a role
through another's note or a repair. Only tickers are mapped back.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from hashlib import sha256

from paperfund.fund.briefing import Briefing
from paperfund.fund.decisions import Decision, Note
from paperfund.fund.facts import FUND, Fact
from paperfund.fund.inputs import Company
from paperfund.guardrails.grounding.names import aliases

MASKED_DAY = date(2100, 1, 4)

_MASKED = "masked for a blind run"
_BENCHMARK = "BENCH"
_SIZES = ("amount", "scaled", "count")  # a company's volume or revenue would give it away
_SHARES = ("shares_held", "bought_shares", "sold_shares")
_OF_THE_BOOK = (*_SHARES, "market_value", "unrealized_pnl")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DATE = re.compile(
    rf"\b(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?|\d\d?(?:st|nd|rd|th)? {_MONTH})\b"
    r"|(?<![\d.,])(?:19|20)\d\d(?![\d%])"
)
# With a currency, or with cents.
_AMOUNT = re.compile(
    r"(?:[$€£¥]|\b(?:USD|EUR|GBP)) ?\d(?:[\d,.]*\d)?|\d[\d,.]* ?(?:dollars|euros|pounds|USD|EUR|GBP)\b"
    r"|\b\d+\.\d\d\b(?! ?%)"
)


class Mask:
    def __init__(self, real: Briefing, names: Mapping[str, str]) -> None:
        """`names` has every company that the owner's prose might mention, by ticker."""
        mandate = real.mandate
        self._real, self._names = real, names
        self._facts = [fact for fact in real.facts if fact.source != _MASKED]
        stocks = {*mandate.universe, *real.tickers, *(f.subject for f in self._facts if f.metric == "shares_held")}
        # Not in the alphabet's order, which would tell.
        shuffled = sorted(stocks - {mandate.benchmark}, key=lambda ticker: sha256(ticker.encode()).digest())
        self._aliases = {ticker: f"STK{number:02}" for number, ticker in enumerate(shuffled, start=1)}
        self._aliases[mandate.benchmark] = _BENCHMARK
        self._tickers = {alias: ticker for ticker, alias in self._aliases.items()}

    def briefing(self) -> Briefing:
        real, alias = self._real, self._aliases
        mandate = replace(
            real.mandate,
            universe=tuple(sorted(alias[ticker] for ticker in real.mandate.universe)),
            name="The fund",
            benchmark=_BENCHMARK,
            strategy=self.prose(real.mandate.strategy),
            events=(),
        )
        companies = (Company(alias[c.ticker], alias[c.ticker], c.sector) for c in real.shortlist)
        facts = (fact._replace(as_of=MASKED_DAY - (real.day - fact.as_of)) for fact in self._masked_facts())
        waiting = (
            replace(o, run_id="", ticker=alias[o.ticker], shares=round(o.shares / self._scale(o.ticker)))
            for o in real.waiting
        )
        return Briefing(
            MASKED_DAY,
            mandate,
            tuple(sorted(companies, key=lambda company: company.ticker)),
            tuple(sorted(facts, key=lambda fact: fact.subject)),
            tuple(sorted((replace(order, fill_on=MASKED_DAY) for order in waiting), key=lambda order: order.ticker)),
            dict(sorted((alias[ticker], rule) for ticker, rule in real.barred.items())),
            tuple(replace(m, label=self.prose(m.label), formula=self.prose(m.formula)) for m in real.signals),
        )

    def key(self) -> list[Fact]:
        """The masked facts as readers are shown them, with whose they really are."""
        return [
            fact._replace(name=f"{fact.subject} ({self._tickers[fact.subject]})")
            for fact in self._masked_facts()
            if fact.subject in self._tickers
        ]

    def prose(self, text: str) -> str:
        """The owner's own words. A company that the fund does not watch cannot be recognised."""
        for ticker, alias in self._aliases.items() if text else ():
            text = re.sub(rf"(?<![\w&.]){re.escape(ticker)}(?![\w&])", alias, text)
            for words in sorted(aliases(ticker, self._names.get(ticker, ticker)), key=lambda w: (-len(w), w)):
                text = re.sub(r"(?<!\w)" + r"[\s-]*".join(map(re.escape, words)) + r"(?!\w)", alias, text, flags=re.I)
        return _AMOUNT.sub("[an amount]", _DATE.sub("[a date]", text))

    def hide(self, note: Note) -> Note:
        return _with_tickers(note, self._aliases)

    def reveal(self, note: Note) -> Note:
        return _with_tickers(note, self._tickers)

    def reveal_decision(self, decision: Decision) -> Decision:
        real = self._tickers
        return replace(
            decision,
            forecasts=tuple(replace(forecast, ticker=real[forecast.ticker]) for forecast in decision.forecasts),
            targets=tuple(replace(target, ticker=real[target.ticker]) for target in decision.targets),
            rejected=tuple(replace(each, ticker=real.get(each.ticker, "?")) for each in decision.rejected),
            unforecast=tuple(sorted(real[ticker] for ticker in decision.unforecast)),
        )

    def _masked_facts(self) -> Iterator[Fact]:
        for fact in self._facts:
            if isinstance(fact.value, str):
                continue
            if fact.subject == FUND or not (alias := self._aliases.get(fact.subject)):
                yield fact._replace(source=_MASKED)
                continue
            display, value = self._real.metrics[fact.metric].display, fact.value
            if display in _SIZES and fact.metric not in _OF_THE_BOOK:
                continue
            if display == "price":
                value = round(value * self._scale(fact.subject), 6)
            elif fact.metric in _SHARES and value:
                value = max(round(value / self._scale(fact.subject), 0), 1.0)
            yield Fact(f"{alias}.{fact.metric}", alias, alias, fact.metric, value, fact.unit, fact.as_of, _MASKED)

    def _scale(self, ticker: str) -> float:
        """A stock with no close today is scaled by another of its prices."""
        prices = (
            f.value for f in self._facts if f.subject == ticker and self._real.metrics[f.metric].display == "price"
        )
        return 100 / abs(float(self._real.number(ticker, "close") or next(filter(None, prices), 100)))


def _with_tickers(note: Note, tickers: Mapping[str, str]) -> Note:
    return replace(note, points=tuple(replace(point, ticker=tickers[point.ticker]) for point in note.points))
