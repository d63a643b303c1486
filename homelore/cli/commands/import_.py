"""Each line holds the arguments of the `remember` tool, and may add `created_at` and `id`. A bad
line is reported and the rest are saved, with exit status 1. What was imported before is skipped,
so a mended or interrupted file can simply be run again. It returns once all can be searched by
meaning."""

import argparse
import sys
from dataclasses import asdict

from homelore.cli import options as flags
from homelore.cli.daemon_calls import Calls, settings_for
from homelore.cli.sending import Sender, Tally
from homelore.cli.terminal import GREEN, PLAIN, YELLOW, Terminal, counted
from homelore.cli.waiting import wait_for_indexing
from homelore.errors import HomeloreError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=flags.path, metavar="PATH", help="a file, or - for standard input"
    )
    parser.add_argument(
        "--author", type=flags.name, metavar="NAME", help="for the lines that name no author"
    )
    parser.add_argument("--dry-run", action="store_true", help="check everything, save nothing")
    parser.add_argument("--again", action="store_true", help="save what was imported before, too")
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    with Calls(settings_for(options), options.member) as daemon:
        sender = Sender(daemon, author=options.author, dry_run=options.dry_run, again=options.again)
        tally = sender.tally
        try:
            for path in options.paths:
                sender.send_file(path)
        except HomeloreError:
            if tally.imported and not options.dry_run:
                _tell_what_was_kept(tally)
            raise
        # Skipped records count too: the run that saved them may have been interrupted.
        if (tally.imported or tally.skipped) and not options.dry_run:
            wait_for_indexing(daemon)
    out = Terminal(sys.stdout)
    if options.json:
        out.json({**asdict(tally), "dry_run": options.dry_run})
    else:
        _show_tally(out, tally, options.dry_run)
    return 1 if tally.failed else 0


def _tell_what_was_kept(tally: Tally) -> None:
    memories = counted(tally.imported, "memory", "memories")
    Terminal(sys.stderr).warning(
        f"The import stopped after saving {memories}. Run it again: nothing will be doubled."
    )


def _show_tally(out: Terminal, tally: Tally, dry_run: bool) -> None:
    saved, skipped = ("Would import", "Would skip") if dry_run else ("Imported", "Skipped")
    memories = counted(tally.imported, "memory", "memories")
    out.line(f"{saved} {memories}.", GREEN if tally.imported else PLAIN)
    if tally.skipped:
        out.line(f"{skipped} {tally.skipped:,} imported before.")
    if tally.failed:
        errors = counted(tally.failed, "error")
        out.line(f"{errors} to mend. Then import again: nothing will be doubled.", YELLOW)
