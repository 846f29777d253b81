"""Blind runs: masks the names, dates and prices in a briefing, and maps the replies' tickers back.

The whole meeting is held on the masked briefing, and the gate checks against that, so nothing real can reach a role
through another role's note or a repair.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from hashlib import sha256

from paperfund.fund.analysis.briefing import Briefing, LastDecision, Thesis
from paperfund.fund.analysis.facts import FUND, Fact
from paperfund.fund.decisions.meeting import Decision, Note, Passage, Target, is_custom_author
from paperfund.fund.decisions.theses import with_subjects, with_tickers
from paperfund.fund.errors import FundError
from paperfund.fund.market_data import Company
from paperfund.guardrails.grounding.vocabulary import aliases, vocabulary

MASKED_DAY = date(2100, 1, 4)

MASKED = "masked for a blind run"
_BENCHMARK = "BENCH"
_SIZES = ("amount", "scaled", "count", "days")  # a company's volume, revenue or dates would give it away
_SHARES = ("shares_held", "bought_shares", "sold_shares")
_HOLDING_METRICS = (*_SHARES, "market_value", "unrealized_pnl")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May|MAY)|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR, _DAY = r"(?:19|20)\d\d", r"\d\d?(?:st|nd|rd|th)?"
_AND_YEAR = rf"[-/., ]{{1,2}}(?:of )?(?:{_YEAR}|['\u2019]\d\d)"
_DATE = re.compile(
    rf"\b(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|{_YEAR}(?:[-/]\d\d|[01]\d[0-3]\d)"
    r"|(?:Q[1-4]|[1-4]Q|H[12]|FY) ?['\u2019]?\d\d"
    rf"|(?:{_DAY}(?: of |[- ])?{_MONTH}|{_MONTH}\.?[- ]{_DAY})(?:{_AND_YEAR}|-\d\d)?|{_MONTH}{_AND_YEAR})\b(?!%)"
    rf"|(?<![\d.]){_YEAR}(?![\d%])",
    re.IGNORECASE,
)
# An amount with a currency, or with cents.
_AMOUNT = re.compile(
    r"(?:[$€£¥]|\b(?:USD|EUR|GBP)) ?\d(?:[\d,.]*\d)?|\d[\d,.]* ?(?:dollars|euros|pounds|USD|EUR|GBP)\b"
    r"|\b\d+\.\d\d\b(?! ?%)"
)


class Mask:
    def __init__(self, real: Briefing, names: Mapping[str, str]) -> None:
        """`names` has every company that the owner's prose might mention, by ticker."""
        mandate = real.mandate
        self._real, self._names = real, names
        self._facts = [fact for fact in real.facts if fact.source != MASKED]
        stocks = {*mandate.universe, *real.tickers, *(f.subject for f in self._facts if f.metric == "shares_held")}
        # Alphabetical order would help a model to guess the tickers.
        shuffled = sorted(stocks - {mandate.benchmark}, key=lambda ticker: sha256(ticker.encode()).digest())
        self._aliases = {ticker: f"STK{number:02}" for number, ticker in enumerate(shuffled, start=1)}
        self._aliases[mandate.benchmark] = _BENCHMARK
        self._tickers = {alias: ticker for ticker, alias in self._aliases.items()}

    def briefing(self) -> Briefing:
        real, alias = self._real, self._aliases
        # These are not replaced, since the owner's code looks them up.
        for name in (*(metric.name for metric in real.signals), *real.mandate.own_analysts):
            if self.prose(words := _as_prose(name)) != words:
                raise FundError(
                    f"The signal or analyst {name} has a stock or a date in its name, which a blind run must not "
                    "send. Rename it, and begin again in another folder."
                )
        mandate = replace(
            real.mandate,
            universe=tuple(sorted(alias[ticker] for ticker in real.mandate.universe)),
            name="The fund",
            benchmark=_BENCHMARK,
            strategy=self.prose(real.mandate.strategy),
            events=(),
            start_with=(),
        )
        companies = (Company(alias[c.ticker], alias[c.ticker], c.sector) for c in real.shortlist)
        facts = (fact._replace(as_of=self._masked_day(fact.as_of)) for fact in self._masked_facts())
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
            tuple(sorted(map(self._masked_thesis, real.theses), key=lambda thesis: thesis.ticker)),
            real.last_decision and self._masked_decision(real.last_decision),
        )

    def _masked_thesis(self, thesis: Thesis) -> Thesis:
        """Without its words, which may have real names, or aliases that have since moved to other stocks."""
        broken_on = thesis.broken_on and self._masked_day(thesis.broken_on)
        masked = replace(thesis, text="", made_on=self._masked_day(thesis.made_on), broken_on=broken_on)
        return with_tickers(masked, self._aliases)

    def _masked_decision(self, last: LastDecision) -> LastDecision:
        weights = sorted((self._aliases[t], weight) for t, weight in last.weights.items() if t in self._aliases)
        return LastDecision(self._masked_day(last.day), "", dict(weights))

    def _masked_day(self, day: date) -> date:
        return MASKED_DAY - (self._real.day - day)

    def key(self) -> list[Fact]:
        """The masked facts for readers, each named by its alias and its real ticker."""
        return [
            fact._replace(name=f"{fact.subject} ({self._tickers[fact.subject]})")
            for fact in self._masked_facts()
            if fact.subject in self._tickers
        ]

    def prose(self, text: str) -> str:
        """Masks text that the owner wrote. A company that the fund has never watched cannot be recognised."""
        return _AMOUNT.sub("[an amount]", self.without_names_or_dates(text))

    def hide(self, note: Note) -> Note:
        """Masks a note. A model's words are left alone: replacing a name that it guessed would reveal the alias."""
        if is_custom_author(note.author):
            points = tuple(replace(point, passage=self._hidden(point.passage)) for point in note.points)
            note = replace(note, summary=self._hidden(note.summary), points=points)
        return _with_tickers(note, self._aliases)

    def reveal(self, note: Note) -> Note:
        return _with_tickers(note, self._tickers)

    def reveal_decision(self, decision: Decision) -> Decision:
        real = self._tickers

        def revealed(target: Target) -> Target:
            wrong_if = tuple(with_subjects(claim, real) for claim in target.wrong_if)
            return replace(target, ticker=real[target.ticker], wrong_if=wrong_if)

        return replace(
            decision,
            forecasts=tuple(replace(forecast, ticker=real[forecast.ticker]) for forecast in decision.forecasts),
            targets=tuple(map(revealed, decision.targets)),
            renewed=tuple(map(revealed, decision.renewed)),
            rejected=tuple(replace(each, ticker=real.get(each.ticker, "?")) for each in decision.rejected),
            unforecast=tuple(sorted(real[ticker] for ticker in decision.unforecast)),
        )

    def _hidden(self, passage: Passage) -> Passage:
        text = self.without_names_or_dates(passage.text)
        return passage if text == passage.text else Passage(text)

    def without_names_or_dates(self, text: str) -> str:
        events = self._real.mandate.events
        gone = {*self._names, *(event.ticker for event in events)} - self._aliases.keys()
        renamed = {event.ticker: self._aliases[event.to] for event in events if event.to in self._aliases}
        replacements = self._aliases | {ticker: renamed.get(ticker, "[a stock]") for ticker in sorted(gone)}
        lowered = text.lower()
        found = [
            (pattern, replacement)
            for ticker, replacement in (replacements.items() if text else ())
            for pattern in _spellings(ticker, self._names.get(ticker, ticker), lowered)
        ]
        # The longest first, or "General" in General Motors would be taken for General Electric.
        for pattern, replacement in sorted(found, key=lambda each: (-len(each[0]), each)):
            text = re.sub(pattern, replacement, text)
        return _DATE.sub("[a date]", text)

    def _masked_facts(self) -> Iterator[Fact]:
        not_stocks = {FUND, *(company.sector for company in self._real.shortlist)}
        for fact in self._facts:
            if isinstance(fact.value, str):
                continue
            if fact.subject == FUND or not (alias := self._aliases.get(fact.subject)):
                if fact.subject in not_stocks:
                    yield fact._replace(source=MASKED)
                continue
            display, value = self._real.metrics[fact.metric].display, fact.value
            if display in _SIZES and fact.metric not in _HOLDING_METRICS:
                continue
            if display == "price":
                value = round(value * self._scale(fact.subject), 6)
            elif fact.metric in _SHARES and value:
                value = max(round(value / self._scale(fact.subject), 0), 1.0)
            yield Fact(f"{alias}.{fact.metric}", alias, alias, fact.metric, value, fact.unit, fact.as_of, MASKED)

    def _scale(self, ticker: str) -> float:
        """The factor that makes the close 100. A stock with no close today is scaled by another of its prices."""
        prices = (
            f.value for f in self._facts if f.subject == ticker and self._real.metrics[f.metric].display == "price"
        )
        return 100 / abs(float(self._real.number(ticker, "close") or next(filter(None, prices), 100)))


