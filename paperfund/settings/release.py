"""Which paperfund this is: its version, its commit, and the git address that it was installed from."""

import json
import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from paperfund.fund.errors import FundError
from paperfund.fund.runs import Release

# Strict, since the address and commit are written into YAML. A user name or token before the host is dropped.
_ADDRESS = re.compile(
    r"(?:(?:git\+)?(?:https|ssh)://(?:[^/@]+@)?(?P<host>[\w.-]+(?::\d+)?)/|[\w.-]+@(?P<ssh_host>[\w.-]+):)"
    r"(?P<path>[\w.~/-]+)(?:@(?P<commit>\w[\w./-]*))?"
)


def git(folder: Path, *arguments: str, **variables: str) -> str:
    """Runs git and returns its output. `variables` are added to its environment."""
    # Line endings are left alone, since a backup is compared byte for byte.
    words = ["git", "-C", str(folder), "-c", "core.autocrlf=false", *arguments]
    try:
        done = subprocess.run(words, env=os.environ | variables, capture_output=True, text=True, errors="replace")
    except FileNotFoundError:
        raise FundError("git is not installed. Install it, and try again.") from None
    if done.returncode:
        stderr = " ".join(line for line in done.stderr.splitlines() if not line.startswith("hint:"))
        raise FundError(f"git {arguments[0]} failed in {folder.resolve()}: {stderr}")
    return done.stdout.strip()


@dataclass(frozen=True)
class Pin:
    """The git address and commit to install paperfund from. Either is empty if unknown."""

    address: str = ""
    commit: str = ""


@cache
def this_release() -> Release:
    return Release(distribution("paperfund").version, this_pin().commit)


@cache
def this_pin() -> Pin:
    return installed_pin(distribution("paperfund").read_text("direct_url.json"))


def installed_pin(direct_url: str | None) -> Pin:
    """Reads pip's record of where a package came from (PEP 610): a git address, or a local checkout."""
    origin = json.loads(direct_url or "{}")
    url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id", "")
    if url.startswith("file:") and ((checkout := Path(url2pathname(urlsplit(url).path))) / ".git").exists():
        with suppress(FundError):  # it may have no remote
            commit = commit or git(checkout, "rev-parse", "HEAD")
            url = git(checkout, "remote", "get-url", "origin")
    return Pin(parse_pin(url).address if commit else "", commit)


def parse_pin(text: str) -> Pin:
    """The address becomes https, since a CI runner has no ssh key."""
    if not (found := _ADDRESS.fullmatch(text)):
        return Pin()
    return Pin(f"https://{found['host'] or found['ssh_host']}/{found['path']}", found["commit"] or "")
