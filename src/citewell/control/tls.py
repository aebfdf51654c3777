"""The certificates that every outgoing connection trusts."""

import ssl
from functools import cache

import httpx2


@cache
def tls_context() -> ssl.SSLContext:
    """One for the process, since reading the certificates takes 50 ms."""
    return httpx2.create_ssl_context()
