"""`::` makes a hierarchy, as in home::car. Descendants and memories follow a rename or a move.
`delete` archives the whole branch, and `restore` brings it back."""

from __future__ import annotations

import argparse

from homelore.cli import options as flags
from homelore.cli.daemon_calls import answer
from homelore.cli.terminal import DIM, GREEN, Terminal, counted
from homelore.cli.views import show_edited, show_memories, show_more
from homelore.errors import UsageError
from homelore.schema.categories import SEPARATOR

TYPE_CHECKING = False
if TYPE_CHECKING:
    from homelore.cli.daemon_calls import Reply

_ACTIONS = ("list", "show", "create", "describe", "rename", "move", "delete", "restore")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=_ACTIONS, help=", ".join(_ACTIONS))
    parser.add_argument("name", nargs="?", type=flags.name, metavar="NAME", help="the category")
    parser.add_argument(
        "to",
        nargs="?",
        type=flags.name,
        metavar="TO",
        help="for rename, the whole new name; for move, the new parent, or none for the top",
    )
    parser.add_argument(
        "--description", type=flags.text, metavar="TEXT", help="what it is for; empty clears it"
    )
    parser.add_argument(
        "--force",
        action="store_true",
        help="delete one that holds memories, or merge into one that exists",
    )
    parser.add_argument(
        "--descendants", action="store_true", help="show its subcategories' memories too"
    )
    flags.add_limit(parser, 20)
    flags.add_cursor(parser)
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    action = options.action
    if options.to and action not in ("rename", "move"):
        raise UsageError(f"`category {action}` takes one name. Quote a name that has spaces.")
    if action == "list":
        answer(options, "categories", flags.given(options, "name"), _show_tree)
    elif not options.name:
        raise UsageError(f"Name the category to {action}. `homelore category list` shows them.")
    elif action == "describe" and options.description is None:
        raise UsageError("Say what it is for, with --description.")
    elif action == "show":
        layout = flags.given(options, "descendants", "limit", "cursor")
        answer(options, "list", {"category": options.name, **layout}, _show_contents)
    else:
        arguments = flags.given(options, "action", "name", "to", "description", "force")
        answer(
            options,
            "category_edit",
            arguments,
            _show_restored if action == "restore" else show_edited,
        )
    return 0


def _show_tree(out: Terminal, tree: Reply) -> None:
    if not tree["result"]:
        out.line("No categories yet. Make one with: homelore category create home::car")
    for position, category in enumerate(tree["result"]):
        name, own, total = category["name"], category["memories"], category["total"]
        held = counted(own, "memory", "memories") + (f", {total:,} in all" if total > own else "")
        about = f": {category['description']}" if "description" in category else ""
        label = name.rpartition(SEPARATOR)[2] if position else name
        out.line(f"{label} ({held}){about}", lead="  " * name.count(SEPARATOR))
    if "deleted" in tree:
        out.line(f"Deleted, and can be restored: {', '.join(tree['deleted'])}", DIM)
    show_more(out, tree)


def _show_restored(out: Terminal, restored: Reply) -> None:
    out.line(f"Done: {restored['done']}", GREEN)  # It is an undo, which can't be undone.


def _show_contents(out: Terminal, listed: Reply) -> None:
    if not listed["result"]:
        out.line("No memory has that category. --descendants looks in its subcategories too.")
        out.line("To see which there are: homelore category list", DIM)
    show_memories(out, listed["result"])
    show_more(out, listed)
