"""A Markdown or text file as its front matter and a stream of blocks, in the writer's own words."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import yaml
from markdown_it import MarkdownIt

from homelore.errors import InvalidError
from homelore.importers.records import Source

_LINES_AT_ONCE = 2_000
_parser = MarkdownIt().disable("inline")


class Block(NamedTuple):
    kind: str  # heading, paragraph, bullet_list, fence, ...
    line: int
    lines: list[str]
    level: int = 0  # Of a heading.


def front_matter(source: Source) -> tuple[dict[str, Any], int]:
    """Its properties, all as text and with names in lower case, and how many lines it takes."""
    with source.text() as text:
        lines = [line.rstrip() for line in islice(text, _LINES_AT_ONCE)]
    start = next((number for number, line in enumerate(lines) if line), 0) + 1
    if lines[start - 1 : start] != ["---"] or "---" not in lines[start:]:
        return {}, 0
    end = lines.index("---", start)
    try:
        found = yaml.load("\n".join(lines[start:end]), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        cause = getattr(error, "problem", None) or "it is not UTF-8 text"
        raise InvalidError(
            f"The front matter is not valid YAML: {cause}. Mend it, since it may date the notes."
        ) from None
    if not isinstance(found, dict):  # Only some text between two rules.
        return {}, 0
    return {name.lower(): value for name, value in found.items()}, end + 1


def blocks(source: Source, skip: int) -> Iterator[Block]:
    with source.text() as text:
        # Text pasted from a web page has no-break spaces, which would hide a heading.
        unread = (line.replace("\xa0", " ").rstrip() for line in islice(text, skip, None))
        first, lines = skip + 1, list(islice(unread, _LINES_AT_ONCE))
        while lines:
            found, taken = _parse(first, lines), len(lines)
            more = list(islice(unread, _LINES_AT_ONCE))
            if more and len(found) > 1:  # The last block may go on.
                taken = found.pop().line - first
            yield from found
            first, lines = first + taken, lines[taken:] + more


def _parse(first: int, lines: list[str]) -> list[Block]:
    tokens = _parser.parse("\n".join(lines))
    found = []
    for position, token in enumerate(tokens):
        if token.level or not token.map or token.type == "hr":
            continue
        start, end = token.map
        if token.type == "heading_open":
            words = tokens[position + 1].content.split("\n")
            found.append(Block("heading", first + start, words, int(token.tag[1])))
        else:
            found.append(Block(token.type.removesuffix("_open"), first + start, lines[start:end]))
    return found
