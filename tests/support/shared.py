"""Real market data that may not be shipped, and so lives beside the checkout."""

import os
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data"


def shared_data(relative: str) -> Path:
    """The path of a file or folder there. Skips the test without it, unless CI should have had it."""
    if not FOLDER.is_dir():
        pytest.skip("needs real market data in ../shared/data, which is not part of the repository")
    path = FOLDER / relative
    if not path.exists():
        reason = f"../shared/data has no {relative}"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return path
