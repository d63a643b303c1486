"""It stops the daemon if one runs, and starts one with the settings as they are now. A family
server needs this after a change, since no call over HTTP can start it."""

import argparse
import sys

from homelore.cli import options as flags
from homelore.cli.daemon_calls import Calls, settings_for
from homelore.cli.terminal import Terminal
from homelore.client import stop_daemon
from homelore.errors import UnavailableError


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_database(parser)
    flags.add_json(parser)


def run(options: argparse.Namespace) -> int:
    settings = settings_for(options)
    settings.stays_local = True
    stop_daemon(settings)
    with Calls(settings) as daemon:
        status = daemon.call("status", {})
    out = Terminal(sys.stdout)
    if options.json:
        out.json(status)
    else:
        out.line("Started the daemon.")
        for address in status.get("listening", ()):
            out.line(f"It listens at {address}")
    if "listening_error" in status:
        raise UnavailableError(status["listening_error"])
    return 0
