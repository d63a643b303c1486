"""Finding, waiting for and stopping the daemons that tests start."""

import fcntl
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

PATIENCE_SECONDS = 60


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def has_exited(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def stop_daemons_under(folder: Path) -> None:
    """Stop the daemon of every database in this folder: its lock holds its process id."""
    for lock in folder.rglob("*.lock"):
        if lock.with_suffix(".launcher").exists() and (pid := _holder(lock)):
            _stop(pid)


def _holder(lock: Path) -> int | None:
    with suppress(OSError), lock.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return int(file.read())
    return None


def _stop(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        daemon = psutil.Process(pid)
        daemon.terminate()
        try:
            wait_until(lambda: has_exited(pid))
        except AssertionError:
            daemon.kill()
            raise
