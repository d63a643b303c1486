"""What every file reader is given, what it yields, and what it must offer."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from pathlib import Path
from typing import IO, Any

UTF_8 = "utf-8-sig"  # With or without a byte order mark.
NAME_THE_ENCODING = (
    "Save the file as UTF-8, or name its encoding: --encoding windows-1252 for a plain Windows "
    'file, --encoding utf-16 for "Unicode text".'
)
NOT_TEXT = f"This is not UTF-8 text. {NAME_THE_ENCODING}"
_HEAD_CHARACTERS = 64 * 1024


@dataclass(frozen=True, slots=True)
class Record:
    """One memory as a file gives it. The daemon checks the fields."""

    line: int
    fields: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Problem:
    line: int
    message: str
    is_warning: bool = False  # Something was left out, and there may be nothing to mend.


Item = Record | Problem


@dataclass(frozen=True, kw_only=True)
class Conventions:
    """What the user says of their files, since a file doesn't."""

    encoding: str = UTF_8
    day_first: bool | None = None
    zone: tzinfo | None = None  # None is the system's.


@dataclass(frozen=True)
class Source:
    """A file that can be read more than once."""

    path: Path
    conventions: Conventions

    def text(self, newline: str | None = None) -> IO[str]:
        """Bytes that aren't text become surrogates, so that they fail only their own record."""
        encoding = self.conventions.encoding
        return self.path.open(encoding=encoding, errors="surrogateescape", newline=newline)

    @cached_property
    def head(self) -> str:
        with self.text() as text:
            return text.read(_HEAD_CHARACTERS).lstrip()


@dataclass(frozen=True, kw_only=True)
class Format:
    name: str
    suffixes: tuple[str, ...] = ()
    recognises: Callable[[Source], bool] = lambda _: False  # By what the file holds.
    read: Callable[[Source], Iterator[Item]]
    place: str = "line"  # What a record's number counts.
    operation: str = "import"


def id_from(*content: object) -> str:
    """An id for a record, where only a part of it says which record it is."""
    return hashlib.blake2b(json.dumps(content).encode(), digest_size=16).hexdigest()
