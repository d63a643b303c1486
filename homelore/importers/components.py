"""Cutting a vCard or iCalendar file into its cards or events, so that each is parsed alone."""

from collections.abc import Iterator
from typing import IO, NamedTuple

from homelore.importers.records import Problem, Source


class Component(NamedTuple):
    line: int
    text: str


def components(source: Source, kind: str) -> Iterator[Component | Problem]:
    begin, end = f"BEGIN:{kind}", f"END:{kind}"
    unfinished = f"This {begin} has no {end}, so it is cut short. Export the file again."
    start = 0
    lines: list[str] = []
    with source.text(newline="") as text:
        for number, line in enumerate(_lines(text), start=1):
            # Joined files have a mark at each seam. A space at the start would be a folded line.
            marker = line.rstrip().lstrip("\N{BYTE ORDER MARK}").upper()
            if lines and not line[0].isspace():  # Spaces at a line's end count only in a fold.
                lines[-1] = f"{lines[-1].rstrip()}\n"
            if marker == begin:
                if start:
                    yield Problem(start, unfinished)
                start, lines = number, [f"{begin}\n"]
            elif start and marker == end:
                yield Component(start, "".join([*lines, f"{end}\n"]))
                start = 0
            elif start:
                lines.append(line)
            elif marker == end:
                yield Problem(number, f"This {end} has no {begin}. Export the file again.")
    if start:
        yield Problem(start, unfinished)


def _lines(text: IO[str]) -> Iterator[str]:
    """Some iPhone exports end each line in CR CR LF. As two endings, it would break every fold."""
    previous = ""
    for line in text:
        if not (line == "\r\n" and previous.endswith("\r")):
            yield line.rstrip("\r\n") + "\n"
        previous = line