def _as_prose(name: str) -> str:
    """Splits a name into words, and puts each unknown one in capitals, since it may be a ticker."""
    known = vocabulary()
    words = name.split("_")
    return " ".join(w if len(w) < 3 or known.phrases.get(w) or w in known.generic else w.upper() for w in words)


def _spellings(ticker: str, name: str, lowered: str) -> Iterator[str]:
    """Patterns for the stock's ticker and names. Only those that could match: compiling all would take seconds."""
    parts = re.findall(r"[^\W_]+", ticker)
    if parts and parts[0].lower() in lowered:
        # BRK-B is also written BRK.B, and VOD.L just VOD. In lower case, TECH and KEY are only words.
        forms = ["[-./ ]?".join(parts), *([parts[0]] if len(parts) > 1 and len(parts[0]) > 2 else [])]
        yield from (rf"(?<![\w&])(?<!\b[A-Z]\.)\^?{form}(?![\w&])" for form in forms)
    for words in aliases(ticker, name):
        if words[0].removesuffix("'s") in lowered:
            yield r"(?i)(?<!\w)" + r"[\s-]*".join(map(re.escape, words)) + r"(?!\w)"


def _with_tickers(note: Note, tickers: Mapping[str, str]) -> Note:
    points = tuple(replace(point, ticker=tickers[point.ticker]) for point in note.points)
    return replace(note, points=points, answering=tuple(tickers[ticker] for ticker in note.answering))
