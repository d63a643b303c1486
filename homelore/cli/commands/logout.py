"""This machine goes back to its local database. What was saved on the server stays there."""

from __future__ import annotations

import argparse
import sys

from homelore.cli import options as flags
from homelore.cli.daemon_calls import settings_for
from homelore.cli.terminal import Terminal
from homelore.client.places import is_logged_in, login_path
from homelore.errors import HomeloreError
from homelore.remote import grants
from homelore.remote.login import read_login


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_database(parser, "the database that was given to `login`")
    flags.add_json(parser)


def run(options: argparse.Namespace) -> int:
    settings = settings_for(options)
    was_logged_in = is_logged_in(settings)
    try:
        if login := read_login(settings):
            grants.give_back(login)
    except HomeloreError:
        Terminal(sys.stderr).warning(
            "The server could not be told. To end the sign-in there too, disconnect this "
            "machine in its settings."
        )
    login_path(settings).unlink(missing_ok=True)
    out = Terminal(sys.stdout)
    if options.json:
        out.json({"logged_out": was_logged_in})
    elif was_logged_in:
        out.line("Logged out. This machine uses its local database again.")
    else:
        out.line("This machine was not logged in.")
    return 0
