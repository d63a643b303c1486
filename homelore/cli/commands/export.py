"""JSON Lines loses nothing, and `import` reads it back with its ids, history and archive. Markdown
is for reading, and iCalendar puts the family's dates in a calendar. Other members' private
memories are left out: they export their own with --as, and `backup` copies everything."""

import argparse
import json
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import msgspec
from msgspec.structs import replace

from homelore.cli import options as flags
from homelore.cli.daemon_calls import Calls, settings_for
from homelore.cli.terminal import GREEN, Terminal, neutralised
from homelore.cli.waiting import progress_bar
from homelore.exporters import markdown
from homelore.exporters.calendar import as_icalendar
from homelore.exporters.files import write_file, write_folder
from homelore.schema import limits
from homelore.schema.exports import MemoriesPage, Outline
from homelore.schema.replies import MemoryShown, ProfileShown

_BY_SUFFIX = {".jsonl": "jsonl", ".md": "markdown", ".ics": "ics"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=list(_BY_SUFFIX.values()),
        help="default: by the suffix of --output, else jsonl",
    )
    parser.add_argument(
        "--output",
        "-o",
        type=flags.path,
        metavar="PATH",
        help="a new file, or for Markdown a new folder (default: standard output)",
    )
    flags.add_database(parser)
    flags.add_member(parser)


def run(options: argparse.Namespace) -> int:
    output = Path(options.output) if options.output not in (None, "-") else None
    by_suffix = _BY_SUFFIX.get(output.suffix.lower()) if output else None
    kind = options.format or by_suffix or "jsonl"
    with Calls(settings_for(options), options.member) as daemon:
        if output is None:
            sys.stdout.writelines(_WRITERS[kind](daemon))
            return 0
        if kind == "markdown" and not by_suffix:
            write_folder(output, ((name, _headed(text)) for name, text in _pages(daemon)))
        else:
            write_file(output, _WRITERS[kind](daemon))
    Terminal(sys.stderr).line(f"Exported to {output}.", GREEN)
    return 0


def _json_lines(daemon: Calls) -> Iterator[str]:
    page: dict[str, object] = {}
    with progress_bar("Exporting", None, unit="lines") as bar:
        while True:
            reply = daemon.call("export", page)
            for line in reply["lines"]:
                yield f"{neutralised(json.dumps(line, ensure_ascii=False))}\n"  # As JSON escapes.
            bar.update(len(reply["lines"]))
            if "cursor" not in reply:
                return
            page = {"cursor": reply["cursor"]}


def _icalendar(daemon: Calls) -> Iterator[str]:
    yield as_icalendar(_outline(daemon).dates)


def _one_document(daemon: Calls) -> Iterator[str]:
    return _headed(chain.from_iterable(text for _, text in _pages(daemon)))


_WRITERS = {"jsonl": _json_lines, "markdown": _one_document, "ics": _icalendar}


def _headed(pieces: Iterator[str]) -> Iterator[str]:
    return chain([markdown.FRONT_MATTER], map(neutralised, pieces))


def _outline(daemon: Calls) -> Outline:
    return msgspec.convert(daemon.call("export_outline", {}), Outline)


def _pages(daemon: Calls) -> Iterator[markdown.Page]:
    outline = _outline(daemon)
    profiles = (_profile(daemon, person) for person in outline.people)
    yield from markdown.pages(outline.dates, (p for p in profiles if p.found), _memories(daemon))


def _profile(daemon: Calls, person: str) -> ProfileShown:
    def page(cursor: str | None) -> ProfileShown:
        arguments = {"name": person, "limit": limits.LIST_ITEMS, "cursor": cursor}
        return msgspec.convert(daemon.call("profile", arguments), ProfileShown)

    first = last = page(None)
    memories = list(first.memories)
    while last.cursor:
        last = page(last.cursor)
        memories += last.memories
    return replace(first, memories=tuple(reversed(memories)))


def _memories(daemon: Calls) -> Iterator[MemoryShown]:
    cursor = None
    while True:
        page = msgspec.convert(daemon.call("export_memories", {"cursor": cursor}), MemoriesPage)
        yield from page.result
        if not (cursor := page.cursor):
            return
