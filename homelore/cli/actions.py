"""Commands of the form `homelore entity ACTION WORD…`, where the words fill named arguments."""

from __future__ import annotations

import argparse

from homelore.cli import options as flags
from homelore.errors import UsageError

Actions = dict[str, str]  # From an action to its words, such as "NAME [OTHER]".


def add_actions(parser: argparse.ArgumentParser, actions: Actions) -> None:
    forms = "; ".join(f"{action} {words}".strip() for action, words in actions.items())
    parser.add_argument("action", choices=actions, metavar="ACTION", help=forms)
    parser.add_argument(
        "words",
        nargs="*",
        default=[],
        type=flags.name,
        metavar="WORD",
        help="quote a name that has spaces",
    )


def named_words(options: argparse.Namespace, actions: Actions) -> dict[str, object]:
    """The action and its words as arguments. Those in brackets are the first to go unfilled."""
    wanted = actions[options.action].split()
    needed = [word for word in wanted if not word.startswith("[")]
    if len(options.words) not in (len(needed), len(wanted)):
        form = " ".join([options.action, *wanted])
        raise UsageError(f"Write it as: {form}. Quote a name that has spaces.")
    names = wanted if len(options.words) == len(wanted) else needed
    words = zip((name.strip("[]").lower() for name in names), options.words, strict=True)
    return {"action": options.action, **dict(words)}
