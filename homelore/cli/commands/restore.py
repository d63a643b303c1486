"""It is verified first, and what was purged since stays purged. No file is deleted. A folder
restores every household that it holds; a file, or --household, restores one."""

from __future__ import annotations

import argparse
from functools import partial

from homelore.cli import options as flags
from homelore.cli.daemon_calls import answer
from homelore.cli.terminal import GREEN, YELLOW, Terminal, counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from homelore.cli.daemon_calls import Reply


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        type=flags.daemon_path,
        metavar="DIR",
        help="a folder, for the newest backup in it, or one backup file",
    )
    parser.add_argument(
        "--force", action="store_true", help="replace a database that holds memories, and rename it"
    )
    parser.add_argument(
        "--keep-newer", action="store_true", help="keep what was saved since, if it can be read"
    )
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    arguments = flags.given(options, "source", "force", "keep_newer")
    answer(options, "restore", arguments, partial(_show, options.keep_newer))
    return 0


def _show(keep_newer: bool, out: Terminal, reply: Reply) -> None:
    memories = counted(reply["memories"], "memory", "memories")
    out.line(f"Restored {memories} from {reply['restored']}", GREEN)
    if carried := reply.get("carried_over"):
        out.line(f"Kept {counted(carried, 'newer entry', 'newer entries')}.")
    if purged := reply.get("purged_again"):
        out.line(f"Erased {counted(purged, 'purged memory', 'purged memories')} again.")
    if "set_aside" in reply:
        out.line(f"The database that was there is now {reply['set_aside']}")
    if left := reply.get("left_behind"):
        entries = counted(left, "entry", "entries")
        if keep_newer:
            out.line(f"Lost {entries} to damage. Look over `homelore history`.", YELLOW)
        else:
            out.line(f"Left {entries} in it that the backup lacks.", YELLOW)
    if members := reply.get("members"):
        out.line(f"Added {counted(members, 'member')} again. Each needs a new token or invitation.")
    for name, other in reply.get("others", {}).items():
        out.heading(f"Household {name}")
        _show(keep_newer, out, other)
