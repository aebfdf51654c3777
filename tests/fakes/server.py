"""Serves an ASGI app over real HTTP on a loopback port."""

import asyncio
import socket
import threading
from concurrent.futures import Future
from contextlib import contextmanager

import uvicorn


class _Server(uvicorn.Server):
    """Stops at once, so that each test can have its own and no late request of another's."""

    def __init__(self, app):
        # An idle connection stays open, or it could be closed just as a client reuses it.
        options = {"log_config": None, "lifespan": "off", "timeout_keep_alive": 3600}
        super().__init__(uvicorn.Config(app, ws="none", **options))
        self.ready, self.stopped = threading.Event(), Future()

    async def main_loop(self):
        self.ready.set()
        await asyncio.wrap_future(self.stopped)

    async def shutdown(self, sockets=None):
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.transport.abort()


@contextmanager
def serve(app, host="127.0.0.1"):
    """Yields the server's base address."""
    with socket.create_server((host, 0)) as listener:
        server = _Server(app)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            assert server.ready.wait(60), "The server did not start."
            yield f"http://{host}:{listener.getsockname()[1]}"
        finally:
            server.stopped.set_result(None)
            thread.join(5)


@contextmanager
def closed_port():
    """Yields an address that refuses connections. The port is held, so no server can take it."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}"
