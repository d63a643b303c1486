"""It is refused if later edits depend on it. A save that is undone goes to the archive."""

import argparse

from homelore.cli import options as flags
from homelore.cli.daemon_calls import answer
from homelore.cli.terminal import GREEN


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", type=flags.name, metavar="ENTRY", help="as `history` shows it")
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    answer(
        options, "undo", {"id": options.id}, lambda out, r: out.line(f"Done: {r['done']}", GREEN)
    )
    return 0
