"""It reads what Claude Code, Codex and Crush keep on this machine, or the export of ChatGPT or
Claude that you name. Conversations are yours alone unless you share them. Tool output is dropped
and secrets are redacted. An interrupted run can simply be run again: nothing is doubled."""

import argparse
import sys

from homelore.cli import past_talk
from homelore.cli.daemon_calls import settings_for
from homelore.cli.terminal import DIM, Terminal


def configure(parser: argparse.ArgumentParser) -> None:
    past_talk.add_flags(parser)
    parser.add_argument(
        "--again", action="store_true", help="also read the transcripts that have not changed"
    )


def run(options: argparse.Namespace) -> int:
    settings = settings_for(options)
    plan = past_talk.plan_from(options, settings)
    tally = past_talk.upload(options, settings, [plan], again=options.again)
    if not options.dry_run:
        past_talk.keep_for_sync(settings, plan, names_paths=bool(options.paths))
    if not (tally.conversations or tally.unchanged or tally.errors):
        under = f" from under {' or '.join(plan.roots)}" if plan.roots else ""
        tally.errors.append(
            f"No conversation{under} was found in {', '.join(plan.places) or 'any folder'}. "
            "Name a folder of transcripts, or an export of ChatGPT or Claude."
        )
    status = past_talk.report(options, tally)
    if tally.messages and not (options.json or options.dry_run):
        Terminal(sys.stdout).line(
            "Search them with `homelore conversation search`. `homelore consolidate` turns them "
            "into memories now, and `homelore sync` brings in what is new.",
            DIM,
        )
    return status
