"""It only reads, starts no daemon, and exits 1 if it finds damage."""

import argparse
import sys

from homelore.cli import options as flags
from homelore.cli.checking import check
from homelore.cli.daemon_calls import settings_for
from homelore.cli.terminal import GREEN, RED, YELLOW, Terminal
from homelore.client.places import database_path


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_database(parser)
    flags.add_json(parser)


def run(options: argparse.Namespace) -> int:
    settings = settings_for(options)
    report, out = check(settings), Terminal(sys.stdout)
    if options.json:
        out.json(report)
    elif report["ok"] and not (path := database_path(settings)).exists():
        out.line(f"There is no database at {path}, so nothing was checked.", YELLOW)
    elif report["ok"]:
        out.line("No damage in the file, the log or the indexes.", GREEN)
        out.line(f"Newest sound backup: {report.get('newest_backup', 'none')}")
    else:
        for damage in report["damage"]:
            out.line(damage["detail"], RED, f"{damage['part']}: ")
        if "newest_backup" not in report and report["damage"][0]["part"] == "log":
            out.line(
                "No sound backup was found. If you have one, name it in place of the database."
            )
            out.line("If not, this keeps whatever can still be read, and sets the file aside:")
        out.line(report["cure"])
    return 0 if report["ok"] else 1
