"""Every setting is there, with its meaning, commented out. To start from it, save it as
~/.config/homelore/config.toml."""

import argparse
import sys
from pathlib import Path

from homelore.cli import options as flags
from homelore.integrations.own_config import example_config


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_database(parser, "a database file to name in it")


def run(options: argparse.Namespace) -> int:
    chosen = (
        {"db_path": str(Path(options.db_path).expanduser().absolute())} if options.db_path else {}
    )
    sys.stdout.write(example_config(chosen))
    return 0
