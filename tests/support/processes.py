"""The processes that a test's own children started."""

import time

import psutil

from support.servers import PATIENCE_SECONDS


def servers_of(pid):
    return [child for child in psutil.Process(pid).children() if _is_alive(child)]


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def assert_all_end(processes):
    """Any that is left is ended, so that a failure leaves nothing playing."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (left := list(filter(_is_alive, processes))) and time.monotonic() < deadline:
        psutil.wait_procs(left, timeout=0.05)
    for process in left:
        process.kill()
    assert left == []
