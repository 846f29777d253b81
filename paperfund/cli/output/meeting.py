"""Prints one run: its settlement, the decision, the orders, the debate and the analysts' notes."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from paperfund.cli.output.costs import unbilled
from paperfund.cli.output.status import run_as_json
from paperfund.cli.output.terminal import money, paragraph, plural, print_json, print_passage, say, spaced, text
from paperfund.fund.accounting.doubts import doubt_warning
from paperfund.fund.accounting.orders_and_fills import Cut, Fill
from paperfund.fund.decisions.meeting import Decision, Note, byline, exchanges, is_analyst
from paperfund.fund.decisions.memories import Recollection
from paperfund.fund.decisions.theses import in_words
from paperfund.fund.money import plain_amount, plain_dollars, show_money
from paperfund.fund.runs import Fetched, Run, Settlement
from paperfund.site.export import fill_as_json
from paperfund.stores.fund.calls import is_recording
from paperfund.stores.fund.journal import Day, read_day
from paperfund.stores.fund.record import Record

_NO_MEETING = {
    "missed": "The fund did not run on this day. Its book was settled and protected afterwards.",
    "rest": "No decision was due (decide_every). The book was settled and protected.",
    "start": "The owner's start (start_with) is bought at the open. The desk first meets after that.",
    "closed": "Nothing traded, so this was taken for a holiday.",
    "halted": "The fund is halted. The book was settled and protected.",
}
_STANCES = {"positive": "+", "negative": "-", "neutral": "·"}


def print_day(record: Record, run: Run, as_json: bool) -> None:
    day = read_day(record, run)
    later_fills = record.books.fills(ordered_by=run.run_id) if day.orders else []
    if as_json:
        print_json(_as_json(day, later_fills))
        return
    say(f"{run.terms.mandate.name} · {run.day:%A} {run.day} · {run.status}, {run.mode}", "bold")
    if day.settlement:
        _print_settlement(day.settlement, run.terms.mandate.currency)
    if day.fetched:
        _print_data_notes(day.fetched, run.terms.mandate.currency)
    if run.agenda in _NO_MEETING and day.protection:
        say(_NO_MEETING[run.agenda])
    for thesis in day.broken:
        broke = f"The thesis for {thesis.ticker} broke on {thesis.broken_on}: {in_words(thesis.broken_by)}."
        paragraph(text(f"{broke} {day.answer_to(thesis)}", "yellow"), indent=0)
    if day.decision:
        _print_decision(day.decision)
    _print_orders(day, later_fills)
    _print_debate([note for note in day.notes if not is_analyst(note.role)])
    for note in (note for note in day.notes if is_analyst(note.role)):
        _print_note(note)
    _print_recollection(day.recollection or Recollection())
    _print_ending(day)


def _print_ending(day: Day) -> None:
    run = day.run
    say()
    if run.error:
        say(f"Failed: {run.error}", "red")
    if day.blocks:
        counts = ", ".join(f"{count.blocked} {spaced(count.kind)} ({count.role})" for count in day.blocks)
        say(f"Claims blocked: {counts}; {sum(count.withheld for count in day.blocks)} not repaired.", "yellow")
    for test in day.audit:
        outcome = f"caught {test.caught} of the {test.planted} false texts that were planted to test it"
        say(f"Audited by {byline(test.model)}, which {outcome}.", "dim" if test.passed else "yellow")
    if day.attempts and not is_recording(day.attempts):
        tokens = sum(attempt.input_tokens + attempt.output_tokens for attempt in day.attempts)
        cost = sum(attempt.cost_micros for attempt in day.attempts) / 1e6
        say(f"{plural(len(day.attempts), 'model request')}, {tokens:,} tokens, ${cost:.4f}", "dim")
    if remark := unbilled(day.attempts):
        say(remark, "yellow")
    if run.digest:
        say(f"Digest {run.digest}", "dim")


def _print_settlement(settlement: Settlement, currency: str) -> None:
    say(f"NAV {money(settlement.book.nav, currency)}, cash {money(settlement.book.cash, currency)}")
    for entry in settlement.entries:
        late = " It was reported late." if entry.kind.startswith("late") else ""
        if entry.kind == "late_split":
            shares, cash = entry.postings[1].shares, money(entry.cash, currency)
            say(f"  A split of {entry.ticker} was reported late or changed: {shares:+,} shares, and {cash} in cash.")
        elif entry.kind == "late_dividend" and entry.cash < 0:
            say(f"  A dividend of {entry.ticker} was corrected, and {money(-entry.cash, currency)} taken back.")
        elif entry.kind.endswith("dividend"):
            say(f"  {entry.ticker} paid a dividend of {money(entry.cash, currency)}.{late}")
        elif entry.kind.endswith("split"):
            say(f"  {entry.ticker} split, with {money(entry.cash, currency)} paid for the fraction.")
        elif entry.kind == "rename" and entry.postings[0].shares > 0:
            say(f"  A holding changed its ticker to {entry.ticker}.")
    for fill in settlement.fills:
        verb = "Bought" if fill.side == "buy" else "Sold"
        price = show_money(fill.price, currency, 4)
        say(f"  {verb} {fill.shares:,} {fill.ticker} at {price} ({spaced(fill.reason)} of {fill.run_id}).")
    _print_cuts(settlement.cuts)


def _print_data_notes(fetched: Fetched, currency: str) -> None:
    if fetched.doubts:
        say(doubt_warning(fetched.doubts, currency), "yellow")
    if fetched.missing:
        say(f"No price today, so not traded: {_first_ten(fetched.missing)}.", "yellow")
    for flag in fetched.flags:
        paragraph(text(f"{flag.ticker}: {flag.problem.rstrip('.')}. {flag.cure}", "yellow"))
    if fetched.unclassified:
        advice = "Name their sectors in the data's sectors.csv."
        say(f"Unclassified, and so under one sector limit: {_first_ten(fetched.unclassified)}. {advice}", "yellow")


def _print_recollection(recollection: Recollection) -> None:
    if recollection.notice:
        say(recollection.notice, "yellow")
    if recollection.recalled:
        say("\nRecalled", "bold")
    for memory in recollection.recalled:
        paragraph(text(f"{memory.known}, {memory.kind}: ", "dim") + text(memory.text))


def _print_debate(turns: list[Note]) -> None:
    for round_ in sorted({note.round for note in turns}):
        sides = [note for note in turns if note.round == round_]
        is_paired = len(sides) == 2 and bool(sides[1].answering)
        for note in sides:
            _print_note(note, with_points=not is_paired)
        for exchange in exchanges(*sides) if is_paired else ():
            say(f"\n  {exchange.ticker}", "bold")
            for role, points in (("Bull", exchange.bull), ("Bear", exchange.bear)):
                for point in points:
                    print_passage(point.passage, f"{_STANCES[point.stance]} {role}: ")
            if not exchange.bear:
                say("  The bear did not answer.", "dim")


def _print_note(note: Note, with_points: bool = True) -> None:
    if note.skipped:
        say(f"\n{note.title}: skipped, {note.skipped}.", "dim")
        return
    _heading(note.title, note.author)
    print_passage(note.summary)
    for point in note.points if with_points else ():
        subject = (
            "" if point.passage.text.startswith(f"{point.ticker} ") and not point.passage.view else f"{point.ticker}: "
        )
        print_passage(point.passage, f"{_STANCES[point.stance]} {subject}")


def _print_decision(decision: Decision) -> None:
    _heading("Manager", decision.author)
    print_passage(decision.summary)
    for target in decision.argued:
        asked = "kept, on a new thesis" if target in decision.renewed else f"to {target.weight:.1%}"
        print_passage(target.thesis, f"{target.ticker} {asked}: ", "bold")
        if target.wrong_if:
            paragraph(text(f"Wrong if {', or '.join(map(in_words, target.wrong_if))}."), indent=4)
        if target.unopposed:
            paragraph(text("Nobody opposed this trade: the debate has no case against it.", "dim"), indent=4)
        lead = "The manager's own objection: " if target.unopposed else "To the other side: "
        print_passage(target.answer, lead, "dim", indent=4)
    for rejection in decision.rejected:
        paragraph(text(f"{rejection.ticker} rejected: {rejection.reason}.", "yellow"))
    if decision.forecasts:
        ranked = sorted(decision.forecasts, key=lambda forecast: -forecast.probability)
        odds = ", ".join(f"{forecast.ticker}\N{NO-BREAK SPACE}{forecast.probability:.0%}" for forecast in ranked)
        paragraph(text(f"Chance of beating the benchmark over 20 days: {odds}", "dim"))
    if decision.lesson and (decision.lesson.text or decision.lesson.withheld):
        print_passage(decision.lesson, "The week's lesson: ", "bold")
    if decision.unforecast:
        paragraph(text(f"No usable forecast for {_first_ten(decision.unforecast)}.", "yellow"))


def _print_orders(day: Day, later_fills: Iterable[Fill]) -> None:
    cuts = _cuts(day)
    if not (day.orders or cuts or day.sizing):
        return
    say("\nOrders", "bold")
    _print_cuts(cuts)
    fills = {fill.ticker: fill for fill in later_fills}
    for order in day.orders:
        line = f"  {order.side.title()} {order.shares:,} {order.ticker} on {order.fill_on} ({spaced(order.reason)})"
        if fill := fills.get(order.ticker):
            line += f": {fill.shares:,} filled at {show_money(fill.price, day.run.terms.mandate.currency, 4)}"
        say(line + ".")
    if not day.orders:
        say("  None.")


def _cuts(day: Day) -> tuple[Cut, ...]:
    return (day.protection.cuts if day.protection else ()) + (day.sizing.cuts if day.sizing else ())


def _print_cuts(cuts: Iterable[Cut]) -> None:
    for cut in cuts:
        if cut.before:
            say(f"  Cut by {cut.rule}: {cut.side} {cut.ticker}, from {cut.before:,} shares to {cut.after:,}.", "yellow")
        else:
            say(f"  No order for {cut.ticker}: {spaced(cut.rule)}.", "yellow")


def _heading(title: str, author: str) -> None:
    say()
    paragraph(text(title, "bold") + text(f" ({byline(author)})", "dim"), indent=0)


def _first_ten(tickers: tuple[str, ...]) -> str:
    return ", ".join(tickers[:10]) + (f" and {len(tickers) - 10} more" if len(tickers) > 10 else "")


def _as_json(day: Day, later_fills: Iterable[Fill]) -> dict[str, Any]:
    settlement = day.settlement
    return run_as_json(day.run) | {
        "strategy": day.run.terms.mandate.strategy,
        "prompts": day.run.terms.prompts,
        "nav": settlement and plain_amount(settlement.book.nav),
        "cash": settlement and plain_amount(settlement.book.cash),
        "missing_prices": day.fetched.missing if day.fetched else [],
        "flags": [asdict(flag) for flag in day.fetched.flags] if day.fetched else [],
        "fills": [fill_as_json(fill) for fill in settlement.fills] if settlement else [],
        "fill_cuts": [asdict(cut) for cut in settlement.cuts] if settlement else [],
        "recalled": [asdict(memory) for memory in day.recollection.recalled] if day.recollection else [],
        "memory_notice": day.recollection.notice if day.recollection else "",
        "notes": [asdict(note) for note in day.notes],
        "decision": day.decision and asdict(day.decision),
        "broken_theses": [asdict(thesis) for thesis in day.broken],
        "cuts": [asdict(cut) for cut in _cuts(day)],
        "orders": [asdict(order) for order in day.orders],
        "later_fills": [fill_as_json(fill) for fill in later_fills],
        "blocks": [count._asdict() for count in day.blocks],
        "audit": [asdict(test) for test in day.audit],
        "cost": plain_dollars(sum(attempt.cost_micros for attempt in day.attempts)),
    }
