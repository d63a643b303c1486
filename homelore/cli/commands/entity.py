"""Wherever a name is taken, an id works too. Every edit can be taken back with `undo`."""

from __future__ import annotations

import argparse

from homelore.cli import options as flags
from homelore.cli.actions import add_actions, named_words
from homelore.cli.commands.profile import show_profile
from homelore.cli.daemon_calls import answer
from homelore.cli.terminal import BOLD, DIM, Terminal, counted
from homelore.cli.views import relation_in_words, show_edited, show_history, show_more

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from homelore.cli.daemon_calls import Reply

_READING = {
    "list": "[NAME]",
    "get": "NAME",
    "history": "NAME",
    "similar": "NAME",
    "path": "NAME [OTHER]",
    "communities": "",
    "stats": "",
}
_EDITING = {
    "rename": "NAME TO",
    "retype": "NAME TO",
    "alias": "NAME TO",
    "merge": "NAME TO",
    "split": "NAME TO",
    "apart": "NAME TO",
    "move": "[NAME] TO",
    "forget": "NAME",
    "summarise": "NAME SUMMARY",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_actions(parser, _READING | _EDITING)
    parser.add_argument(
        "--memory",
        dest="memories",
        action="append",
        type=flags.name,
        metavar="ID",
        help="a memory to move or split off; may be repeated",
    )
    parser.add_argument("--type", type=flags.name, help="list only this type, such as person")
    flags.add_limit(parser, 20)
    flags.add_cursor(parser)
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    arguments = named_words(options, _READING | _EDITING)
    if options.action in _EDITING:
        answer(options, "entity_edit", arguments | flags.given(options, "memories"), show_edited)
    else:
        arguments |= flags.given(options, "type", "limit", "cursor")
        answer(options, "entities", arguments, _show)
    return 0


def _show(out: Terminal, reply: Reply) -> None:
    for part, show in _PARTS.items():
        if part in reply:
            show(out, reply[part])
    show_more(out, reply)


def _show_entities(out: Terminal, entities: list[Reply]) -> None:
    if not entities:
        out.line("None found. People, pets and things appear here once a memory names them.")
    for one in entities:
        notes = counted(one["memories"], "memory", "memories")
        details = filter(None, [one.get("type"), notes, one.get("why") or one.get("about")])
        out.line(f"{one['name']} ({', '.join(details)})", lead=f"{one['id']:13}  ")


def _show_entity(out: Terminal, profile: Reply) -> None:
    show_profile(out, profile)
    if stated := [relation for relation in profile.get("relations", ()) if "id" in relation]:
        out.heading("Relations that can be edited")
        for relation in stated:
            out.line(_with_details(relation), lead="  ")
            out.line(f"id {relation['id']}", DIM, "    ")


def _with_details(relation: Reply) -> str:
    details = ({"since": relation["since"]} if "since" in relation else {}) | relation.get(
        "properties", {}
    )
    return ", ".join([relation_in_words(relation), *(f"{k} {v}" for k, v in details.items())])


def _show_path(out: Terminal, path: list[Reply]) -> None:
    for step in map(relation_in_words, path) if path else ["They are the same."]:
        out.line(step)


def _show_communities(out: Terminal, communities: list[Reply]) -> None:
    if not communities:
        out.line("None yet.")
    for one in communities:
        out.line(f"{one['about']} ({counted(one['memories'], 'memory', 'memories')})", BOLD)
        out.line(", ".join(one["members"]), DIM, "  ")
        if "summary" in one:
            out.line(one["summary"], lead="  ")


def _show_stats(out: Terminal, stats: Reply) -> None:
    def told(counts: int | dict[str, int]) -> str:
        if isinstance(counts, int):
            return f"{counts:,}"
        return ", ".join(f"{count:,} {kind}" for kind, count in counts.items()) or "0"

    out.table([(key.replace("_", " "), told(counts)) for key, counts in stats.items()], indent="")


_PARTS: dict[str, Callable[[Terminal, Any], None]] = {
    "entities": _show_entities,
    "entity": _show_entity,
    "history": lambda out, entries: show_history(out, {"result": entries}),
    "path": _show_path,
    "communities": _show_communities,
    "stats": _show_stats,
}
