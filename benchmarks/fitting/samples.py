"""Labelled households and conversations, loaded into this process."""

import json
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from homelore.household import Household
from homelore.indexes.memory import Memory
from homelore.models.embedder import Embedder
from homelore.operations import perform
from homelore.operations.caller import Caller
from homelore.schema.limits import LIST_ITEMS
from homelore.schema.notes import Structure

Row = dict[str, Any]

KINDS = ("told", "text", "part", "talk")
_PARTS = 12


@dataclass
class Sample:
    name: str
    kind: str
    caller: Caller
    questions: list[Row]

    def holds(self, pieces: list[str]) -> bool:
        return any(quotes(memory, pieces) for memory in self.caller.household.memories.values())


def quotes(memory: Memory, pieces: list[str]) -> bool:
    return any(piece in memory.note.text for piece in pieces)


def load(
    folder: Path, embedder: Embedder, scratch: Path, kinds: tuple[str, ...] = KINDS
) -> list[Sample]:
    """A household comes with its structure, as text alone, and as text dealt into small parts.

    The parts stand for a new user's few notes, where any two are each other's nearest.
    """
    told = next((f for f in (folder / "told.jsonl", folder / "notes.jsonl") if f.exists()), None)
    notes = _rows(told or folder / "memories.jsonl")
    plain = [{k: v for k, v in n.items() if k not in Structure.__struct_fields__} for n in notes]
    parts = [("part", plain[start::_PARTS]) for start in range(_PARTS)]
    versions = [("told", notes), ("text", plain), *parts] if told else [("talk", notes)]
    questions = _rows(folder / "questions.jsonl")
    return [
        Sample(folder.name, kind, _import(rows, embedder, Path(mkdtemp(dir=scratch))), questions)
        for kind, rows in versions
        if kind in kinds
    ]


def _import(rows: list[Row], embedder: Embedder, folder: Path) -> Caller:
    household = Household(folder / "sample.db")
    caller = Caller(household=household, name="nobody", zone=UTC)
    records = [{"line": line, "fields": row} for line, row in enumerate(rows, 1)]
    for start in range(0, len(records), LIST_ITEMS):
        perform(caller, "import", {"records": records[start : start + LIST_ITEMS]})
    household.use_embedder(embedder)
    household.embed(list(household.memories.values()))
    return caller


def _rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]
