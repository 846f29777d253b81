"""Builds the site beside the old one and then swaps it in, so that a failed build leaves the old one whole."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from paperfund.experiments.league import league_table
from paperfund.fund.errors import BadInput
from paperfund.settings.sections import PublishSection
from paperfund.site.league import league_pages
from paperfund.site.pages import Content, pages
from paperfund.stores.fund.record import Record

_MARKER = ".paperfund-site"  # lists what was written, which is all that a later build may remove


def build_site(record: Record, folder: Path, publish: PublishSection) -> Path:
    """Returns the front page."""
    if not record.runs.last():
        raise BadInput("This fund has no runs to show yet. Start one with `paperfund run`.")
    return _replace(folder, pages(record, publish))


def build_league_site(league: Path, folder: Path, publish: PublishSection, complain: Callable[[str], None]) -> Path:
    table = league_table(league)
    if not any(record.last for record in table.records.values()):
        raise BadInput("This league has no runs to show yet. Start one with `paperfund run`.")
    return _replace(folder, league_pages(table, publish, complain))


def _replace(folder: Path, contents: Iterable[Content]) -> Path:
    target = folder.resolve()
    if target.exists() and not (target / _MARKER).is_file() and (target.is_file() or any(target.iterdir())):
        raise BadInput(f"{folder} was not made by paperfund, so it is left alone. Choose another folder for the site.")
    if Path.cwd().is_relative_to(target):
        raise BadInput("The site's folder is replaced whole, so it cannot be built from inside. Move out of it first.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{target.name}-", dir=target.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        _write(new, contents)
        if target.exists():
            if (target / _MARKER).exists():
                _copy_user_files(target, new)
            target.rename(old)
        try:
            new.rename(target)
        except OSError:
            old.rename(target)
            raise
    return folder / "index.html"


def _write(folder: Path, contents: Iterable[Content]) -> None:
    written = [_MARKER]
    for name, content in contents:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        written.append(name)
    (folder / _MARKER).write_text("\n".join(written), encoding="utf-8")


def _copy_user_files(old: Path, new: Path) -> None:
    """Carries over the files that paperfund did not write, such as a CNAME or a .git folder."""
    ours = set((old / _MARKER).read_text(encoding="utf-8").splitlines())

    def generated(directory: str, names: list[str]) -> list[str]:
        paths = {name: Path(directory, name).relative_to(old) for name in names}
        return [name for name, path in paths.items() if path.as_posix() in ours or (new / path).is_file()]

    shutil.copytree(old, new, symlinks=True, ignore=generated, dirs_exist_ok=True)
