"""Tools on what a portfolio made or lost: in all, by stock or sector, and against a benchmark."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from paperfund.ask.tools.base import AccountName, Arguments, PortfolioTools
from paperfund.ask.tools.evidence import PORTFOLIO, Evidence, Subject, tidy_name
from paperfund.ask.tools.periods import Period, over, period_words
from paperfund.ask.tools.symbols import Symbol, called, resolve, sector_key, subject_for
from paperfund.fund.errors import FundError
from paperfund.household.portfolio.amounts import ZERO, fraction
from paperfund.household.portfolio.base import Performance, StockResult

_LISTED = 25
_WHOLE = "realised or not, with dividends, after fees"


class PeriodArguments(Arguments):
    period: Period = "max"
    account: AccountName = None


class PerformanceArguments(PeriodArguments):
    symbol: Symbol | None = None
    method: Literal["plain", "money_weighted", "time_weighted", "ghostfolio"] = "plain"


class RankingArguments(PeriodArguments):
    by: Literal["stock", "sector"] = "stock"
    first: Literal["best", "worst"] = "best"
    measure: Literal["amount", "percent"] = "amount"


class BenchmarkArguments(PeriodArguments):
    index: Annotated[str, Field(max_length=20, description="A ticker, S&P 500, Nasdaq or Dow; else the usual one")] = ""


@dataclass(frozen=True)
class _Result:
    subject: Subject
    name: str
    gain: Decimal
    dividends: Decimal
    put_in: Decimal

    @property
    def rate(self) -> float | None:
        return fraction(self.gain, self.put_in)


class ReturnTools(PortfolioTools):
    def performance(self, asked: PerformanceArguments) -> Evidence:
        """Gain and return over a period, with and without dividends: of the portfolio, an account, or one stock,
        whose sales count too. The plain return is the gain over what was put in."""
        found, whose, result = self._measure(asked)
        if asked.symbol:
            return self._of_stock(found, asked, result)
        period, when = asked.period, period_words(asked.period)
        _state_method(found, whose, asked, result)
        if result.gain is not None and result.dividends is not None:
            whole = _Result(PORTFOLIO, whose, result.gain + result.dividends, result.dividends, result.put_in or ZERO)
            _state(found, whole, period)
        elif result.gain is not None:
            gain = found.figure(PORTFOLIO, over(period, "period_result", "amount", "without dividends"), result.gain)
            found.say(f"{whose}'s result {when}, without dividends, is {{}}.", gain)
        if result.rate is None and asked.method != "ghostfolio":
            _state_ghostfolios(found, period, result)
        return found

    def contributions(self, asked: RankingArguments) -> Evidence:
        """Stocks or sectors ranked by what they made or lost over a period, sold ones too."""
        found, _, result = self._measure(asked)
        results = _merged(_stocks(result), asked.by)
        sign, when = -1 if asked.first == "best" else 1, period_words(asked.period) + found.where
        by_amount = sorted(results, key=lambda each: sign * each.gain)
        by_rate = sorted((each for each in results if each.rate is not None), key=lambda each: sign * (each.rate or 0))
        ranked, other = (by_rate, by_amount) if asked.measure == "percent" else (by_amount, by_rate)
        for place, each in enumerate(ranked[:_LISTED]):
            gain, rate = _figures(found, each, asked.period)[:2]
            how = f" by {asked.measure}" * (bool(other) and other[0] != each)
            lead = f"{each.name} did {asked.first}{how} {when}: it" if not place and ranked[1:] else each.name
            figures = "{}, a return of {}" if rate else "{}"
            topic = "" if place else "first"
            found.say(f"{lead} {_verb(each.gain)} {figures}.", *filter(None, (gain, rate)), topic=topic)
            if asked.by == "sector":
                sentence = f"{each.name} {_verb(each.gain)} {figures} {when}."
                found.offer(f"sector:{sector_key(each.subject.name)}", sentence, *filter(None, (gain, rate)))
            if how and not place:
                measure, (gain, rate) = (
                    "amount" if ranked is by_rate else "percent",
                    _figures(found, other[0], asked.period)[:2],
                )
                found.say(
                    f"By {measure} it is {other[0].name.replace('The ', 'the ', 1)}, with {{}}, a return of {{}}.",
                    gain,
                    rate,
                    topic="first",
                )
        if len(ranked) > _LISTED:
            found.warnings.append(f"Only the first {_LISTED} of {len(ranked)} are listed.")
        return found

    def benchmark(self, asked: BenchmarkArguments) -> Evidence:
        """The portfolio's time-weighted return beside an index's over the same days, both with dividends."""
        found, whose, result = self._measure(asked)
        weighted, period = result.weighted(), asked.period
        index = self.portfolio.index_return(asked.index, weighted.since or result.first, result.last)
        if weighted.time_weighted is None:
            raise FundError("The time-weighted return is unknown, for want of past prices or of the history of trades.")
        lead, subject = weighted.time_weighted - index.rate, subject_for(index.symbol, index.symbol)
        ours = over(period, "time_weighted_return", "change", "with dividends, as if no money had come or gone")
        theirs = over(period, "benchmark_return", "change", f"{weighted.since} to {index.last}, with its dividends")
        verb = "beat" if lead > 0 else "trailed" if lead else "matched"
        found.say(
            f"{whose} {verb} {called(subject)} {period_words(period)}: its time-weighted return is {{}}, against {{}}.",
            found.figure(PORTFOLIO, ours, weighted.time_weighted),
            found.figure(subject, theirs, index.rate, source=index.source),
        )
        found.figure(PORTFOLIO, over(period, "lead_over_benchmark", "change", "one return less the other"), lead)
        return found

    def _measure(self, asked: PeriodArguments) -> tuple[Evidence, str, Performance]:
        account, whose, where = self._account(asked.account)
        result = self.portfolio.performance(asked.period, account)
        found = Evidence(self.portfolio.source, result.last, self.portfolio.currency, where=where)
        found.is_current = not asked.period[0].isdigit() or asked.period in ("1d", "1y", "5y")
        found.warnings += result.warnings
        return found, whose, result

    def _of_stock(self, found: Evidence, asked: PerformanceArguments, result: Performance) -> Evidence:
        if asked.method != "plain":
            raise FundError("One stock has only the plain return. Leave out the method.")
        names = self.names()
        symbol = resolve(asked.symbol or "", names)
        subject = subject_for(symbol, names[symbol])
        mine = [each for each in _merged(_stocks(result), "stock") if each.subject.id == subject.id]
        found.warnings = [w for w in found.warnings if called(subject) in w.partition(": ")[0] or w.startswith("Not ")]
        if mine:
            _state(
                found, _Result(subject, f"The {called(subject)} holding{found.where}", *_amounts(mine)), asked.period
            )
        elif not any("left out of performance" in warning for warning in found.warnings):
            said = f"{called(subject)} was not held{found.where} {period_words(asked.period)}."
            found.say("{}", found.words(subject, f"not_held_{asked.period}", said))
        return found


def _stocks(result: Performance) -> Sequence[StockResult]:
    if result.stocks is None:
        raise FundError("The result of each stock is not known for that period, for want of prices or amounts.")
    return result.stocks


def _merged(stocks: Iterable[StockResult], by: str) -> list[_Result]:
    groups = defaultdict[Subject, list[StockResult]](list)
    for each in stocks:
        sector = tidy_name(each.sector).title()
        groups[Subject(sector, sector) if by == "sector" else subject_for(each.symbol, each.name)].append(each)
    return [
        _Result(subject, f"The {subject.name} sector" if by == "sector" else called(subject), *_amounts(group))
        for subject, group in groups.items()
    ]


def _amounts(results: Sequence[StockResult] | Sequence[_Result]) -> list[Decimal]:
    return [sum((getattr(each, name) for each in results), ZERO) for name in ("gain", "dividends", "put_in")]


def _figures(found: Evidence, result: _Result, period: str) -> list[str]:
    plain = result.gain - result.dividends
    figures = {
        over(period, "total_period_result", "amount", _WHOLE): result.gain,
        over(period, "total_period_return", "change", "that result over what was put in"): result.rate,
        over(period, "put_in", "amount", "the opening value, and new money at its highest"): result.put_in or None,
        over(period, "net_dividends", "amount", "after tax withheld"): result.dividends or None,
    }
    if result.subject == PORTFOLIO or result.dividends:
        figures[over(period, "period_result", "amount", "after fees, without dividends")] = plain
        figures[over(period, "period_return", "change", "without dividends")] = fraction(plain, result.put_in)
    return [found.figure(result.subject, metric, value) for metric, value in figures.items()]


def _state(found: Evidence, result: _Result, period: str) -> None:
    gain, rate, put_in, dividends, *without = _figures(found, result, period)
    lead = f"{result.name} {_verb(result.gain)} {{}} {period_words(period)}"
    base = "put in" if period == "max" else "held at its start or put in"
    found.say(*((f"{lead}: a return of {{}} on the {{}} {base}.", gain, rate, put_in) if rate else (f"{lead}.", gain)))
    found.offer("put_in", f"The most that was put in{found.where}, less what sales gave back, is {{}}.", put_in)
    if dividends:
        found.say("That counts {} of dividends.", dividends)
        figures = "{}, a return of {}" if all(without) else "{}"
        sentence = f"Without dividends, the result{found.where} {period_words(period)} is {figures}."
        found.say(sentence, *filter(None, without), topic="without_dividends")
    else:
        found.by_topic["without_dividends"] = found.lines[-1:]


def _state_method(found: Evidence, whose: str, asked: PerformanceArguments, result: Performance) -> None:
    if asked.method == "ghostfolio":
        _state_ghostfolios(found, asked.period, result)
    elif asked.method != "plain":
        weighted, is_timed = result.weighted(), asked.method == "time_weighted"
        formula = "as if no money had come or gone" if is_timed else "the yearly rate that the flows of money earned"
        metric = over(asked.period, f"{asked.method}_return", "change", f"with dividends, {formula}")
        reference = found.figure(PORTFOLIO, metric, weighted.time_weighted if is_timed else weighted.money_weighted)
        name = asked.method.replace("_", "-")
        found.say(
            f"{whose}'s {name} return {period_words(asked.period)} is {{}}{'' if is_timed else ' a year'}.", reference
        )
    if asked.method != "plain" and not found.lines:
        raise FundError("That kind of return is not known here: it needs a file of dated trades, and past prices.")


def _state_ghostfolios(found: Evidence, period: str, result: Performance) -> None:
    metric = over(period, "return_on_average_investment", "change", "Ghostfolio's: gain over the mean cost held")
    sentence = f"Ghostfolio's return on average investment {period_words(period)} is {{}}, without dividends."
    found.say(sentence, found.figure(PORTFOLIO, metric, result.ghostfolio_rate))


def _verb(gain: Decimal) -> str:
    return "lost" if gain < 0 else "gained"
