"""The same as `homelored`. Other commands start one when they need it, so this is for a service
manager, or for watching it."""

import argparse

from homelore.cli import options as flags


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_database(parser)


def run(options: argparse.Namespace) -> int:
    import homelored  # It loads everything, which `--help` has no need of.

    homelored.main([f"--db-path={options.db_path}"] if options.db_path else [])
