"""Sending a conversation to the daemon, which redacts it and keeps only what it lacks."""

from __future__ import annotations

from pathlib import Path

from homelore.errors import InvalidError
from homelore.importers.transcripts import ASSISTANT, Said, read_transcript
from homelore.integrations.hooks.payloads import Payload, fit_to_send
from homelore.schema import limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# JSON may spend six bytes on a character, and half a message is left for the rest.
_BATCH_CHARACTERS = limits.MESSAGE_BYTES // 12


def ingest_requests(client: str, payload: Payload) -> Iterator[dict[str, object]]:
    if not payload.transcript:
        return
    about = {
        "client": client,
        "source_id": fit_to_send(payload.conversation or payload.transcript)[
            -limits.NAME_CHARACTERS :
        ],
        "project": payload.project(),
    }
    batch: list[dict[str, object]] = []
    characters = 0
    occurrences: dict[tuple[str, int], int] = {}
    for said in _everything_said(payload):
        text = fit_to_send(_cut(said.text))
        key = (said.role, hash(text))
        occurrences[key] = occurrences.get(key, 0) + 1
        if len(batch) == limits.LIST_ITEMS or characters + len(text) > _BATCH_CHARACTERS:
            yield {**about, "messages": batch}
            batch, characters = [], 0
        at = said.at and fit_to_send(said.at[: limits.NAME_CHARACTERS])
        batch.append({"role": said.role, "text": text, "at": at, "occurrence": occurrences[key]})
        characters += len(text)
    if not batch:
        raise InvalidError(f"No message could be read from {payload.transcript}.")
    yield {**about, "messages": batch}


def _everything_said(payload: Payload) -> Iterator[Said]:
    last = None
    for last in read_transcript(Path(payload.transcript)):
        yield last
    # As a turn ends, the transcript may not have its reply yet.
    reply = payload.last_reply.strip()
    if last and reply and (last.role, last.text) != (ASSISTANT, reply):
        yield Said(ASSISTANT, reply)


def _cut(text: str) -> str:
    """At a space, since half a secret might not be known for one."""
    if len(text) <= limits.TEXT_CHARACTERS:
        return text
    kept = text[: limits.TEXT_CHARACTERS - 2]
    *words, last_word = kept.rsplit(None, 1)
    return f"{words[0] if words else last_word} …"
