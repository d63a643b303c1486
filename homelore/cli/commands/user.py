"""A member can be given a token, or sign in to the family server. What they save there is theirs,
and "my wife" is theirs too. Removing one ends all their tokens and sign-ins, and keeps their
memories."""

from __future__ import annotations

import argparse
import shlex
from functools import partial

from homelore.cli import options as flags
from homelore.cli.actions import add_actions, named_words
from homelore.cli.daemon_calls import answer
from homelore.cli.terminal import DIM, GREEN, Terminal
from homelore.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from homelore.cli.daemon_calls import Reply

_ACTIONS = {"add": "NAME", "invite": "NAME", "edit": "NAME", "list": "", "remove": "NAME"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_actions(parser, _ACTIONS)
    parser.add_argument(
        "--role",
        choices=("owner", "member", "read-only"),
        help="an owner also manages members (default: member)",
    )
    confinement = parser.add_mutually_exclusive_group()
    flags.add_categories(confinement, "let them see and save only in these")
    confinement.add_argument(
        "--all-categories", action="store_true", default=None, help="for edit, lift that limit"
    )
    parser.add_argument(
        "--person", type=flags.name, metavar="NAME", help="their name in the notes, if another"
    )
    parser.add_argument(
        "--timezone", type=flags.name, metavar="ZONE", help="theirs, if it is not the server's"
    )
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    arguments = named_words(options, _ACTIONS)
    action = str(arguments.pop("action"))
    details = flags.given(options, "role", "categories", "all_categories", "person", "timezone")
    if details and action not in ("add", "edit"):
        raise UsageError(f"`user {action}` changes no details. Use `homelore user edit`.")
    if action == "invite":
        answer(options, "invite", arguments, _show_invitation)
        return 0
    if action == "add":
        details.pop("all_categories", None)
    added = partial(_show_added, options.household)
    shows: dict[str, Callable[[Terminal, Reply], None]] = {
        "add": added,
        "edit": _show_edited,
        "list": _show_all,
        "remove": _show_removed,
    }
    answer(options, f"user_{action}", arguments | details, shows[action])
    return 0


def _described(member: Reply) -> str:
    parts = [member["role"]]
    if member["person"] != member["name"]:
        parts.append(f"{member['person']} in the notes")
    if "categories" in member:
        parts.append(f"only {', '.join(member['categories'])}")
    if "timezone" in member:
        parts.append(member["timezone"])
    return "; ".join(parts)


def _show_added(household: str | None, out: Terminal, member: Reply) -> None:
    out.line(f"Added {member['name']} ({_described(member)}).", GREEN)
    name = shlex.join([member["name"], *(("--household", household) if household else ())])
    out.line(f"To let them sign in: homelore user invite {name}", DIM)
    out.line(f"For a token: homelore token create NAME --user {name}", DIM)


def _show_invitation(out: Terminal, link: Reply) -> None:
    out.line(f"Send this to {link['user']} alone. It works once, until {link['expires'][:10]}:")
    out.command(link.get("url") or link["path"])
    if "url" not in link:
        out.line("Put the server's address before it. It has none yet: set http.listen.", DIM)


def _show_edited(out: Terminal, member: Reply) -> None:
    out.line(f"{member['name']} is now: {_described(member)}.", GREEN)


def _show_all(out: Terminal, members: Reply) -> None:
    out.table([(member["name"], _described(member)) for member in members["result"]], "")
    if not members["result"]:
        out.line("There are no members yet. Add one with: homelore user add NAME")


def _show_removed(out: Terminal, reply: Reply) -> None:
    out.line(f"Removed {reply['removed']}, with every token and sign-in. Their notes stay.", GREEN)
