"""With no PATH, --root or --client, it reads wherever `backfill` and `sync` have read before, or
the clients' own folders if they never have. The setting sync.minutes has the daemon do this."""

import argparse
import sys

from homelore.cli import past_talk
from homelore.cli.daemon_calls import settings_for
from homelore.cli.terminal import Terminal
from homelore.errors import NotFoundError, UsageError
from homelore.importers.chats.plans import remember, remembered


def configure(parser: argparse.ArgumentParser) -> None:
    past_talk.add_flags(parser)
    parser.add_argument(
        "--stop", action="store_true", help="read those places no more; what is recorded stays"
    )


def run(options: argparse.Namespace) -> int:
    settings = settings_for(options)
    earlier = remembered(settings)
    whose = (options.member, settings.household)
    own = [plan for plan in earlier or () if (plan.member, plan.household) == whose]
    is_told_where = bool(options.paths or options.roots or options.clients or options.shared)
    if options.stop:
        if is_told_where or options.dry_run:
            raise UsageError("--stop ends all of your syncing. Leave the other flags out.")
        remember(settings, [plan for plan in earlier or () if plan not in own])
        Terminal(sys.stderr).line("Nothing more is read until the next `homelore backfill`.")
        return 0
    is_new = is_told_where or earlier is None
    plans = [past_talk.plan_from(options, settings)] if is_new else own
    if not plans:
        raise NotFoundError("No folder is being synced. Choose some with `homelore backfill`.")
    tally = past_talk.upload(options, settings, plans)
    if is_new and not options.dry_run:
        past_talk.keep_for_sync(settings, plans[0], names_paths=bool(options.paths))
    return past_talk.report(options, tally)
