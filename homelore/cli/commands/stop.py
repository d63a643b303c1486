"""Calls under way finish first, and it returns once the daemon has exited. An assistant that is
still open starts another when it next needs one."""

import argparse
import sys

from homelore.cli import options as flags
from homelore.cli.daemon_calls import settings_for
from homelore.cli.terminal import Terminal
from homelore.client import stop_daemon


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_database(parser)
    flags.add_json(parser)


def run(options: argparse.Namespace) -> int:
    settings = settings_for(options)
    stopped = stop_daemon(settings)
    out = Terminal(sys.stdout)
    if options.json:
        out.json({"stopped": stopped})
    else:
        out.line("Stopped the daemon." if stopped else "No daemon was running.")
        if stopped and settings.http_listen and not options.db_path:
            out.line("The family server is down until you run: homelore restart")
    return 0
