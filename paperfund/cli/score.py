"""`paperfund score`."""

from typing import TYPE_CHECKING

from paperfund.cli.options import HERE, Fund, Json
from paperfund.cli.output.terminal import command, paragraph, plural, print_json, say, spaced, table, text
from paperfund.fund.decisions.meeting import byline, role_title
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.fund.money import show_money

if TYPE_CHECKING:
    from paperfund.scoring.scorecard import Scorecard

_STOCKS_SHOWN = 3
_COLOURS = {"better_than_random": "green", "worse_than_random": "red"}
_ACTIONS = {"forced_sale": "sold", "cut_purchase": "bought less", "cut_sale": "sold less", "dropped": "dropped"}


def score(fund: Fund = HERE, as_json: Json = False) -> None:
    """Show how the fund has done, and whether that could be luck."""
    from paperfund.scoring.scorecard import scorecard
    from paperfund.stores.fund.record import read_record

    with read_record(fund) as record:
        card = scorecard(record)
    if as_json:
        print_json(card.as_json())
    elif not card.days:
        say(f"There is nothing to score yet. Start the fund with: {command('run', fund)}")
    else:
        results = (_heading, _verdict, _performance, _stocks, _sectors)
        for section in (*results, _forecasts, _stances, _signals, _guardrails, _caveats):
            section(card)


def _heading(card: "Scorecard") -> None:
    kind = {0: "live", card.days: "simulated"}.get(card.simulated_days, f"live, after {card.simulated_days} simulated")
    authors = [byline(author) for author in card.decided_by]
    decided = f"decided by {' and '.join(authors)}" if authors else "no decision yet"
    say(f"{card.name} · {'backtest, ' if card.backtest else ''}{kind} · {decided}", "bold")
    lost = [
        f", {count:,} {what}" for what, count in (("missed", card.missed_days), ("failed", card.failed_days)) if count
    ]
    say(f"{card.series.dates[0]} to {card.series.dates[-1]}: {plural(card.days, 'trading day')}{''.join(lost)}", "dim")


def _verdict(card: "Scorecard") -> None:
    from paperfund.scoring.explanations import p_value_in_words

    luck = card.luck
    say()
    paragraph(text(luck.sentence, f"bold {_COLOURS.get(luck.verdict, 'yellow')}"), indent=0)
    if explanation := p_value_in_words(luck):
        paragraph(text(explanation), indent=0)
    if excess := luck.interval:
        say(
            f"Against {card.benchmark_ticker}: {excess.estimate:+.1%} a year "
            f"(95% interval {excess.low:+.1%} to {excess.high:+.1%})."
        )


def _performance(card: "Scorecard") -> None:
    others = {card.benchmark_ticker: card.benchmark, "Equal weights": card.equal_weights}
    rows = [
        (
            name,
            f"{p.total_return:+.1%}",
            _shown(p.annual_return, "+.1%"),
            _shown(p.volatility, ".1%"),
            _shown(p.sharpe, ".2f"),
            f"{p.max_drawdown:.1%}",
            *((_shown(other.beta, ".2f"), _shown(other.alpha, "+.1%")) if other else ()),
        )
        for name, p, other in (("Fund", card.fund, None), *((name, c.performance, c) for name, c in others.items()))
    ]
    say()
    table(("", ">Return", ">A year", ">Volatility", ">Sharpe", ">Drawdown", ">Fund's beta", ">Fund's alpha"), rows)
    trading = card.trading
    turnover = (
        "" if trading.annual_turnover is None else f", turning over {trading.annual_turnover:.1f} times NAV a year"
    )
    say(f"\n{trading.exposure:.0%} invested on average, in {plural(trading.trades, 'trade')}{turnover}.")
    commission, slippage = (show_money(cost, card.currency) for cost in (trading.commission, trading.slippage))
    say(f"The return is after {commission} of commission and {slippage} of slippage.")
    if card.model_bill:
        net = card.return_after_model_bill
        after = "" if net is None else f", which would make it {net:+.1%}"
        say(f"It is before the model's bill of {show_money(card.model_bill, 'USD')}{after}.")


def _stocks(card: "Scorecard") -> None:
    best = [stock for stock in card.contributions if stock.gain > 0]
    worst = [stock for stock in reversed(card.contributions) if stock.gain < 0]
    for title, stocks in (("Made most", best), ("Lost most", worst)):
        if shown := [f"{s.ticker} {show_money(abs(s.gain), card.currency, 0)}" for s in stocks[:_STOCKS_SHOWN]]:
            say(f"{title}: {', '.join(shown)}.")


