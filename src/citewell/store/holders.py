"""Whether the process that holds a run is still at work."""

import os
import socket
import time

import psutil

HEARTBEAT_SECONDS = 5.0
_SILENCE_SECONDS = 6 * HEARTBEAT_SECONDS


def this_process() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def is_alive(holder: str, heartbeat: float) -> bool:
    """A death on this machine shows at once; elsewhere, when the heartbeat has gone silent."""
    if time.time() - heartbeat > _SILENCE_SECONDS:
        return False
    host, _, pid = holder.rpartition(":")
    if host != socket.gethostname():
        return True
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return psutil.pid_exists(int(pid))
