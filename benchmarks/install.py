"""From a fresh clone to the demo's end, against the time that uv takes to install the whole lock."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.setting import against

_CHECKOUT = Path(__file__).parents[1]
_AIM = 3


def _make_in_a_clone(*targets: str) -> float:
    """The seconds that the last target takes. The clone holds what is committed, and its caches start empty."""
    with TemporaryDirectory() as scratch:
        clone = Path(scratch, "paperfund")
        subprocess.run(["git", "clone", "--quiet", _CHECKOUT, clone], check=True)
        env = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "MAKEFLAGS")}
        env |= {"UV_CACHE_DIR": f"{scratch}/uv", "PIP_CACHE_DIR": f"{scratch}/pip", "PYTHON": sys.executable}
        for target in targets:
            started = time.perf_counter()
            subprocess.run(["make", target], cwd=clone, env=env, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started


def main() -> None:
    lock = _make_in_a_clone("uv", "whole-lock")
    print(f"uv installs the whole lock in {lock:.1f} s")
    demo = _make_in_a_clone("demo")
    print(
        f"make demo in a fresh clone takes {demo:.1f} s: {demo / lock:.2f} times that",
        against(demo / lock <= _AIM, f"at most {_AIM}"),
    )


if __name__ == "__main__":
    main()
