"""The arguments and results of the operations on recorded conversations."""

from typing import Annotated

from msgspec import Meta

from homelore.schema import limits
from homelore.schema.notes import Name, Record, Value
from homelore.schema.requests import Limit, Request, Text


class Spoken(Request, frozen=True, kw_only=True):
    role: Annotated[str, Meta(pattern="^(user|assistant)$", description="user or assistant")]
    text: Text
    at: Annotated[Name | None, Meta(description="ISO 8601; now if left out or unreadable")] = None
    occurrence: Annotated[
        int, Meta(ge=1, le=10**9, description="The nth time that this role says this text")
    ] = 1


class Ingest(Request, frozen=True, kw_only=True):
    client: Name
    source_id: Annotated[Name, Meta(description="The client's own id for the conversation")]
    messages: Annotated[tuple[Spoken, ...], Meta(min_length=1, max_length=limits.LIST_ITEMS)]
    project: Value | None = None


class ListConversations(Request, frozen=True, kw_only=True):
    limit: Limit = 20
    cursor: Name | None = None


class ShowConversation(Request, frozen=True, kw_only=True):
    id: Name
    skip: Annotated[int, Meta(ge=0, le=10**9, description="Messages to pass over")] = 0


class Ingested(Record, frozen=True):
    id: str
    added: int


class ConversationShown(Record, frozen=True):
    id: str
    client: str
    started: str
    messages: int
    opening: str
    project: str | None = None


class ConversationsListed(Record, frozen=True):
    result: tuple[ConversationShown, ...]
    cursor: str | None = None


class MessageShown(Record, frozen=True):
    role: str
    text: str
    at: str


class Transcript(Record, frozen=True):
    result: tuple[MessageShown, ...]
    more: str | None = None
