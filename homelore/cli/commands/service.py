"""With it the daemon starts at login and stays, so no first answer waits for a model to load. It
uses systemd or launchd. Without it, the daemon starts when it is needed."""

import argparse
import sys

from homelore.cli import options as flags
from homelore.cli.daemon_calls import settings_for
from homelore.cli.terminal import DIM, Terminal
from homelore.integrations import service
from homelore.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("install", "uninstall", "status"), help="what to do")
    parser.add_argument(
        "--dry-run", action="store_true", help="say what would change, and change nothing"
    )
    flags.add_database(parser)
    flags.add_json(parser)


def run(options: argparse.Namespace) -> int:
    settings, out = settings_for(options), Terminal(sys.stdout)
    if options.action == "status":
        return _show_state(out, settings, as_json=options.json)
    act = service.install if options.action == "install" else service.uninstall
    changes = act(settings, dry_run=options.dry_run)
    if options.json:
        out.json({"changes": changes, "dry_run": options.dry_run})
        return 0
    if changes and options.dry_run:
        out.line("Nothing was changed. A real run would report:", DIM)
    for change in changes or [f"Nothing to change. {service.state(settings).summary}"]:
        out.line(change)
    return 0


def _show_state(out: Terminal, settings: Settings, *, as_json: bool) -> int:
    state = service.state(settings)
    if as_json:
        out.json(state._asdict())
    else:
        out.line(f"{state.summary} {state.cure or ''}".strip())
    return 1 if state.cure else 0
