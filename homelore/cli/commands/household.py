"""Each is a family with a file and members of its own. The first is called main. Other commands
work on another with --household NAME."""

from __future__ import annotations

import argparse

from homelore.cli import options as flags
from homelore.cli.actions import add_actions, named_words
from homelore.cli.daemon_calls import answer
from homelore.cli.terminal import DIM, GREEN, Terminal, counted
from homelore.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from homelore.cli.daemon_calls import Reply

_ACTIONS = {"add": "NAME", "list": "", "remove": "NAME"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_actions(parser, _ACTIONS)
    parser.add_argument("--yes", action="store_true", help="for remove, confirm it")
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    arguments = named_words(options, _ACTIONS)
    action = str(arguments.pop("action"))
    if action == "remove" and not options.yes:
        raise UsageError(
            "This removes the household's members, with their tokens and passwords, and sets its "
            "file aside. Add --yes to go ahead."
        )
    show = {"add": _show_added, "list": _show_all, "remove": _show_removed}[action]
    answer(options, f"household_{action}", arguments, show)
    return 0


def _show_added(out: Terminal, household: Reply) -> None:
    name = household["name"]
    out.line(f"Added the household {name}, in {household['db_path']}", GREEN)
    out.line(f"Give it an owner: homelore user add NAME --role owner --household {name}", DIM)


def _show_all(out: Terminal, households: Reply) -> None:
    rows = [
        (each["name"], f"{counted(each['members'], 'member')}; {each['db_path']}")
        for each in households["result"]
    ]
    out.table(rows, "")


def _show_removed(out: Terminal, reply: Reply) -> None:
    out.line(f"Removed the household {reply['removed']}. To erase it for good, delete:", GREEN)
    out.command(reply["set_aside"])
