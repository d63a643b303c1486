"""JSON Lines: one memory on each line, as `remember`'s arguments plus `created_at` and `id`."""

import io
import re
from collections.abc import Iterator
from typing import IO, NamedTuple

import msgspec

from homelore.importers.records import NOT_TEXT, Format, Item, Problem, Record, Source
from homelore.schema import limits

LINE_CHARACTERS = limits.MESSAGE_BYTES
_EXAMPLE = '{"text": "Mia took up the cello"}'
_NOT_LINES = {
    "[": "The file is one JSON array, so none of it was read. "
    "Put each memory on a line of its own: jq -c '.[]' FILE | homelore import -",
    "{": "The file spreads its objects over many lines, so none of it was read. "
    "Put each on a line of its own: jq -c . FILE | homelore import -",
}
_BLANK = " \t\n\N{NO-BREAK SPACE}\N{BYTE ORDER MARK}"  # Joined files have a mark at each seam.


class Line(NamedTuple):
    number: int
    text: str


def read(text: IO[str]) -> Iterator[Item]:
    for line in lines(text):
        if isinstance(line, Problem):
            yield line
        elif line.number == 1 and line.text in _NOT_LINES:
            yield Problem(1, _NOT_LINES[line.text])  # Once, and not for each line of it.
            return
        else:
            yield _parse(*line)


def lines(text: IO[str]) -> Iterator[Line | Problem]:
    """Those that hold anything."""
    for number, line in enumerate(_bounded_lines(text), start=1):
        if line is None:
            yield Problem(
                number,
                f"The line is longer than {LINE_CHARACTERS:,} characters. "
                "Put each memory on a line of its own.",
            )
        elif line.strip(_BLANK):
            yield Line(number, line.strip(_BLANK))


def _bounded_lines(text: IO[str]) -> Iterator[str | None]:
    """Each line, or None for an overlong one, which is passed over a piece at a time."""
    while line := text.readline(LINE_CHARACTERS + 1):
        if line.endswith("\n") or len(line) <= LINE_CHARACTERS:
            yield line
            continue
        while line and not line.endswith("\n"):
            line = text.readline(io.DEFAULT_BUFFER_SIZE)
        yield None


def _parse(number: int, line: str) -> Item:
    try:
        fields = msgspec.json.decode(line)
    except UnicodeError:
        return Problem(number, NOT_TEXT)
    except RecursionError:
        return Problem(number, f"The line is nested too deeply. A memory looks like {_EXAMPLE}.")
    except msgspec.DecodeError as error:
        cause = str(error).removeprefix("JSON is malformed: ")
        return Problem(
            number, f"Not valid JSON: {cause}. Write one whole object on each line: {_EXAMPLE}."
        )
    if not isinstance(fields, dict):
        return Problem(number, f"Not a JSON object. Write one object on each line: {_EXAMPLE}.")
    return Record(number, fields)


def _read_source(source: Source) -> Iterator[Item]:
    with source.text() as text:
        yield from read(text)


JSON_LINES = Format(
    name="JSON Lines",
    suffixes=(".jsonl", ".ndjson"),
    recognises=lambda source: bool(re.match(r'\{\s*"', source.head)),
    read=_read_source,
)