def _sectors(card: "Scorecard") -> None:
    if card.sectors:
        say("\nReturn by sector", "bold")
        rows = [(s.sector, show_money(s.gain, card.currency), f"{s.of_capital:+.2%}") for s in card.sectors]
        whole = "Total", show_money(card.nav - card.capital, card.currency), f"{card.fund.total_return:+.2%}"
        table(("Sector", ">Gain", ">Of capital"), [*rows, whole])


def _forecasts(card: "Scorecard") -> None:
    if not card.forecasts:
        return
    say(
        f"\nForecasts of beating {card.benchmark_ticker} over {FORECAST_DAYS} days (a lower Brier score is better)",
        "bold",
    )
    rows = (
        (
            f.model,
            f"{f.resolved:,} of {f.made:,}",
            _shown(f.hit_rate, ".1%"),
            *(_shown(brier, ".3f") for brier in (f.brier_score, f.coin_brier_score, f.base_rate_brier_score)),
        )
        for f in card.forecasts
    )
    table(("By", ">Resolved", ">Hit rate", ">Brier", ">A coin's", ">Base rate's"), rows)
    for scored in card.forecasts:
        if points := [f"{b.forecast:.0%}→{b.observed:.0%} ({b.count:,})" for b in scored.calibration]:
            paragraph(text(f"{scored.model}, forecast→came true: {', '.join(points)}", "dim"))


def _stances(card: "Scorecard") -> None:
    from paperfund.scoring.findings import ONE_SIDED, STANCE_WORDS, interval_notes

    if not card.stances:
        return
    say(f"\nWho was right: stances, and the stock's next {FORECAST_DAYS} days against {card.benchmark_ticker}", "bold")
    rows = (
        (
            f"{role_title(s.role)}\n{byline(s.model)}",
            f"{s.resolved:,} of {s.made:,}",
            _shown(s.hit_rate, ".1%"),
            _with_interval(s.edge, s.low, s.high, "+z.1%"),
            STANCE_WORDS[s.verdict],
        )
        for s in card.stances
    )
    table(("Role", ">Resolved", ">Right", ">Edge", "Finding"), rows)
    edge = f"Edge is how far a stock went the way that the role said, beside {card.benchmark_ticker}, on average."
    paragraph(text(f"{edge} {ONE_SIDED} {interval_notes(s.verdict for s in card.stances)}", "dim"))


def _signals(card: "Scorecard") -> None:
    from paperfund.scoring.findings import SIGNAL_WORDS, UNRANKED, interval_notes

    if not card.signals:
        return
    say(f"\nSignals, and how the shortlist ranked over the next {FORECAST_DAYS} days", "bold")
    rows = (
        (
            s.name,
            f"{s.days:,}",
            _with_interval(s.correlation, s.low, s.high, "+z.2f"),
            SIGNAL_WORDS[s.verdict] if s.readings else UNRANKED,
        )
        for s in card.signals
    )
    table(("Signal", ">Days", ">Rank correlation", "Finding"), rows)
    paragraph(text(interval_notes(s.verdict for s in card.signals), "dim"))


def _with_interval(mean: float | None, low: float | None, high: float | None, form: str) -> str:
    return _shown(mean, form) + ("" if low is None else f"\n{low:{form}} to {_shown(high, form)}")


def _guardrails(card: "Scorecard") -> None:
    if card.guardrails:
        say(f"\nGuardrails, and the stock's next {FORECAST_DAYS} days", "bold")
        rows = (
            (
                spaced(g.rule),
                _ACTIONS[g.action],
                f"{g.times:,}",
                _shown(g.excess_return, "+.1%"),
                "-" if g.helped is None else f"{g.helped:.0%} of {g.followed:,}",
            )
            for g in card.guardrails
        )
        table(("Rule", "Effect", ">Times", f">Against {card.benchmark_ticker}", ">Helped"), rows)
    if blocked := sum(claims.blocked for claims in card.blocked_claims):
        withheld = sum(claims.withheld for claims in card.blocked_claims)
        say(f"\nThe gate blocked {plural(blocked, 'claim')}: {blocked - withheld:,} repaired, {withheld:,} withheld.")
    if card.auditors:
        say("\nThe auditor, on the false texts that are planted to test it", "bold")
        counts = ((a.model, f"{a.passed:,} of {a.audits:,}", f"{a.caught:,} of {a.planted:,}") for a in card.auditors)
        table(("By", ">Audits passed", ">Texts caught"), counts)


def _caveats(card: "Scorecard") -> None:
    from paperfund.scoring.explanations import luck_caveats
    from paperfund.scoring.training_cutoff import caveats

    say()
    for caveat in (*luck_caveats(card), *caveats(card.hindsight, card.blind)):
        paragraph(text(caveat, "dim"), indent=0)


def _shown(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)
