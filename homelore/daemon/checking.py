"""Checking a database without becoming its daemon."""

import sys

import msgspec

from homelore.client import places, wire
from homelore.errors import HomeloreError
from homelore.indexes.checking import lost_file, report
from homelore.log.backups import Backups
from homelore.settings import load_settings


def print_check(db_path: str | None) -> None:
    """As the line that a daemon would have sent."""
    try:
        settings = load_settings(db_path=db_path)
        backups = Backups(places.database_path(settings), settings.backup_dir)
        reply = {"result": msgspec.to_builtins(report(backups, lost_file(backups)))}
    except HomeloreError as error:
        reply = wire.error_message(error)
    sys.stdout.buffer.write(wire.encode(reply))
    sys.stdout.flush()
