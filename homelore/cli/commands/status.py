"""It never starts a daemon, and changes no file. With none running it counts from the file."""

from __future__ import annotations

import argparse
import sys

from homelore import __version__
from homelore.cli import options as flags
from homelore.cli.daemon_calls import Calls, settings_for
from homelore.cli.terminal import Terminal, counted
from homelore.client import is_running, socket_path
from homelore.client.places import household_path
from homelore.errors import UnavailableError
from homelore.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from homelore.cli.daemon_calls import Reply

_PLACES = {"db_path": "Database", "socket": "Socket", "listening_error": "HTTP"}


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    settings = settings_for(options)
    try:
        with Calls(settings, options.member, start=False) as daemon:
            status = daemon.call("status", {})
    except UnavailableError:
        if is_running(settings):
            raise
        status = _status_at_rest(settings, options.member)
    (Terminal.json if options.json else show_status)(Terminal(sys.stdout), status)
    return 0


def _status_at_rest(settings: Settings, member: str | None) -> Reply:
    from homelore.cli.resting import count_at_rest

    for warning in settings.warnings:
        Terminal(sys.stderr).warning(warning)
    return {
        "running": False,
        "version": __version__,
        "pid": None,
        "db_path": str(household_path(settings)),
        "socket": str(socket_path(settings)),
        **count_at_rest(settings, member)._asdict(),
        "settings": settings.of_daemon(),
    }


def show_status(out: Terminal, status: Reply) -> None:
    running = status["running"]
    daemon = "not running; it starts when it is needed"
    if running:
        process = f", process {status['pid']}" if "pid" in status else ", on the family server"
        daemon = f"running (version {status['version']}{process})"
    rows = [
        ("Daemon", daemon),
        *((label, status[key]) for key, label in _PLACES.items() if key in status),
        *(("Listening", address) for address in status.get("listening", ())),
        ("Memories", f"{status['memories']:,}"),
        ("Waiting", _backlog(status["pending"], running)),
    ]
    if "damage" in status:
        rows[-2:] = [("Repair", status["damage"])]
    elif running:
        rows += [
            ("Embedding model", _model(status["embedder"], "search goes by words alone")),
            ("Language model", _model(status["extractor"], "notes are read without one")),
        ]
    if "snapshot_error" in status:
        rows.append(("Snapshots", status["snapshot_error"]))
    out.table(rows, indent="")


def _backlog(pending: int, running: bool) -> str:
    if not pending:
        return "nothing"
    work = f"{counted(pending, 'memory', 'memories')} to index or read"
    if running:
        return f"{work}. All are saved."
    return f"{work}. All are saved, and work goes on when the daemon starts."


def _model(progress: Reply, without_it: str) -> str:
    state = progress["state"]
    if state == "off":
        return f"off: {without_it}"
    if state == "downloading" and (total := progress.get("total_bytes")):
        state += f", {progress.get('downloaded_bytes', 0) / 1e6:.0f} of {total / 1e6:.0f} MB"
    lines = [f"{state} ({progress['model']})" if "model" in progress else state]
    if "error" in progress:
        lines.append(progress["error"])
    if state == "failing":
        lines.append(f"Until it works again, {without_it}. It is retried by itself.")
    if pending := progress.get("pending"):
        lines.append(f"{pending:,} waiting for it.")
    if given_up := progress.get("given_up"):
        lines.append(f"{given_up:,} set aside. Try them again with: homelore reindex")
    return "\n".join(lines)
