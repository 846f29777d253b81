"""Imports the provider libraries on first need: each takes seconds, and most commands need neither."""

import logging
import os
import threading
import warnings
from typing import Any

# Both libraries have lazy, circular imports, which two threads cannot run at once.
_IMPORTING = threading.Lock()


def load_anthropic() -> None:
    with _IMPORTING:
        import anthropic.resources.messages  # noqa: F401


def load_litellm() -> Any:
    with _IMPORTING:
        # Otherwise litellm fetches files from GitHub, and loads whichever .env it finds.
        os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_OFFLINE_MODE="true", LITELLM_MODE="PRODUCTION")
        # Its logs and warnings quote requests and errors, which the gateway reports itself, without keys.
        warnings.filterwarnings("ignore", "Pydantic serializer warnings")
        logging.getLogger("LiteLLM").disabled = True
        import litellm
        import openai.resources.chat  # noqa: F401

        litellm.suppress_debug_info = True  # It prints advice to standard output on every error.
        return litellm
