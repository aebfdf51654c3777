"""Where the servers listen. Beyond this machine, that takes a token."""

import secrets
import socket

from citewell.errors import InputError

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def listen(host: str, port: int, token: str | None, token_variable: str) -> socket.socket:
    if host not in LOOPBACK and not token:
        raise InputError(f"Others could reach {host}. Set {token_variable} to a long secret first.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    # asyncio does this only for its own sockets. Without it, a reply's body can lag by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def origin(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def bears(authorization: str, token: str) -> bool:
    """Whether this Authorization header holds the token."""
    scheme, _, sent = authorization.partition(" ")
    return scheme.lower() == "bearer" and is_secret(sent, token)


def is_secret(sent: str, secret: str) -> bool:
    """Takes as long for a near miss as for a far one."""
    return secrets.compare_digest(sent.encode(errors="replace"), secret.encode(errors="replace"))
