"""A fact that is dropped was never true. The note that it came from stays."""

import argparse

from homelore.cli import options as flags
from homelore.cli.actions import add_actions, named_words
from homelore.cli.daemon_calls import answer
from homelore.cli.views import show_edited

_ACTIONS = {"set": "NAME ATTRIBUTE VALUE", "drop": "NAME ATTRIBUTE [VALUE]"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_actions(parser, _ACTIONS)
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    answer(options, "fact_edit", named_words(options, _ACTIONS), show_edited)
    return 0
