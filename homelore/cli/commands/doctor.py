"""It checks the settings, database, snapshots, daemon, models, key, login service and each
assistant's config, and puts a question to each assistant's server. It may start a daemon, but saves
nothing."""

import argparse
import sys
from collections.abc import Iterator

from homelore.cli import options as flags
from homelore.cli.daemon_calls import settings_for
from homelore.cli.setup import checks
from homelore.cli.setup.backup_checks import check_safekeeping
from homelore.cli.setup.checks import Finding
from homelore.cli.terminal import GREEN, RED, YELLOW, Terminal, counted
from homelore.errors import UsageError
from homelore.integrations.clients import known_clients
from homelore.integrations.wiring import is_connected

_STYLES = {"ok": GREEN, "warning": YELLOW, "fault": RED}


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_database(parser)
    flags.add_json(parser)


def run(options: argparse.Namespace) -> int:
    out = Terminal(sys.stdout)
    findings = []
    for finding in _examine(options):
        findings.append(finding)
        if not options.json:
            _show(out, finding)
    states = [finding.state for finding in findings]
    faults, warnings = states.count("fault"), states.count("warning")
    if options.json:
        out.json({"ok": not faults, "findings": [finding._asdict() for finding in findings]})
    elif faults:
        out.heading(f"{counted(faults, 'fault')}, {counted(warnings, 'warning')}.")
    elif warnings:
        out.heading(f"Nothing is broken. {counted(warnings, 'warning')} to read above.")
    else:
        out.heading("All is well.")
    return int(faults > 0)


def _examine(options: argparse.Namespace) -> Iterator[Finding]:
    try:
        settings = settings_for(options)
    except UsageError as error:
        yield checks.refusal("Settings", error)
        return
    yield from checks.check_config(settings)
    yield from checks.check_database(settings)
    yield from check_safekeeping(settings)
    of_daemon = list(checks.check_daemon(settings))
    yield from of_daemon
    yield from checks.check_keys(settings)
    yield from checks.check_service(settings)
    clients = [client for client in known_clients().values() if client.is_present()]
    for client in clients:
        yield from checks.check_client(client, settings, daemon_works=of_daemon[0].state == "ok")
    if not any(map(is_connected, clients)):
        yield Finding("Assistants", "warning", "None is connected.", "Run `homelore install`.")


def _show(out: Terminal, finding: Finding) -> None:
    lead = f"{finding.state:9}{finding.subject:17}"
    out.line(finding.detail, _STYLES[finding.state], lead)
    if finding.cure:
        out.line(finding.cure, lead=" " * len(lead))
