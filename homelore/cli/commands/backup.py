"""The copy is of one moment, and is verified. Saves and reads go on meanwhile. It covers every
household, unless --household names a later one."""

from __future__ import annotations

import argparse

from homelore.cli import options as flags
from homelore.cli.daemon_calls import answer
from homelore.cli.terminal import GREEN, Terminal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from homelore.cli.daemon_calls import Reply


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=flags.daemon_path, metavar="DIR", help="where to put it; made if need be"
    )
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    answer(options, "backup", {"folder": options.folder}, _show)
    return 0


def _show(out: Terminal, reply: Reply) -> None:
    out.line(f"Backed up and verified, {reply['bytes'] / 1e6:,.1f} MB:", GREEN)
    for path in (reply["path"], *reply.get("others", ())):
        out.command(path)
