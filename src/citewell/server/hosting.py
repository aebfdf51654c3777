"""Runs the server until it is told to stop."""

import logging
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from citewell.errors import describe_failure
from citewell.server.app import build_app
from citewell.server.service import Service


def run_server(
    service: Service, listener: socket.socket, announce: Callable[[], None], debug: bool
) -> None:
    if not debug:
        logging.getLogger("uvicorn.error").addFilter(_without_traceback)
    with suppress(KeyboardInterrupt):
        _Server(service, announce).run([listener])


def _without_traceback(record: logging.LogRecord) -> bool:
    """The message of an unforeseen error could hold a key."""
    if record.exc_info and isinstance(error := record.exc_info[1], Exception):
        record.msg, record.args = f"{describe_failure(error)} Add --debug for details.", ()
    record.exc_info = None
    return True


class _Server(uvicorn.Server):
    def __init__(self, service: Service, announce: Callable[[], None]) -> None:
        config = uvicorn.Config(
            build_app(service),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            server_header=False,
            # Longer than clients and proxies keep a connection, so none is closed as it is reused.
            timeout_keep_alive=130,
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
