"""Who may reach the server: by which names, from which pages, and with which token."""

import re
from dataclasses import dataclass, field
from hmac import compare_digest
from ipaddress import IPv4Address, IPv6Address, ip_address

from paperfund.fund.errors import BadInput

TOKEN_VARIABLE = "PAPERFUND_TOKEN"

_TOKEN = re.compile(r"[!-~]{16,}")
_HOST_HEADER = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+))(?::\d{1,5})?")
_MAKE_ONE = "python3 -c 'import secrets; print(secrets.token_urlsafe())'"


@dataclass(frozen=True)
class Access:
    """There is none that is open beyond this machine and has no token."""

    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)
    other_names: tuple[str, ...] = ()  # such as a proxy's

    def __post_init__(self) -> None:
        for name in self.other_names:
            if not re.fullmatch(r"[A-Za-z0-9._-]+", name):
                raise BadInput(f"--allow-host takes a bare name, such as fund.example.com, and {name!r} is not one.")
        outside = [name for name in (self.host, *self.other_names) if not _is_loopback(name)]
        if outside and not self.token:
            raise BadInput(
                f"Serving as {outside[0]!r} lets other machines ask, so it needs a token. "
                f"Set {TOKEN_VARIABLE} to what this prints: {_MAKE_ONE}"
            )
        if self.token and not _TOKEN.fullmatch(self.token):
            raise BadInput(
                f"{TOKEN_VARIABLE} needs 16 or more ASCII characters and no spaces. Make one with: {_MAKE_ONE}"
            )

    def knows_host(self, header: str) -> bool:
        """A stranger's page can point its own name at this machine, but cannot pose as a numeric address."""
        if not (parts := _HOST_HEADER.fullmatch(header.lower())):
            return False
        name = parts["address"] or parts["name"]
        is_named = name in (known.lower() for known in (self.host, *self.other_names))
        return is_named or _is_loopback(name) or (_address(name) is not None and not _is_loopback(self.host))

    def admits(self, authorization: str) -> bool:
        if not self.token:
            return True
        scheme, _, offered = authorization.partition(" ")
        return compare_digest(offered.strip().encode(), self.token.encode()) and scheme.lower() == "bearer"


def is_own_origin(origin: str, host: str) -> bool:
    """Either scheme, since a proxy may have taken off the TLS."""
    return origin.lower() in (f"http://{host.lower()}", f"https://{host.lower()}")


def _is_loopback(name: str) -> bool:
    return address.is_loopback if (address := _address(name)) else name.lower() == "localhost"


def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None
