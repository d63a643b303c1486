"""Forgetting, sharing or purging one does the same to the memories that were learned from it."""

from __future__ import annotations

import argparse
import sys

from homelore.cli import options as flags
from homelore.cli.actions import add_actions, named_words
from homelore.cli.confirming import require_someone_to_ask, says_yes
from homelore.cli.daemon_calls import Calls, answer, settings_for
from homelore.cli.terminal import DIM, GREEN, PLAIN, Terminal, counted
from homelore.cli.views import show_holders, show_more
from homelore.errors import HomeloreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from homelore.cli.daemon_calls import Reply

# Action: (its operation, that one's other arguments, what is said of it afterwards).
_CHANGES: dict[str, tuple[str, dict[str, object], str]] = {
    "forget": ("forget_conversation", {}, "Forgot"),
    "restore": ("restore_conversation", {}, "Restored"),
    "share": ("share_conversation", {"shared": True}, "Shared"),
    "unshare": ("share_conversation", {"shared": False}, "Made private"),
    "purge": ("erase_conversation", {}, "Erased for good"),
}
_ACTIONS = {"list": "", "search": "QUERY", "show": "ID", **dict.fromkeys(_CHANGES, "ID")}


def configure(parser: argparse.ArgumentParser) -> None:
    add_actions(parser, _ACTIONS)
    parser.add_argument("--forgotten", action="store_true", help="list the forgotten ones")
    parser.add_argument(
        "--skip",
        type=flags.Between(int, 0, 10**9),
        metavar="N",
        help="show it from after this many messages",
    )
    parser.add_argument("--yes", action="store_true", help="purge without asking")
    parser.add_argument(
        "--limit", type=flags.Between(int, 1, 200), metavar="N", help="the most to list or find"
    )
    flags.add_period(parser)
    flags.add_cursor(parser)
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    if options.action == "search" and options.words:
        options.words = [" ".join(options.words)]
    words = named_words(options, _ACTIONS)
    action = words.pop("action")
    if action == "list":
        arguments = flags.given(options, "limit", "cursor", "forgotten")
        answer(options, "list_conversations", arguments, _show_list)
    elif action == "search":
        arguments = words | flags.given(options, "limit", "since", "until")
        answer(options, "search_conversations", arguments, _show_found)
    elif action == "show":
        answer(options, "show_conversation", words | flags.given(options, "skip"), _show_transcript)
    else:
        _change(options, words)
    return 0


def _change(options: argparse.Namespace, which: dict[str, object]) -> None:
    operation, arguments, done = _CHANGES[options.action]

    def show(out: Terminal, reply: Reply) -> None:
        memories = counted(len(reply.get("memories", ())), "memory", "memories")
        out.line(f"{done}: conversation {which['id']}, and {memories} learned from it.", GREEN)
        if options.action == "purge":
            show_holders(out, {"backups": [], **reply})

    if options.action == "purge" and not options.yes:
        _confirm(options, which)
    answer(options, operation, which | arguments, show)


def _confirm(options: argparse.Namespace, which: dict[str, object]) -> None:
    require_someone_to_ask("A purge")
    asking = Terminal(sys.stderr)
    with Calls(settings_for(options), options.member) as daemon:
        for message in daemon.call("show_conversation", which)["result"][:1]:
            asking.line(message["text"][:200], lead=f"{message['at'][:10]}  ")
    if not says_yes("Erase it for good, with all that was learned from it?"):
        raise HomeloreError("Nothing was purged.")


def _show_list(out: Terminal, listed: Reply) -> None:
    if not listed["result"]:
        out.line("There are none. `homelore backfill` brings in past conversations.")
    for each in listed["result"]:
        out.line(" ".join(each.get("title", each["opening"]).split()), PLAIN, "• ")
        details = [each["started"][:10], each["client"], counted(each["messages"], "message")]
        details += [f"id {each['id']}", each.get("project"), each.get("shared") and "shared"]
        out.line(" · ".join(filter(None, details)), DIM, "  ")
    show_more(out, listed)


def _show_found(out: Terminal, found: Reply) -> None:
    if not found["result"]:
        out.line("No conversation has any of those words.")
    for each in found["result"]:
        out.line(each["text"], PLAIN, "• ")
        place = f"conversation show {each['conversation']} --skip {each['skip']}"
        out.line(" · ".join([each["at"][:10], each["role"], each["client"], place]), DIM, "  ")


def _show_transcript(out: Terminal, transcript: Reply) -> None:
    for message in transcript["result"]:
        out.line(message["text"], PLAIN, f"{message['role']:11}")
    if more := transcript.get("more"):
        out.line(more.replace("skip", "--skip"), DIM)
    if learned := transcript.get("memories"):
        out.line(f"Learned from it: {', '.join(learned)}", DIM)
