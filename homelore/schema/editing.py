"""The arguments and results of the operations that put things right by hand."""

from typing import Annotated

from msgspec import Meta

from homelore.schema.notes import Name, Record
from homelore.schema.requests import Limit, Request


class Edited(Record, frozen=True):
    entry: str  # What `undo` takes.
    done: str
    private: bool = False  # It rests on a private memory, so nobody else sees its effect.


class History(Request, frozen=True, kw_only=True):
    edits: Annotated[bool, Meta(description="Leave out plain saves")] = False
    limit: Limit = 20
    cursor: Name | None = None


class EntryShown(Record, frozen=True):
    entry: str
    kind: str
    at: str
    member: str
    what: str
    undone: bool = False


class HistoryShown(Record, frozen=True):
    result: tuple[EntryShown, ...]
    cursor: str | None = None
