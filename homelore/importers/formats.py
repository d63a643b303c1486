"""Opening a file and telling which format it is in. To add a format, list it in FORMATS."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from homelore.errors import InvalidError
from homelore.importers.jsonl import JSON_LINES
from homelore.importers.records import Format

FORMATS = (JSON_LINES,)
STANDARD_INPUT = "-"


@contextmanager
def open_source(path: str) -> Iterator[tuple[io.BufferedReader, Format]]:
    """The file at `path` with its format. Standard input is always JSON Lines."""
    piped = path == STANDARD_INPUT
    try:
        file = open(sys.stdin.fileno() if piped else path, "rb", closefd=not piped)  # noqa: SIM115
    except IsADirectoryError:
        raise InvalidError("This is a folder. Name the files in it that you want.") from None
    except OSError as error:
        raise InvalidError(f"{error.strerror}. Check the path and its permissions.") from None
    with file:
        yield file, JSON_LINES if piped else _identify(Path(path).suffix.lower(), file.peek())


def _identify(suffix: str, head: bytes) -> Format:
    by_suffix = [format for format in FORMATS if suffix in format.suffixes]
    if matches := by_suffix or [format for format in FORMATS if format.recognises(head)]:
        return matches[0]
    known = ", ".join(f"{format.name} ({format.suffixes[0]})" for format in FORMATS)
    raise InvalidError(f"Homelore doesn't know this file's format. Convert it to: {known}.")
