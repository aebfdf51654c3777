"""Runs the server until it is told to stop."""

import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from citewell.server.app import build_app
from citewell.server.service import Service


def host(service: Service, listener: socket.socket, announce: Callable[[], None]) -> None:
    with suppress(KeyboardInterrupt):
        _Server(service, announce).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, service: Service, announce: Callable[[], None]) -> None:
        config = uvicorn.Config(
            build_app(service),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        super().__init__(config)
        self._service, self._announce = service, announce

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await self._service.start()
        await super().startup(sockets)
        self._announce()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """The service goes first. That ends its streams, for which uvicorn would wait."""
        await self._service.aclose()
        await super().shutdown(sockets)
