"""An experiment's report as one page that needs no other file."""

from importlib.resources import files
from pathlib import Path

from paperfund.experiments.report import ExperimentReport
from paperfund.experiments.report_sections import sections, summary
from paperfund.site.rendering import template_environment

REPORT_PAGE = "report.html"


def write_report_page(report: ExperimentReport, folder: Path) -> Path:
    style = files(__package__).joinpath("static", "site.css").read_text(encoding="utf-8")
    template = template_environment().get_template("experiment.html")
    page = template.render(report=report, summary=summary(report), sections=list(sections(report)), style=style)
    (folder / REPORT_PAGE).write_text(page, encoding="utf-8")
    return folder / REPORT_PAGE
