"""Save it where your shell looks for completions, such as
~/.local/share/bash-completion/completions/homelore."""

import argparse
import sys

import shtab

from homelore.cli import options as flags
from homelore.cli.parser import COMMANDS, command_parser, main_parser
from homelore.integrations.clients import known_clients

_PATHS = {"FILE": shtab.FILE, "PATH": shtab.FILE, "DIR": shtab.DIRECTORY}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "shell", choices=("bash", "zsh", "fish"), metavar="SHELL", help="bash, zsh or fish"
    )
    flags.add_database(parser, "has no effect here")


def run(options: argparse.Namespace) -> int:
    sys.stdout.write(shtab.complete(_whole_parser(), options.shell))
    return 0


def _whole_parser() -> argparse.ArgumentParser:
    """All commands in one parser. A real run builds only the one that was named."""
    whole = main_parser()
    commands = whole.add_subparsers(dest="command", prog=whole.prog)
    for name, (_, summary) in COMMANDS.items():
        parser = commands.add_parser(
            name, help=summary, description=summary, parents=[command_parser(name)], add_help=False
        )
        for action in parser._actions:
            if action.metavar == "CLIENT":
                action.choices = list(known_clients())
                action.help = "assistant"  # Fish shows this beside every choice.
            elif action.metavar in _PATHS:
                vars(action)["complete"] = _PATHS[action.metavar]
    return whole
