"""Real market data that may not be shipped, and so lives beside the checkout."""

import os
import tarfile
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data"


def shared_data(relative: str, folder: Path = FOLDER) -> Path:
    """The path of a file or folder there. Skips the test without it, unless CI should have had it."""
    if not FOLDER.is_dir():
        pytest.skip("needs real market data in ../shared/data, which is not part of the repository")
    path = folder / relative
    if not path.exists():
        reason = f"../shared/{folder.name} has no {relative}"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return path


def unpack_release(commit: str, into: Path, model_url: str) -> Path:
    """What a user of that release has stored: `fund`, `backup`, `home`, and in `said` what the release printed."""
    with tarfile.open(shared_data(f"{commit}.tar.gz", FOLDER.with_name("releases"))) as archive:
        archive.extractall(into, filter="data")
    settings = into / "fund/fund.toml"
    settings.write_text(
        settings.read_text().replace("MARKET", str(shared_data("market"))).replace("MODEL_URL", model_url)
    )
    return into
