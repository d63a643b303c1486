"""What every file reader yields, and what it must offer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any


@dataclass(frozen=True, slots=True)
class Record:
    """One memory as a file gives it. The daemon checks the fields."""

    line: int
    fields: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Problem:
    line: int
    message: str


@dataclass(frozen=True, kw_only=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    recognises: Callable[[bytes], bool]  # By a file's first bytes, when its suffix says nothing.
    read: Callable[[IO[bytes]], Iterator[Record | Problem]]  # Streams, and leaves the file open.
