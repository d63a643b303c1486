"""The same as `homelored`. Other commands start one when they need it, so this is for a service
manager, or for watching it."""

import argparse

from homelore.cli import options as flags


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_database(parser)
    parser.add_argument(
        "--service", action="store_true", help="if another daemon runs, wait for it to exit"
    )


def run(options: argparse.Namespace) -> int:
    import homelored  # It loads everything, which `--help` has no need of.

    database = [f"--db-path={options.db_path}"] if options.db_path else []
    homelored.main([*database, "--service"] if options.service else database)
