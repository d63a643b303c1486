"""`list` shows what was forgotten, `restore` brings it back, and `purge` erases it for good."""

from __future__ import annotations

import argparse
import sys

from homelore.cli import options as flags
from homelore.cli.confirming import require_someone_to_ask, says_yes
from homelore.cli.daemon_calls import Calls, answer, settings_for
from homelore.cli.terminal import GREEN, YELLOW, Terminal, counted
from homelore.cli.views import show_holders, show_memories, show_more
from homelore.errors import HomeloreError, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from homelore.cli.daemon_calls import Reply


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=_ACTIONS, help="what to do")
    parser.add_argument(
        "ids",
        nargs="*",
        default=[],
        type=flags.name,
        metavar="ID",
        help="as `archive list` shows it",
    )
    parser.add_argument("--yes", action="store_true", help="purge without asking")
    flags.add_limit(parser, 20)
    flags.add_cursor(parser)
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    _ACTIONS[options.action](options)
    return 0


def _list(options: argparse.Namespace) -> None:
    def show(out: Terminal, listed: Reply) -> None:
        if not listed["result"]:
            out.line("The archive is empty.")
        show_memories(out, listed["result"])
        show_more(out, listed)

    if options.ids:
        raise UsageError("`archive list` takes no id. To see one memory, run `homelore show ID`.")
    answer(options, "archive_list", flags.given(options, "limit", "cursor"), show)


def _restore(options: argparse.Namespace) -> None:
    if len(options.ids) != 1:
        raise UsageError("Name one memory to restore. `homelore archive list` shows their ids.")
    [memory_id] = options.ids
    done = f"Restored. {memory_id} is in answers again."
    answer(options, "archive_restore", {"id": memory_id}, lambda out, _: out.line(done, GREEN))


def _purge(options: argparse.Namespace) -> None:
    if not options.ids:
        raise UsageError("Name the memories to purge. `homelore archive list` shows their ids.")
    if not options.yes:
        _confirm(options)
    answer(options, "archive_purge", {"ids": options.ids}, _show_purged)


def _confirm(options: argparse.Namespace) -> None:
    require_someone_to_ask("A purge")
    asking = Terminal(sys.stderr)
    with Calls(settings_for(options), options.member) as daemon:
        show_memories(asking, [daemon.call("show", {"id": each}) for each in options.ids])
    if not says_yes("Erase for good? It can't be undone."):
        raise HomeloreError("Nothing was purged.")


def _show_purged(out: Terminal, reply: Reply) -> None:
    out.line(f"Erased {counted(len(reply['purged']), 'memory', 'memories')} for good.", GREEN)
    if edits := reply.get("edits"):
        out.line(f"Erased {counted(edits, 'edit')} that rested on it, too.", YELLOW)
    if pages := reply.get("pages"):
        out.line(f"Erased its copies in {', '.join(pages)}, too.", YELLOW)
    show_holders(out, reply)


_ACTIONS = {"list": _list, "restore": _restore, "purge": _purge}
