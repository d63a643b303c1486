"""Labelled households and conversations, loaded into this process."""

import json
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path
from typing import Any

from homelore.household import Household
from homelore.indexes.memory import Memory
from homelore.models.embedder import Embedder
from homelore.operations import perform
from homelore.operations.caller import Caller
from homelore.schema.limits import LIST_ITEMS
from homelore.schema.notes import Structure

Row = dict[str, Any]

KINDS = ("told", "text", "talk")


@dataclass
class Sample:
    name: str
    kind: str
    caller: Caller
    questions: list[Row]


def quotes(memory: Memory, pieces: list[str]) -> bool:
    return any(piece in memory.note.text for piece in pieces)


def load(
    folder: Path, embedder: Embedder, scratch: Path, kinds: tuple[str, ...] = KINDS
) -> list[Sample]:
    """A household comes twice: with its structure, and as text alone."""
    told = next((f for f in (folder / "told.jsonl", folder / "notes.jsonl") if f.exists()), None)
    notes = _rows(told or folder / "memories.jsonl")
    plain = [{k: v for k, v in n.items() if k not in Structure.__struct_fields__} for n in notes]
    samples = []
    for kind, rows in ({"told": notes, "text": plain} if told else {"talk": notes}).items():
        if kind not in kinds:
            continue
        household = Household(scratch / f"{folder.name}-{kind}.db")
        caller = Caller(household=household, name="nobody", zone=UTC)
        records = [{"line": line, "fields": row} for line, row in enumerate(rows, 1)]
        for start in range(0, len(records), LIST_ITEMS):
            perform(caller, "import", {"records": records[start : start + LIST_ITEMS]})
        household.use_embedder(embedder)
        household.embed(list(household.memories.values()))
        samples.append(Sample(folder.name, kind, caller, _rows(folder / "questions.jsonl")))
    return samples


def _rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]
