"""The memory.jsonl of the MCP reference memory server. An observation or a relation is a note."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from homelore.importers import jsonl
from homelore.importers.records import Format, Item, Problem, Record, Source

_ITS_USER = "default_user"  # What the server's suggested prompt calls whoever is speaking.
_ITS_FIELDS = re.compile(r'(?<!\\)"(?:entityType|relationType)"\s*:')


class _Entity(msgspec.Struct, tag="entity", rename="camel"):
    name: str
    entity_type: str | None = None
    observations: list[str] | None = None


class _Relation(msgspec.Struct, tag="relation", rename="camel"):
    subject: str = msgspec.field(name="from")
    to: str
    relation_type: str


def read(source: Source) -> Iterator[Item]:
    with source.text() as text:
        for line in jsonl.lines(text):
            if isinstance(line, Problem):
                yield line
                continue
            try:
                for value in _values(line.text):
                    item = msgspec.convert(value, _Entity | _Relation)
                    yield from (Record(line.number, fields) for fields in _notes(item))
            except (ValueError, msgspec.ValidationError, RecursionError) as error:
                message = f"Not an entity or a relation: {error}. Mend or remove the line."
                yield Problem(line.number, message)


def _values(line: str) -> Iterator[object]:
    """The server has been known to write two objects on one line."""
    while line:
        value, end = json.JSONDecoder().raw_decode(line)
        yield value
        line = line[end:].lstrip()


def _notes(item: _Entity | _Relation) -> Iterator[dict[str, Any]]:
    if isinstance(item, _Relation):
        subject, target = _name(item.subject), _name(item.to)
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", item.relation_type).lower().split()
        relation = {"subject": subject, "label": "_".join(words), "object": target}
        yield {"text": f"{subject}: {' '.join(words)} {target}", "relations": [relation]}
        return
    name = _name(item.name)
    observations = [text.strip() for text in item.observations or () if text.strip()]
    for observation in dict.fromkeys(observations or [item.entity_type or "known by name"]):
        entity = {"name": name, "type": item.entity_type}
        yield {"text": f"{name}: {observation}", "entities": [entity]}


def _name(written: str) -> str:
    return "Me" if written == _ITS_USER else " ".join(written.replace("_", " ").split())


def _is_its_graph(source: Source) -> bool:
    first_line = source.head.partition("\n")[0]
    return source.head.startswith("{") and bool(
        _ITS_FIELDS.search(source.head) and '"text":' not in first_line
    )


MEMORY_SERVER = Format(name="the MCP memory server's file", recognises=_is_its_graph, read=read)
