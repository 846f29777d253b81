"""The git address and commit from which a workflow installs paperfund."""

from paperfund.fund.errors import BadInput
from paperfund.settings.release import Pin, parse_pin, this_pin


def find_pin(given: str | None) -> Pin:
    """`given` is URL or URL@COMMIT. What it leaves out comes from this installation."""
    installed = this_pin()
    if given is None:
        return installed
    pin = parse_pin(given)
    if not pin.address:
        raise BadInput(
            "--from-git must be an address that GitHub can fetch, which a folder on this machine is not. "
            "Write it as https://HOST/OWNER/paperfund.git@COMMIT."
        )
    if not (commit := pin.commit or installed.commit):
        raise BadInput(f"This paperfund does not know its own commit. Name one: --from-git {pin.address}@COMMIT.")
    return Pin(pin.address, commit)
