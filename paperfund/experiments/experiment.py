"""Creates or resumes an experiment's folder under a lock, and estimates the cost of the remaining work."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from paperfund.experiments.manifest import MANIFEST_FILE, Manifest, changed_keys, fingerprint, read_manifest
from paperfund.experiments.plan import ExperimentPlan, Variant
from paperfund.experiments.snapshot import (
    SNAPSHOT_FOLDER,
    checked_source,
    notes_folder,
    on_snapshot,
    take_snapshot,
    tickers_of,
)
from paperfund.experiments.trial import BACKTESTS_FOLDER, Trial, progress_of
from paperfund.fund.errors import BadInput, FundError
from paperfund.gateway.errors import ModelError, ModelSetupError
from paperfund.graph.estimate import day_cost_micros
from paperfund.graph.run_setup import RunSetup
from paperfund.settings.release import this_release
from paperfund.stores.fund.record import writer_lock

_SETUP_FILES = ("fund.lock", f".{MANIFEST_FILE}")


@dataclass(frozen=True)
class Experiment:
    plan: ExperimentPlan
    folder: Path
    manifest: Manifest
    day_costs: dict[str, int | None]  # micro-dollars for a decision, by variant; None if it cannot be priced

    def trials(self, variant: Variant) -> list[Trial]:
        snapshot = on_snapshot(self.plan, variant, self.folder / SNAPSHOT_FOLDER)
        return [
            Trial(self.folder, self.plan.base.folder, variant.name, repeat, variant.overrides, snapshot, this_release())
            for repeat in range(1, self.plan.repeats + 1)
        ]

    def days_left(self, trial: Trial) -> list[date]:
        through = progress_of(trial.folder).through
        return [day for day in self.manifest.days if not through or day > through]

    def estimate_micros(self, trial: Trial) -> int:
        """The estimated cost of the trial's remaining days."""
        variant = next(variant for variant in self.plan.variants if variant.name == trial.variant)
        decisions = len(self.days_left(trial)[:: variant.settings.terms.mandate.decide_every])
        return decisions * (self.day_costs[trial.variant] or 0)


@contextmanager
def open_experiment(plan: ExperimentPlan, out: Path) -> Iterator[Experiment]:
    """Nothing is written until the plan has passed every check."""
    folder, found = out.resolve(), read_manifest(out)
    if not found and (out.is_file() or any(path.name not in _SETUP_FILES for path in out.glob("*"))):
        raise BadInput(f"{out} holds something other than this experiment. Choose another --out.")
    source = None if found and found.days else checked_source(plan)
    folder.mkdir(parents=True, exist_ok=True)
    with writer_lock(folder):
        manifest = read_manifest(folder)
        if source and not (manifest and manifest.days):
            Manifest(first=plan.first, last=plan.last).save(folder)  # claims the folder, in case of a kill
            take_snapshot(plan, *source, folder / SNAPSHOT_FOLDER)
            manifest = Manifest(first=plan.first, last=plan.last, days=source[1], tickers=tickers_of(plan))
        if not manifest:
            raise FundError(f"{out} was deleted meanwhile. Run the experiment again.")
        _check_can_resume(plan, folder, manifest)
        manifest.fingerprints |= {variant.name: fingerprint(variant.settings) for variant in plan.variants}
        manifest.save(folder)
        costs = {variant.name: _day_cost(plan, variant, folder, manifest.days[0]) for variant in plan.variants}
        yield Experiment(plan, folder, manifest, costs)


def _check_can_resume(plan: ExperimentPlan, folder: Path, manifest: Manifest) -> None:
    afresh = "or start afresh with another --out"
    for key, was, now in (("from", manifest.first, plan.first), ("to", manifest.last, plan.last)):
        if was != now:
            raise BadInput(f"{plan.path}: {key} was {was} when {folder} was begun. Put it back, {afresh}.")
    if missing := sorted({*tickers_of(plan)} - {*manifest.tickers}):
        raise BadInput(f"{plan.path}: the snapshot in {folder} lacks {', '.join(missing)}. Leave that out, {afresh}.")
    for variant in plan.variants:
        where = f"{plan.path}: [variants.{variant.name}]"
        if not (folder / SNAPSHOT_FOLDER / notes_folder(variant)).is_dir():
            raise BadInput(f"{where}: the snapshot in {folder} lacks its memory.notes. Use the others, {afresh}.")
        current = fingerprint(variant.settings)
        keys = changed_keys(manifest.fingerprints.get(variant.name, current), current)
        if keys and any(progress_of(path).begun for path in (folder / BACKTESTS_FOLDER).glob(f"{variant.name}.*")):
            raise BadInput(
                f"{where} was begun with another {keys[0]}, and the results would be mixed. "
                f"Put it back, give the variant a new name, {afresh}."
            )


def _day_cost(plan: ExperimentPlan, variant: Variant, folder: Path, day: date) -> int | None:
    settings = variant.settings.changed(on_snapshot(plan, variant, folder / SNAPSHOT_FOLDER), variant.name)
    with suppress(FundError, ModelError, ModelSetupError):  # its backtest will fail, and say why
        setup = RunSetup(settings, day, backtest=True)
        return day_cost_micros(setup, day) if setup.routes else 0
    return None
