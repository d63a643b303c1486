"""The daemon does this by itself after a quiet period. A language model reads the conversations if
it runs on this machine or you have agreed to it. Otherwise the local reader takes what is plain."""

from __future__ import annotations

import argparse
import sys

from homelore.cli import options as flags
from homelore.cli.confirming import says_yes
from homelore.cli.daemon_calls import Calls, settings_for
from homelore.cli.terminal import DIM, GREEN, PLAIN, YELLOW, Terminal, counted
from homelore.cli.views import show_memories
from homelore.cli.waiting import progress_bar, wait_for_indexing
from homelore.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from homelore.cli.daemon_calls import Reply

_MOST_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    for flag, meaning in [
        ("--dry-run", "show what waits, who would read it and how many tokens that is"),
        ("--local", "use only the local reader, this time"),
        ("--agree", "let the remote model read your conversations, now and from now on"),
        ("--withdraw", "take that agreement back"),
    ]:
        choice.add_argument(flag, action="store_true", help=meaning)
    choice.add_argument(
        "--quiet-minutes",
        type=flags.name,
        metavar="N",
        help="set this household's quiet period: 0 to 30, off or default",
    )
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    out = Terminal(sys.stdout)
    with Calls(settings_for(options), options.member) as daemon:
        changes = flags.given(options, "quiet_minutes") | {"withdraw": options.withdraw}
        if any(changes.values()) or options.dry_run:
            call = ("consolidation", {}) if options.dry_run else ("set_consolidation", changes)
            (Terminal.json if options.json else _show_state)(out, daemon.call(*call))
            return 0
        state = daemon.call("consolidation", {})
        if options.agree and not state.get("model"):
            cause = state.get("error", "Set extractor.backend, or leave --agree out.")
            raise UsageError(f"There is no language model to agree to. {cause}")
        if state.get("needs_consent") and not options.local and _agrees(options, state):
            daemon.call("set_consolidation", {"agree_to": state["model"]})
        learned = _work_through(daemon, local=options.local)
        if learned:
            wait_for_indexing(daemon)
        state = daemon.call("consolidation", {})
        if options.json:
            out.json({"memories": learned, **state})
            return 0
        show_memories(out, [daemon.call("show", {"id": each}) for each in learned[-_MOST_SHOWN:]])
    _show_outcome(out, len(learned), state)
    return 0


def _agrees(options: argparse.Namespace, state: Reply) -> bool:
    if not (options.agree or state["unstudied"]):
        return False
    asking = Terminal(sys.stderr)
    asking.line(
        f"{state['model']} is not on this machine. It would be sent "
        f"{counted(state['unstudied'], 'conversation')} of yours, about {state['tokens']:,} "
        "tokens, and every later one.",
        YELLOW,
    )
    if options.agree or not sys.stdin.isatty():
        return bool(options.agree)
    return says_yes("Agree? If not, only the local reader is used.")


def _work_through(daemon: Calls, *, local: bool) -> list[str]:
    learned: list[str] = []
    with progress_bar("Consolidating", None, unit="conversations") as bar:
        while True:
            done = daemon.call("consolidate", {"local": local})
            learned += done.get("memories", ())
            for warning in done.get("warnings", ()):
                Terminal(sys.stderr).warning(warning)
            if not done["waiting"]:
                return learned
            bar.total = max(bar.total or 0, done["waiting"])
            bar.update(bar.total - done["waiting"] - bar.n)


def _show_outcome(out: Terminal, learned: int, state: Reply) -> None:
    if learned:
        out.line()
    rest = " `homelore list` shows them all." if learned > _MOST_SHOWN else ""
    out.line(
        f"Learned {counted(learned, 'memory', 'memories')}.{rest}", GREEN if learned else PLAIN
    )
    if state["unstudied"]:
        cure = "connect one with `--tools core,conversations`, and use its consolidate prompt"
        if state.get("needs_consent"):
            cure += f"; or let {state['model']} with `homelore consolidate --agree`"
        out.line(
            f"Only what is plain was taken from {counted(state['unstudied'], 'conversation')}. "
            f"To have an assistant go through the rest, {cure}.",
            DIM,
        )


def _show_state(out: Terminal, state: Reply) -> None:
    reader = state.get("model", "the local reader, as there is no language model")
    if state.get("needs_consent"):
        reader = f"the local reader, until you agree to {reader}"
    quiet = state.get("quiet_minutes")
    unstudied = counted(state["unstudied"], "conversation")
    rows = [
        ("Not read yet", counted(state["unread"], "conversation")),
        ("Left for a model", f"{unstudied}, about {state['tokens']:,} tokens"),
        ("Read by", reader),
        ("Agreed to", state.get("agreed_to", "no remote model")),
        ("Quiet period", "off" if quiet is None else f"{quiet:g} min"),
    ]
    out.table([*rows, ("Failing", state["error"])] if "error" in state else rows, indent="")
