"""Tells the local network, by zeroconf over IPv4, where OSC and OSCQuery are."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from ipaddress import ip_address

import ifaddr
from zeroconf import Error, ServiceInfo
from zeroconf.asyncio import AsyncZeroconf

from beatwell.server.web.origins import announced_host, machine_label

SERVICE_TYPES = ("_oscjson._tcp.local.", "_osc._udp.local.")

log = logging.getLogger(__name__)


@asynccontextmanager
async def announcing(sockets: Sequence[socket.socket]) -> AsyncIterator[None]:
    """In the background, since claiming a name takes a second or two. A failure is only a warning."""
    task = asyncio.create_task(_announce(_addresses(sockets), sockets[0].getsockname()[1]))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


def _addresses(sockets: Sequence[socket.socket]) -> list[str]:
    """Those at which other machines can reach the sockets."""
    bound = {each.getsockname()[0] for each in sockets}
    own = [
        entry.ip for adapter in ifaddr.get_adapters() for entry in adapter.ips if isinstance(entry.ip, str)
    ]
    return [ip for ip in own if bound & {ip, "0.0.0.0"} and not ip_address(ip).is_loopback]


async def _announce(addresses: list[str], port: int) -> None:
    if not addresses:
        return
    services = [
        ServiceInfo(
            kind,
            f"Beatwell {machine_label()} {port}.{kind}",
            port,
            server=f"{announced_host()}.",
            parsed_addresses=addresses,
        )
        for kind in SERVICE_TYPES
    ]
    try:
        async with AsyncZeroconf(interfaces=addresses) as zeroconf:  # says goodbye as it closes
            await asyncio.gather(
                *(zeroconf.async_register_service(each, allow_name_change=True) for each in services)
            )
            await asyncio.Event().wait()
    except (OSError, Error) as error:
        log.warning("Cannot announce the server with zeroconf (%s). Give clients its address by hand.", error)
