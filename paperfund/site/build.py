"""Builds the site beside the old one and then swaps it in, so that a failed build leaves the old one whole."""

import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from paperfund.fund.errors import BadInput
from paperfund.settings.sections import PublishSection
from paperfund.site.cache import CACHE_FOLDER, Cache, Content
from paperfund.site.pages import pages
from paperfund.stores.fund.record import Record

_MARKER = ".paperfund-site"  # lists what was written, which is all that a later build may remove


def build_site(record: Record, folder: Path, publish: PublishSection) -> Path:
    """Returns the front page."""
    if not record.runs.last():
        raise BadInput("This fund has no runs to show yet. Start one with `paperfund run`.")
    cache = Cache(record.database.path.parent / CACHE_FOLDER, folder)
    return _replace(folder, pages(record, publish, cache), cache)


def build_league_site(league: Path, folder: Path, publish: PublishSection, complain: Callable[[str], None]) -> Path:
    from paperfund.experiments.league import league_table
    from paperfund.site.league import league_pages

    table = league_table(league)
    if not any(record.last for record in table.records.values()):
        raise BadInput("This league has no runs to show yet. Start one with `paperfund run`.")
    cache = Cache(league / CACHE_FOLDER, folder)
    return _replace(folder, league_pages(table, publish, cache, complain), cache)


def _replace(folder: Path, contents: Iterable[Content], cache: Cache) -> Path:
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
    cache.prune()
    return folder / "index.html"


def _write(folder: Path, contents: Iterable[Content]) -> None:
    written, subfolders = [_MARKER], set[str]()
    for name, content in contents:
        path = folder / name
        if (subfolder := name.rpartition("/")[0]) not in subfolders:
            path.parent.mkdir(parents=True, exist_ok=True)
            subfolders.add(subfolder)
        if isinstance(content, Path):
            _link(content, path)
        else:
            with path.open("wb") as file:
                pieces = [content] if isinstance(content, str | bytes) else content
                file.writelines(piece if isinstance(piece, bytes) else piece.encode() for piece in pieces)
        written.append(name)
    (folder / _MARKER).write_text("\n".join(written), encoding="utf-8")


def _link(old: Path, new: Path) -> None:
    with suppress(OSError):  # not every file system has hard links
        if old.stat().st_mode & 0o777 == new.parent.stat().st_mode & 0o666:  # a link would keep an older umask's mode
            os.link(old, new)
            return
    shutil.copyfile(old, new)


def _copy_user_files(old: Path, new: Path) -> None:
    """Carries over the files that paperfund did not write, such as a CNAME or a .git folder."""
    ours = set((old / _MARKER).read_text(encoding="utf-8").splitlines())

    def generated(directory: str, names: list[str]) -> list[str]:
        inside = Path(directory).relative_to(old).as_posix()
        paths = {name: f"{inside}/{name}".removeprefix("./") for name in names}
        return [name for name, path in paths.items() if path in ours or (new / path).is_file()]

    shutil.copytree(old, new, symlinks=True, ignore=generated, dirs_exist_ok=True)
    # A folder that held only pages that are now gone would be left empty.
    parents = {parent for name in {path.rpartition("/")[0] for path in ours} for parent in _with_parents(name)}
    for parent in sorted(parents, reverse=True):
        with suppress(OSError):
            (new / parent).rmdir()


def _with_parents(folder: str) -> list[PurePosixPath]:
    path = PurePosixPath(folder)
    return [] if path.is_absolute() or ".." in path.parts else [path, *path.parents]
