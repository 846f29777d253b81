"""Writes what is due after a run: the timestamp, the letter, the site, and posts or an alert."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from paperfund.audit.timestamps import needs_timestamp, stamp
from paperfund.fund.errors import FundError
from paperfund.fund.runs import Run
from paperfund.gateway.errors import ModelError, ModelSetupError
from paperfund.graph.context import Context
from paperfund.settings.loader import load_secrets, load_settings
from paperfund.settings.sections import PublishSection
from paperfund.site import alerts
from paperfund.site.letters import write_due_letters
from paperfund.site.posts import ALERTS, POSTS, Channel, post_decision, post_letter
from paperfund.stores.fund.record import DATABASE_FILE, Record, write_record

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Publisher:
    folder: Path  # the record's
    settings: PublishSection
    secrets: Mapping[str, str]
    complain: Callable[[str], None]
    resume_command: Callable[[Run], str]

    def publish(self, context: Context, run: Run) -> Path | None:
        """Returns the site's front page, if it was built. A part that fails is reported, and the rest go on."""
        record, failed, front_page = context.record, run.status == "failed", None
        with self._reporting("The digest was not stamped"):  # first, since it must precede the next open
            if self.settings.timestamps and needs_timestamp(record, run, context.clock()):
                stamp(record, run, self.settings.timestamps)
        if self.settings.letter and not failed and not context.stopping.is_set():
            with self._reporting("The letter was not written"):
                write_due_letters(context)
        if self.settings.site and not context.stopping.is_set():
            with self._reporting("The site was not built"):
                from paperfund.site.build import build_site

                front_page = build_site(record, self.folder / self.settings.site, self.settings)
        if run.mode != "live" or context.stopping.is_set():
            return front_page
        self.alert(record, run, lambda: alerts.after_run(context, run, self.resume_command(run)))
        if self.settings.posts and not failed:
            with self._reporting("A post was not sent"):
                channel = Channel(POSTS, self.secrets)
                with self._reporting("The day's post was not sent"):
                    post_decision(record, run, channel, self.settings.url)
                post_letter(record, channel, self.settings.url)
        return front_page

    def before_run(self, record: Record) -> None:
        if last := record.runs.last():
            self.alert(record, last, lambda: alerts.before_run(record))

    def alert(self, record: Record, run: Run, problems: Callable[[], alerts.Problems]) -> None:
        with self._reporting("The alert was not sent"):
            if ALERTS in self.secrets and (new := alerts.unsent(record, problems())):
                alerts.send(record, Channel(ALERTS, self.secrets), run.terms.mandate.name, new)

    def needs_timestamp(self, record: Record, run: Run, now: datetime) -> bool:
        return bool(self.settings.timestamps) and needs_timestamp(record, run, now)

    def is_site_stale(self, run: Run) -> bool:
        """Whether there should be a site, and it does not show this run as sealed."""
        page = self.folder / (self.settings.site or "") / "days" / f"{run.run_id}.html"
        return bool(self.settings.site) and not (page.is_file() and str(run.digest) in page.read_text(encoding="utf-8"))

    def _reporting(self, what: str) -> AbstractContextManager[None]:
        return _reporting(what, self.complain)


def publish_league(folder: Path, complain: Callable[[str], None]) -> Path | None:
    """Returns the front page, if the site was built."""
    with _reporting("The site was not built", complain):
        from paperfund.site.build import build_league_site

        if (settings := load_settings(folder, allow_model_errors=True).file.publish).site:
            return build_league_site(folder, folder / settings.site, settings, complain)
    return None


@contextmanager
def _reporting(what: str, complain: Callable[[str], None]) -> Iterator[None]:
    try:
        yield
    except (FundError, ModelError, ModelSetupError) as error:
        complain(f"{what}. {error}")
    except OSError as error:
        complain(f"{what}. Could not use {error.filename or 'a file'}: {error.strerror}.")
    except Exception as error:
        _log.debug("%s.", what, exc_info=True)
        complain(f"{what}. An unexpected {type(error).__name__} stopped it; --debug shows where.")


@contextmanager
def alerting_on_refusal(folder: Path, complain: Callable[[str], None]) -> Iterator[None]:
    """Wraps the checks before a run and alerts if they fail, since no stop can fire in a fund that cannot run."""
    try:
        yield
    except (FundError, ModelSetupError) as error:
        with suppress(FundError, OSError):
            if ALERTS in (secrets := load_secrets(folder)) and (folder / DATABASE_FILE).exists():
                with write_record(folder) as record:
                    if (last := record.runs.last()) and last.mode == "live":
                        problems = alerts.refusal(last, error)
                        Publisher(folder, PublishSection(), secrets, complain, str).alert(
                            record, last, lambda: problems
                        )
        raise
