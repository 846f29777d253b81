"""The git address and commit from which a workflow installs paperfund."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from paperfund.fund.errors import BadInput, FundError
from paperfund.ops.git import git

# Narrow on purpose: both parts are written into YAML. A user name or token before the host is dropped.
_ADDRESS = re.compile(
    r"(?:(?:git\+)?(?:https|ssh)://(?:[^/@]+@)?(?P<host>[\w.-]+(?::\d+)?)/|[\w.-]+@(?P<ssh_host>[\w.-]+):)"
    r"(?P<path>[\w.~/-]+)(?:@(?P<commit>\w[\w./-]*))?"
)


@dataclass(frozen=True)
class Pin:
    """Either part is empty where it is not known."""

    address: str = ""
    commit: str = ""


def find_pin(given: str | None) -> Pin:
    """`given` is URL or URL@COMMIT. What it leaves out comes from this installation."""
    installed = installed_pin(distribution("paperfund").read_text("direct_url.json"))
    if given is None:
        return installed
    pin = _parse(given)
    if not pin.address:
        raise BadInput(
            "--from-git must be an address that GitHub can fetch, which a folder on this machine is not. "
            "Write it as https://HOST/OWNER/paperfund.git@COMMIT."
        )
    if not (commit := pin.commit or installed.commit):
        raise BadInput(f"This paperfund does not know its own commit. Name one: --from-git {pin.address}@COMMIT.")
    return Pin(pin.address, commit)


def installed_pin(direct_url: str | None) -> Pin:
    """Reads pip's note of where a package came from (PEP 610): a git address, or a local checkout."""
    origin = json.loads(direct_url or "{}")
    url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id", "")
    if url.startswith("file:") and ((checkout := Path(url2pathname(urlsplit(url).path))) / ".git").exists():
        with suppress(FundError):  # it may have no remote
            commit = commit or git(checkout, "rev-parse", "HEAD")
            url = git(checkout, "remote", "get-url", "origin")
    return Pin(_parse(url).address if commit else "", commit)


def _parse(text: str) -> Pin:
    """The address becomes https, since a runner has no ssh key."""
    if not (found := _ADDRESS.fullmatch(text)):
        return Pin()
    return Pin(f"https://{found['host'] or found['ssh_host']}/{found['path']}", found["commit"] or "")
