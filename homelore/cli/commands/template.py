"""A template lists what you want to know of a type of entity, such as a child or a car. `profile`
then shows what is still blank."""

from __future__ import annotations

import argparse

from homelore.cli import options as flags
from homelore.cli.daemon_calls import answer
from homelore.cli.terminal import DIM, Terminal
from homelore.cli.views import show_edited, show_more
from homelore.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from homelore.cli.daemon_calls import Reply

_ACTIONS = ("list", "get", "create", "update", "delete")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=_ACTIONS, help=", ".join(_ACTIONS))
    parser.add_argument("type", nargs="?", type=flags.name, metavar="TYPE", help="child, car, ...")
    parser.add_argument(
        "properties",
        nargs="*",
        default=[],
        type=flags.name,
        metavar="PROPERTY",
        help="those to add",
    )
    parser.add_argument(
        "--remove",
        action="append",
        type=flags.name,
        metavar="PROPERTY",
        help="for update, one to take out; may be repeated",
    )
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    action = options.action
    if not options.type and action != "list":
        raise UsageError(f"Name the type: homelore template {action} child")
    if (options.properties or options.remove) and action not in ("create", "update"):
        raise UsageError(f"`template {action}` takes no property. Use create or update.")
    if action in ("list", "get"):
        answer(options, "templates", flags.given(options, "type"), _show)
    else:
        arguments = flags.given(options, "action", "type", "properties", "remove")
        answer(options, "template_edit", arguments, show_edited)
    return 0


def _show(out: Terminal, templates: Reply) -> None:
    rows = [
        (one["type"] + (" (starter)" if one.get("starter") else ""), ", ".join(one["properties"]))
        for one in templates["result"]
    ]
    out.table(rows, "")
    if starters := [one["type"] for one in templates["result"] if one.get("starter")]:
        out.line(f"To put a starter to use: homelore template create {starters[0]}", DIM)
    show_more(out, templates)
