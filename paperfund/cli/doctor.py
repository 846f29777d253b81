"""`paperfund doctor`."""

from typing import Annotated

import typer

from paperfund.cli.options import HERE, FundOrLeague, Json
from paperfund.cli.output.terminal import print_json, say

_STYLES = {"ok": "", "warning": "yellow", "problem": "red"}


def doctor(
    probe: Annotated[bool, typer.Option("--probe", help="Also call each model once. It costs a little.")] = False,
    fund: FundOrLeague = HERE,
    as_json: Json = False,
) -> None:
    """Check settings, keys, data, model prices and the database."""
    from paperfund.ops.doctor import run_checks

    findings = []
    for finding in run_checks(fund, probe):
        findings.append(finding)
        if not as_json:
            say(f"{finding.level:8} {finding.subject:9} {finding.message}", _STYLES[finding.level])
    problems = [finding for finding in findings if finding.level == "problem"]
    if as_json:
        checks = [{"subject": f.subject, "level": f.level, "message": f.message} for f in findings]
        print_json({"ok": not problems, "checks": checks})
    if problems:
        raise typer.Exit(2 if any(problem.bad_input for problem in problems) else 1)
