"""What `backfill` and `sync` share: their flags, the progress bar and the report."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from homelore.cli import options as flags
from homelore.cli.daemon_calls import Calls
from homelore.cli.terminal import DIM, GREEN, PLAIN, Terminal, counted
from homelore.errors import HomeloreError, NotFoundError
from homelore.importers.chats.chat import CLIENTS
from homelore.importers.chats.finding import usual_places
from homelore.importers.chats.plans import Plan, remember, remembered
from homelore.importers.chats.uploading import Tally, Uploader
from homelore.importers.transcripts import NOT_SPOKEN, TOO_LARGE, UNKNOWN, UNREADABLE
from homelore.settings import Settings, path_text

_REASONS = {
    NOT_SPOKEN: "of tools and bookkeeping",
    UNKNOWN: "of an unknown type",
    UNREADABLE: "torn or unreadable",
    TOO_LARGE: "too large",
}


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=flags.path,
        metavar="PATH",
        help="an export, a transcript or a folder, to read instead of the clients' own folders",
    )
    parser.add_argument(
        "--root",
        dest="roots",
        action="append",
        type=flags.path,
        metavar="DIR",
        help="only conversations that were held, or are kept, under this folder; may be repeated",
    )
    parser.add_argument(
        "--client",
        dest="clients",
        action="append",
        choices=CLIENTS,
        metavar="NAME",
        help=f"read only this assistant ({' or '.join(CLIENTS)}); may be repeated",
    )
    parser.add_argument(
        "--shared",
        action="store_true",
        help="let the whole family read the new conversations, and what is learned from them",
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="count what would be sent, and send nothing"
    )
    flags.add_common(parser)


def plan_from(options: argparse.Namespace, settings: Settings) -> Plan:
    clients = options.clients or list(CLIENTS)
    named = [Path(path).expanduser().resolve() for path in options.paths]
    if missing := next((path for path in named if not path.exists()), None):
        raise NotFoundError(f"There is no {path_text(missing)}. Check its spelling.")
    usual = [path for client in clients for path in usual_places().get(client, ())]
    # A client may have written either spelling of a folder that is reached through a link.
    roots = {
        spelled(Path(root).expanduser())
        for root in options.roots or ()
        for spelled in (os.path.abspath, os.path.realpath)
    }
    places = list(map(str, named or usual))
    whose = (options.member, settings.household, settings.stays_local)
    return Plan(places, sorted(roots), clients, options.shared, *whose)


def keep_for_sync(settings: Settings, plan: Plan, *, names_paths: bool) -> None:
    """A file that was named is read once. Asking again for the same replaces the earlier plan."""
    if names_paths:
        plan = plan._replace(places=[place for place in plan.places if Path(place).is_dir()])
    same = (plan._replace(shared=True), plan._replace(shared=False))
    others = [earlier for earlier in remembered(settings) or () if earlier not in same]
    remember(settings, [*others, plan] if plan.places else others)


def upload(
    options: argparse.Namespace, settings: Settings, plans: list[Plan], *, again: bool = False
) -> Tally:
    with Calls(settings, options.member) as daemon:
        uploader = Uploader(daemon.call, again=again, dry_run=options.dry_run)
        work = [(plan, *found) for plan in plans for found in uploader.find(plan).items()]
        try:
            with _progress(sum(size for *_, size in work)) as advance:
                for plan, store, size in work:
                    uploader.send(plan, store)
                    advance(size, uploader.tally)
        except (HomeloreError, KeyboardInterrupt):
            if uploader.tally.messages and not options.dry_run:
                Terminal(sys.stderr).warning("What was sent is kept. Run it again to go on.")
            raise
    return uploader.tally


def report(options: argparse.Namespace, tally: Tally) -> int:
    """Returns the exit status."""
    out, aside = Terminal(sys.stdout), Terminal(sys.stderr)
    for warning in tally.warnings:
        aside.warning(warning)
    for error in tally.errors:
        aside.error(error)
    if options.json:
        out.json({**vars(tally), "dry_run": options.dry_run})
    else:
        _show(out, tally, "Would send" if options.dry_run else "Recorded")
    return 1 if tally.errors else 0


def _show(out: Terminal, tally: Tally, did: str) -> None:
    out.line(
        f"{did} {counted(tally.messages, 'message')} of "
        f"{counted(tally.conversations, 'conversation')}.",
        GREEN if tally.messages else PLAIN,
    )
    if tally.unchanged:
        out.line(f"{counted(tally.unchanged, 'conversation')} had nothing new.")
    if reasons := [
        f"{tally.skipped[k]:,} {why}" for k, why in _REASONS.items() if tally.skipped[k]
    ]:
        out.line(f"Skipped records: {', '.join(reasons)}.", DIM)


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int, Tally], None]]:
    if not sys.stderr.isatty():  # Loading the bar would be much of an idle sync's time.
        yield lambda _size, _tally: None
        return

    from homelore.cli.waiting import progress_bar

    with progress_bar("Reading", total, unit="bytes") as bar:

        def advance(size: int, tally: Tally) -> None:
            bar.set_postfix_str(counted(tally.conversations, "conversation"), refresh=False)
            bar.update(size)

        yield advance
