"""Links that were found, rather than typed, may reach only public addresses."""

import asyncio
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from citewell.errors import UnreadableError

_CARRY_IPV4 = [ip_network(net) for net in ("::/96", "::ffff:0:0/96", "64:ff9b::/96")]
_REFUSAL = "it leads to a private address (CITEWELL_ALLOW_PRIVATE=1 allows that)"


class PrivateAddressError(UnreadableError):
    """Never cached, since a name resolves otherwise on another network."""


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if any(ip in network for network in _CARRY_IPV4):
            ip = IPv4Address(int(ip) & 0xFFFFFFFF)
        elif ip.is_site_local:
            return False
        else:
            ip = ip.sixtofour or ip
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


async def check_name(host: str) -> None:
    """Refuses a private host before any connection is made."""
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    if not all(is_public(str(entry[4][0])) for entry in found):
        raise PrivateAddressError(_REFUSAL)


async def check_connection(event: str, info: dict[str, Any]) -> None:
    """An httpx trace hook. A name may resolve anew, so the peer is checked before a byte goes."""
    if event == "connection.connect_tcp.complete":
        stream = info["return_value"]
        if not is_public(stream.get_extra_info("server_addr")[0]):
            await stream.aclose()
            raise PrivateAddressError(_REFUSAL)
