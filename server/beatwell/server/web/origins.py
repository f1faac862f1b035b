"""Keeps other web sites out. A browser lets any page open a WebSocket to localhost, and a site can
point its own name at 127.0.0.1, so both the Origin and the Host of a request are checked."""

import socket
from ipaddress import ip_address
from urllib.parse import quote

from yarl import URL

from beatwell.server.osc.access import Access

Origin = tuple[str, str, int | None]
"""Scheme, host and port."""

_LOCALHOST = ("127.0.0.1", "::1")
"""They count as that name."""


def machine_label() -> str:
    """This machine's name with no domain, short enough to be part of another."""
    return socket.gethostname().lower().partition(".")[0][:40]


def announced_host() -> str:
    """Not the machine's own .local name, which its system may be defending."""
    return f"beatwell-{machine_label()}.local"


def parse_origin(text: str) -> Origin | None:
    """Also reads what people paste: a whole address, capitals, a default port, or no scheme."""
    try:
        url = URL(text if "://" in text else f"http://{text}")
        host = (url.raw_host or "").lower()
        return (url.scheme, "localhost" if host in _LOCALHOST else host, url.port) if host else None
    except ValueError:
        return None


class OriginRules:
    def __init__(self, access: Access) -> None:
        self._is_open = access.is_open
        self._origins = {origin for text in access.origins if (origin := parse_origin(text))}
        self._names = {"localhost", *(host for _, host, _ in self._origins)}
        if access.host:
            self._names.add(access.host.lower())
        if access.is_open:
            self._names |= {socket.gethostname().lower(), f"{machine_label()}.local", announced_host()}

    def refusal(self, host: str, origin: str | None) -> str | None:
        """Why a request with these headers is turned away, or None. Only browsers send an Origin."""
        here = parse_origin(host)
        if here is None or not self._is_ours(here[1]):
            return (
                f"{host[:100]!r} is not a name of this server. Use localhost or its IP address, "
                "or give the address that you use with --allow-origin."
            )
        if origin is None:
            return None
        page = parse_origin(origin)
        if origin == "null" or page is None:
            return (
                "A page with no origin (a local file or a sandboxed frame) may not use this server. "
                "Serve the page over HTTP, and give its address with --allow-origin."
            )
        if page == here or page in self._origins:
            return None
        return (
            "A page from another origin may not use this server. "
            f"If the page is yours, start the server with --allow-origin {quote(origin[:100], safe=':/[]')}"
        )

    def _is_ours(self, host: str) -> bool:
        try:
            # Only a name can be pointed at us by a stranger. An open server may have any address,
            # since a container or a router can forward to it.
            return ip_address(host).is_loopback or self._is_open
        except ValueError:
            return host.removesuffix(".") in self._names
