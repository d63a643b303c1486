"""`drift` shows the stray terms in use. `map` replaces one in every memory, `define` registers one
or adds to it, and `remove` takes out one of your own."""

from __future__ import annotations

import argparse
import shlex
from itertools import groupby

from homelore.cli import options as flags
from homelore.cli.daemon_calls import answer
from homelore.cli.terminal import Terminal, counted
from homelore.cli.views import show_edited, show_more
from homelore.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from homelore.cli.daemon_calls import Reply

_ACTIONS = ("list", "drift", "define", "map", "remove")
_KINDS = ("type", "label", "attribute", "tag")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=_ACTIONS, help=", ".join(_ACTIONS))
    parser.add_argument("kind", nargs="?", choices=_KINDS, help=", ".join(_KINDS))
    parser.add_argument("name", nargs="?", type=flags.name, metavar="TERM", help="the term")
    parser.add_argument(
        "to", nargs="?", type=flags.name, metavar="TO", help="for map, the term to use instead"
    )
    parser.add_argument(
        "--synonym",
        dest="synonyms",
        action="append",
        type=flags.name,
        metavar="WORD",
        help="another word for it; may be repeated",
    )
    parser.add_argument(
        "--inverse", type=flags.name, metavar="LABEL", help="the label, read from the other end"
    )
    parser.add_argument(
        "--values", choices=("one", "many"), help="whether an attribute holds one or many at once"
    )
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    if show := {"list": _show_registry, "drift": _show_drift}.get(options.action):
        if options.name:
            raise UsageError(
                f"`vocabulary {options.action}` takes a kind at most. Leave the term out."
            )
        answer(options, "vocabulary", flags.given(options, "action", "kind"), show)
    elif options.name:
        names = ("action", "kind", "name", "to", "synonyms", "inverse", "values")
        answer(options, "vocabulary_edit", flags.given(options, *names), show_edited)
    else:
        raise UsageError(f"Name a kind and a term: homelore vocabulary {options.action} tag TERM")
    return 0


def _show_registry(out: Terminal, registry: Reply) -> None:
    for kind, terms in groupby(registry["result"], key=lambda term: term["kind"]):
        out.heading(f"{kind.title()}s")
        out.table([(term["name"], _in_words(term)) for term in terms])
    show_more(out, registry)


def _in_words(term: Reply) -> str:
    parts = ["yours"] if term.get("own") else []
    if "uses" in term:
        parts.append(counted(term["uses"], "use"))
    if term.get("many"):
        parts.append("holds many")
    if "inverse" in term:
        parts.append(f"inverse {term['inverse']}")
    if "synonyms" in term:
        parts.append(f"also {', '.join(term['synonyms'])}")
    return " · ".join(parts)


def _show_drift(out: Terminal, report: Reply) -> None:
    if not report["result"]:
        out.line("No term has drifted.")
    for term in report["result"]:
        words = ["define", term["kind"], term["name"]]
        verdict = "is not registered. To keep it:"
        if "suggestion" in term:
            words = ["map", *words[1:], term["suggestion"]]
            verdict = f"may mean {term['suggestion']}. If so:"
        out.line(f"The {term['kind']} {term['name']} ({counted(term['uses'], 'use')}) {verdict}")
        out.command(shlex.join(["homelore", "vocabulary", *words]))
    show_more(out, report)
