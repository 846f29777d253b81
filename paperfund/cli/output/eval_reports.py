"""The eval suites' reports, as tables."""

from typing import TYPE_CHECKING

from paperfund.cli.output.terminal import say, spaced, table

if TYPE_CHECKING:
    from paperfund.evals.reports import Report


def print_report(report: "Report") -> None:
    say(f"{report.suite.capitalize()}. {report.about}", "bold")
    _PRINTERS[report.suite](report)
    if "cost" in report.more:
        say(f"Cost: ${report.more['cost']:,.4f}, of a budget of ${report.more['budget']:,.2f}.")
    say()


def _print_grounding(report: "Report") -> None:
    counts = {(row["kind"], row["supported"]): f"{row['blocked']}/{row['cases']}" for row in report.rows}
    kinds = sorted({kind for kind, _ in counts})
    rows = ([spaced(kind), counts.get((kind, False), ""), counts.get((kind, True), "")] for kind in kinds)
    table(["Kind", ">False texts caught", ">True texts blocked"], rows)
    caught, wrongly, cases = (report.measures[name] for name in ("caught", "wrongly_blocked", "cases"))
    say(f"Over {cases:,} cases it caught {caught:.1%} of the false texts, and blocked {wrongly:.1%} of the true ones.")
    if planted := report.measures.get("planted"):
        say(f"It caught {report.measures['planted_caught']} of the {planted} texts that were planted to test it.")


def _print_retrieval(report: "Report") -> None:
    figures = ("hit_at_1", "hit_at_5", "mrr")
    rows = ([spaced(row["documents"]), row["questions"], *(f"{row[f]:.2f}" for f in figures)] for row in report.rows)
    table(["Documents", ">Questions", ">Hit@1", ">Hit@5", ">MRR"], rows)


def _print_desk(report: "Report") -> None:
    rows = (
        [row["scenario"], spaced(row["status"]), "\n".join(f"{name}: {what}" for name, what in row["faults"].items())]
        for row in report.rows
    )
    table(["Scenario", "Result", "Failed checks"], rows)
    passed, failed, not_judged = (report.measures[name] for name in ("passed", "failed", "not_judged"))
    say(f"Passed {passed} of {passed + failed}" + (f", with {not_judged} more not judged." if not_judged else "."))


def _print_questions(report: "Report") -> None:
    faults = (
        [row["id"], "\n".join(f"{name}: {what}" for name, what in (row["path_faults"] | row["answer_faults"]).items())]
        for row in report.rows
        if row["status"] == "failed"
    )
    if failed := list(faults):
        table(["Question", "Failed checks"], failed)
    counts, tallies = ("questions", "right_path", "right_answer", "passed", "wrong"), report.more["by_kind"]
    rows = ([spaced(kind), *(t[name] for name in counts)] for kind, t in (tallies | {"all": report.measures}).items())
    table(["Kind", ">Questions", ">Right path", ">Right answer", ">Both", ">Answered wrongly"], rows)
    if not_judged := report.measures["not_judged"]:
        say(f"Not judged: {not_judged}.")


_PRINTERS = {
    "grounding": _print_grounding,
    "retrieval": _print_retrieval,
    "desk": _print_desk,
    "questions": _print_questions,
}
