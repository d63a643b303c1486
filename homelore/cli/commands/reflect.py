"""Use it for broad questions, such as how a year has gone. With none, it gives an overview."""

from __future__ import annotations

import argparse

from homelore.cli import options as flags
from homelore.cli.daemon_calls import answer
from homelore.cli.terminal import BOLD, Terminal
from homelore.cli.views import show_memories, show_more

TYPE_CHECKING = False
if TYPE_CHECKING:
    from homelore.cli.daemon_calls import Reply


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words", nargs="*", type=flags.text, metavar="QUESTION", help="what to reflect on"
    )
    flags.add_asker(parser)
    flags.add_period(parser)
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    arguments = {"question": " ".join(options.words)}
    narrowing = flags.given(options, "asker", "since", "until")
    answer(options, "reflect", arguments | narrowing, show_themes)
    return 0


def show_themes(out: Terminal, reflected: Reply) -> None:
    if not reflected["result"]:
        out.line("Nothing to reflect on. Ask more broadly, or see what is saved: homelore list")
    for position, theme in enumerate(reflected["result"]):
        if position:
            out.line()
        out.line(theme["about"], BOLD)
        out.line(theme["summary"])
        out.line()
        show_memories(out, theme["memories"])
    show_more(out, reflected)
