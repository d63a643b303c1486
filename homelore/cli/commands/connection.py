"""These are the assistants, machines and browsers that members have signed in to the family
server. One that is removed is refused from its next request."""

from __future__ import annotations

import argparse

from homelore.cli import options as flags
from homelore.cli.actions import add_actions, named_words
from homelore.cli.daemon_calls import answer
from homelore.cli.terminal import GREEN, Terminal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from homelore.cli.daemon_calls import Reply

_ACTIONS = {"list": "", "remove": "ID"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_actions(parser, _ACTIONS)
    parser.add_argument("--user", type=flags.name, metavar="MEMBER", help="only this member's")
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    arguments = named_words(options, _ACTIONS) | flags.given(options, "user")
    if arguments.pop("action") == "list":
        answer(options, "connections", arguments, _show_all)
    else:
        answer(options, "disconnect", arguments, _show_removed)
    return 0


def _show_all(out: Terminal, reply: Reply) -> None:
    out.table([(each["id"], _described(each)) for each in reply["result"]], "")
    if not reply["result"]:
        out.line("Nothing is signed in.")


def _described(connection: Reply) -> str:
    parts = [f"{connection['name']} ({connection['member']}'s {connection['kind']})"]
    if connection["read_only"]:
        parts.append("read-only")
    if "categories" in connection:
        parts.append(f"only {', '.join(connection['categories'])}")
    return "; ".join([*parts, f"last used {connection['last_used'][:10]}"])


def _show_removed(out: Terminal, reply: Reply) -> None:
    out.line(f"Disconnected {reply['disconnected']}.", GREEN)
