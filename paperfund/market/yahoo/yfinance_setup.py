"""yfinance, set up for unattended use."""

import atexit
import logging
import shutil
import tempfile
import warnings
from functools import cache
from typing import Any


@cache
def load_yfinance() -> Any:
    """Imports and configures yfinance once, since its settings are process-wide."""
    import yfinance  # takes a second, which funds that read files should not wait for

    # By default an unknown ticker and a failed request both look like a day without trading.
    yfinance.config.debug.hide_exceptions = False
    # Its log messages contain URLs and the session token.
    logging.getLogger("yfinance").disabled = True
    warnings.filterwarnings("ignore", module="yfinance")
    # Its default cache is shared by all of a user's programs, which can lock or damage it, and may be read-only.
    folder = tempfile.mkdtemp(prefix="paperfund-yahoo-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    yfinance.set_tz_cache_location(folder)
    return yfinance
