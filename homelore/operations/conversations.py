"""Recording conversations. Each is its member's alone, and is kept apart from the memories."""

from datetime import UTC, datetime

from homelore.errors import ForbiddenError, NotFoundError
from homelore.log.conversations import Message, Source
from homelore.operations.caller import Caller
from homelore.operations.presenting import ROOM, fitting
from homelore.operations.table import operation
from homelore.schema import limits
from homelore.schema.conversations import (
    ConversationShown,
    ConversationsListed,
    Ingest,
    Ingested,
    ListConversations,
    MessageShown,
    ShowConversation,
    Transcript,
)
from homelore.schema.replies import Forgotten
from homelore.schema.requests import ById
from homelore.understanding.redaction import without_briefings, without_secrets


@operation("ingest", writes=True)
def ingest(caller: Caller, request: Ingest) -> Ingested:
    """Record messages of a conversation, privately. Secrets are redacted and Homelore's own
    context is dropped first. A message that was sent before is skipped."""
    _require_unconfined(caller)
    messages = [
        Message(spoken.role, text, _instant(spoken.at, caller), spoken.occurrence)
        for spoken in request.messages
        if (text := without_secrets(without_briefings(spoken.text)))
    ]
    project = request.project and without_secrets(request.project)
    source = Source(caller.member, request.client, request.source_id, project)
    return Ingested(*caller.household.conversations.add(source, messages))


@operation("list_conversations")
def list_conversations(caller: Caller, request: ListConversations) -> ConversationsListed:
    """List your recorded conversations, newest first. Pass the reply's cursor for the next page."""
    _require_unconfined(caller)
    found = caller.household.conversations.newest(caller.member, request.cursor, request.limit + 1)
    shown = tuple(ConversationShown(*heading) for heading in found[: request.limit])
    return ConversationsListed(shown, shown[-1].id if len(shown) < len(found) else None)


@operation("show_conversation")
def show_conversation(caller: Caller, request: ShowConversation) -> Transcript:
    """What was said in one of your recorded conversations."""
    _require_own(caller, request.id)
    found = caller.household.conversations.messages(request.id, request.skip, limits.LIST_ITEMS + 1)
    messages = (MessageShown(m.role, m.text, m.at) for m in found[: limits.LIST_ITEMS])
    shown = fitting(messages, ROOM, at_least=1)
    more = f"More follows: ask again with skip {request.skip + len(shown)}."
    return Transcript(shown, more if len(shown) < len(found) else None)


@operation("erase_conversation", writes=True, destructive=True)
def erase_conversation(caller: Caller, request: ById) -> Forgotten:
    """Delete one of your recorded conversations for good. It is never recorded again."""
    _require_own(caller, request.id)
    with caller.household.copying:
        caller.household.conversations.erase(request.id)
        caller.household.note_erasures()
        caller.household.database.scrub()
    return Forgotten(True)


def _require_unconfined(caller: Caller) -> None:
    if caller.categories is not None:
        raise ForbiddenError(
            "Conversations are in no category, so this connection can't use them. "
            "Connect without --categories."
        )


def _require_own(caller: Caller, conversation: str) -> None:
    _require_unconfined(caller)
    if not caller.household.conversations.belongs_to(conversation, caller.member):
        raise NotFoundError(
            f"There is no conversation {conversation!r}. Find its id with list_conversations."
        )


def _instant(written: str | None, caller: Caller) -> str:
    try:
        moment = datetime.fromisoformat(written or "")
        moment = moment.replace(tzinfo=moment.tzinfo or caller.zone).astimezone(UTC)
    except (ValueError, OverflowError):
        moment = caller.now().astimezone(UTC)
    return moment.isoformat(timespec="seconds")
