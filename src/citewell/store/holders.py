"""Whether the process that holds a run is still at work."""

import os
import socket
from functools import cache
from pathlib import Path

import psutil

HEARTBEAT_SECONDS = 5.0
SILENCE_SECONDS = 6 * HEARTBEAT_SECONDS


def this_process() -> str:
    return f"{this_machine()}:{os.getpid()}"


@cache
def this_machine() -> str:
    """Where process ids mean the same. Containers and cloned machines can share a host name."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{socket.gethostname()}/{boot}/{Path('/proc/self/ns/pid').stat().st_ino}"
    except OSError:
        return socket.gethostname()


def has_died(holder: str) -> bool:
    """A death on this machine shows at once. Elsewhere, only a silent heartbeat tells."""
    machine, _, pid = holder.rpartition(":")
    if machine != this_machine():
        return False
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.Error:
        return not psutil.pid_exists(int(pid))
