"""Runs git."""

import os
import subprocess
from pathlib import Path

from paperfund.fund.errors import FundError


def git(folder: Path, *arguments: str, **variables: str) -> str:
    """What git printed. `variables` are added to its environment."""
    # Line endings are left alone, since a backup is compared byte for byte.
    words = ["git", "-C", str(folder), "-c", "core.autocrlf=false", *arguments]
    try:
        done = subprocess.run(words, env=os.environ | variables, capture_output=True, text=True, errors="replace")
    except FileNotFoundError:
        raise FundError("git is not installed. Install it, and try again.") from None
    if done.returncode:
        said = " ".join(line for line in done.stderr.splitlines() if not line.startswith("hint:"))
        raise FundError(f"git {arguments[0]} failed in {folder.resolve()}: {said}")
    return done.stdout.strip()
