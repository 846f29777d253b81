"""Identifies the rules and prompts that made a run, so that only the same ones are asked to replay it."""

from functools import cache
from hashlib import sha256
from pathlib import Path

MIXED = "mixed"  # a run that one version began and another finished

_DECIDING_PACKAGES = ("fund", "guardrails", "desk", "graph")


@cache
def engine_id() -> str:
    """A hash of the source, since a version number would have to be remembered at every change."""
    package, digest = Path(__file__).parent.parent, sha256()
    paths = (path for name in _DECIDING_PACKAGES for path in (package / name).rglob("*"))
    for path in sorted((path for path in paths if path.suffix in (".py", ".md", ".toml")), key=Path.as_posix):
        digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:16]
