"""It removes exactly what `install` added. Memories, models and config.toml stay. With no client
named, the login service goes too, and the daemon is stopped."""

import argparse
import os
import sys

from homelore.cli.daemon_calls import settings_for
from homelore.cli.setup.reporting import Report, add_shared_flags, homely, named_clients
from homelore.cli.terminal import Terminal
from homelore.client import is_running, stop_daemon
from homelore.errors import HomeloreError, UsageError
from homelore.integrations import program, saving, service
from homelore.integrations.clients import Client
from homelore.integrations.ledger import Ledger
from homelore.integrations.wiring import Wiring, is_connected, mentions_homelore
from homelore.settings import Settings, load_settings


def configure(parser: argparse.ArgumentParser) -> None:
    add_shared_flags(parser, by_default="all")
    parser.add_argument("--yes", action="store_true", help="accepted, though nothing is asked")


def run(options: argparse.Namespace) -> int:
    settings, ledger = _settings_or_defaults(options), Ledger()
    known = ledger.clients_everywhere()
    leaving = named_clients(options.clients) or list(filter(mentions_homelore, known))
    staying = [client for client in known if client not in leaving and is_connected(client)]

    report = Report(dry_run=options.dry_run)
    for client in leaving:
        shares_skill = any(other.skills == client.skills for other in staying)
        _disconnect(report, client, keep_skill=shares_skill)
        if options.clients and not report.dry_run:
            ledger.note_removed(client)
    if not options.clients:
        _remove_service_and_copy(report, settings)
        if not (report.dry_run or report.failed):
            ledger.clear()
    closing = "Done." if report.changed else "There was nothing to remove."
    if report.failed:
        closing = "Put right what failed, and run this again."
    if settings.db_path.exists():
        closing += f" Your memories are still in {homely(settings.db_path)}."
    report.show(Terminal(sys.stdout), closing, as_json=options.json)
    return int(report.failed)


def _settings_or_defaults(options: argparse.Namespace) -> Settings:
    """Nobody should have to mend a config in order to leave."""
    try:
        return settings_for(options)
    except UsageError as error:
        settings = load_settings(config=os.devnull, db_path=options.db_path)
        Terminal(sys.stderr).warning(f"{error} Going on without it.")
        return settings


def _disconnect(report: Report, client: Client, *, keep_skill: bool) -> None:
    wiring = Wiring(client)
    part = report.begin(client.name, client.title)
    try:
        wiring.disconnect(keep_skill=keep_skill)
        for draft in wiring.changes():
            report.save(part, draft)
            if not report.dry_run:
                saving.forget_original(draft.path)
        if wiring.launch():
            part.notes.append("Its entry for Homelore was written by hand, so it stays.")
        part.notes += [
            f"Its entry “{name}” is yours, so it stays." for name in wiring.other_launches()
        ]
    except HomeloreError as error:
        part.error = str(error)


def _remove_service_and_copy(report: Report, settings: Settings) -> None:
    still_used = any(part.error or part.notes for part in report.parts)
    if changes := service.uninstall(settings, dry_run=report.dry_run):
        report.begin("service", "Login service").changes += changes
    if still_used:
        return
    changes = []
    if is_running(settings) if report.dry_run else stop_daemon(settings):
        changes.append("Would stop the daemon" if report.dry_run else "Stopped the daemon")
    if copy := program.remove_copy(dry_run=report.dry_run):
        changes.append(f"{report.told('delete')} {homely(copy)}")
    if changes:
        report.begin("homelore", "Homelore").changes += changes
