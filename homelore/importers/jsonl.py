"""JSON Lines: one memory on each line, as `remember`'s arguments plus `created_at` and `id`."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

import msgspec

from homelore.importers.records import Format, Problem, Record
from homelore.schema import limits

LINE_CHARACTERS = limits.MESSAGE_BYTES
_EXAMPLE = '{"text": "Mia took up the cello"}'
_AN_ARRAY = (
    "The file is one JSON array, so none of it was read. "
    "Put each memory on a line of its own: jq -c '.[]' FILE | homelore import -"
)
_BLANK = " \t\n\N{NO-BREAK SPACE}\N{BYTE ORDER MARK}"  # Joined files have a mark at each seam.


def read(file: IO[bytes]) -> Iterator[Record | Problem]:
    # Bytes that aren't UTF-8 become surrogates, so that they fail only their own line.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape")
    try:
        for number, line in enumerate(_bounded_lines(text), start=1):
            if line is None:
                yield Problem(
                    number,
                    f"The line is longer than {LINE_CHARACTERS:,} characters. "
                    "Put each memory on a line of its own.",
                )
            elif number == 1 and line.strip(_BLANK) == "[":
                yield Problem(number, _AN_ARRAY)  # Once, and not for each line of it.
                return
            elif line.strip(_BLANK):
                yield _parse(number, line.strip(_BLANK))
    finally:
        if not text.closed:
            text.detach()


def _bounded_lines(text: IO[str]) -> Iterator[str | None]:
    """Each line, or None for an overlong one, which is passed over a piece at a time."""
    while line := text.readline(LINE_CHARACTERS + 1):
        if line.endswith("\n") or len(line) <= LINE_CHARACTERS:
            yield line
            continue
        while line and not line.endswith("\n"):
            line = text.readline(io.DEFAULT_BUFFER_SIZE)
        yield None


def _parse(number: int, line: str) -> Record | Problem:
    try:
        fields = msgspec.json.decode(line)
    except UnicodeError:
        return Problem(number, "The line is not UTF-8 text. Save the file as UTF-8.")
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


def _starts_with_an_object(head: bytes) -> bool:
    return head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")


JSON_LINES = Format(
    name="JSON Lines",
    suffixes=(".jsonl", ".ndjson"),
    recognises=_starts_with_an_object,
    read=read,
)
