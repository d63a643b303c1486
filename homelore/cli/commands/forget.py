"""It leaves every answer, and a value that it had replaced holds again. Its text stays in the
database file until `archive purge`."""

import argparse

from homelore.cli import options as flags
from homelore.cli.daemon_calls import answer
from homelore.cli.terminal import GREEN


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_id(parser)
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    done = f"Forgotten. {options.id} is in the archive, and will be in no answer."
    answer(options, "forget", {"id": options.id}, lambda out, _: out.line(done, GREEN))
    return 0
