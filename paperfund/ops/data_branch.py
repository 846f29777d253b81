"""Stores a fund's backup on its repository's `data` branch, without touching the checked-out files or index."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from paperfund.fund.errors import BadInput, FundError
from paperfund.ops.league.records import back_up_all
from paperfund.ops.league.side_by_side import MemberErrors
from paperfund.settings.league import LEAGUE_FOLDER
from paperfund.settings.release import git
from paperfund.stores.fund.backup import RUN_FILES
from paperfund.stores.fund.record import read_record

_BRANCH = "refs/heads/data"
# The commit that fund.db came from. A push builds on it and is never forced, so a second writer is refused.
_BASE = "refs/paperfund/data"
_FOLDER = "backup"
_IDENTITY = {
    f"GIT_{who}_{part}": value
    for who in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "paperfund"), ("EMAIL", "paperfund@localhost"))
}


def branch_exists(fund: Path) -> bool:
    """A remote that cannot be reached is an error, and never taken for one with no state."""
    return bool(git(fund, "ls-remote", "origin", _BRANCH))


@contextmanager
def fetched_backup(fund: Path) -> Iterator[Path]:
    """The branch's backup, for the caller to restore. Only if that works do later pushes build on it."""
    git(fund, "fetch", "--no-tags", "origin", _BRANCH)
    commit = git(fund, "rev-parse", "FETCH_HEAD")
    with _scratch_checkout(fund, commit) as (backup, _):
        if not backup.is_dir():
            raise BadInput(f"The data branch has no {_FOLDER} folder. Put the fund's back, or rename that branch.")
        yield backup
    git(fund, "update-ref", _BASE, commit)


def push_backup(fund: Path, errors: MemberErrors) -> bool:
    """Returns whether there was anything new to push."""
    base = git(fund, "for-each-ref", "--format=%(objectname)", _BASE)
    with _scratch_checkout(fund, base) as (backup, scratch_git):
        if not back_up_all(fund, backup, errors)[1]:
            return False
        scratch_git("add", "--force", _FOLDER)
        commit = scratch_git(
            "commit-tree", scratch_git("write-tree"), "-m", _subject(fund, backup), *(("-p", base) if base else ())
        )
    try:
        git(fund, "push", "origin", f"{commit}:{_BRANCH}")
    except FundError as error:
        raise FundError(
            f"{error}\nThe record was not saved. Check that you may push, and that nothing else runs this fund."
        ) from None
    git(fund, "update-ref", _BASE, commit)
    return True


def _subject(fund: Path, backup: Path) -> str:
    if days := [path.stem for path in backup.glob(f"{LEAGUE_FOLDER}/*/{RUN_FILES}")]:
        return f"Record the league to {max(days)}"
    with read_record(fund) as record:
        return f"Record {last.run_id} as {last.status}" if (last := record.runs.last()) else "Start the record"


@contextmanager
def _scratch_checkout(fund: Path, commit: str) -> Iterator[tuple[Path, Callable[..., str]]]:
    """The backup folder of `commit`, if one is given, and a git that works on that copy."""
    repository = git(fund, "rev-parse", "--absolute-git-dir")
    with TemporaryDirectory() as scratch:
        tree = Path(scratch, "tree")
        tree.mkdir()
        places = {"GIT_DIR": repository, "GIT_WORK_TREE": str(tree), "GIT_INDEX_FILE": str(Path(scratch, "index"))}
        scratch_git = partial(git, tree, **places, **_IDENTITY)
        if commit:
            scratch_git("read-tree", "--reset", "-u", commit)
        yield tree / _FOLDER, scratch_git
