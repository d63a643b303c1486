"""Storing a batch of records that a client has read from a file."""

from datetime import datetime, time
from typing import Any

from msgspec.structs import asdict

from homelore.errors import ForbiddenError, InvalidError
from homelore.log.entries import Draft
from homelore.operations.arguments import argument_names, parse_arguments
from homelore.operations.caller import Caller
from homelore.operations.drafting import Drafter
from homelore.operations.table import operation
from homelore.schema.notes import Note
from homelore.schema.replies import Imported, LineProblem
from homelore.schema.requests import Import, ImportedNote, ImportRecord
from homelore.understanding.when import parse_moment


@operation("import", writes=True)
def import_records(caller: Caller, request: Import) -> Imported:
    """Store a batch of records, each with remember's arguments and created_at, in one
    transaction. A record that was imported before is skipped, and a bad one fails alone."""
    household = caller.household
    drafts: list[Draft] = []
    errors: list[LineProblem] = []
    warnings: list[LineProblem] = []
    with household.writing:
        keys: set[bytes | None] = set()
        for record in request.records:
            try:
                draft, cautions = _draft(caller, record, request.author)
            except (InvalidError, ForbiddenError) as error:
                errors.append(LineProblem(record.line, str(error)))
                continue
            assert draft.import_key
            if request.again or not (
                draft.import_key in keys or household.log.has_imported(draft.import_key)
            ):
                keys.add(draft.import_key)
                drafts.append(draft)
                warnings += (LineProblem(record.line, caution) for caution in cautions)
        if drafts and not request.dry_run:
            household.append(caller.stamp(), drafts)
    skipped = len(request.records) - len(drafts) - len(errors)
    return Imported(len(drafts), skipped, tuple(errors), tuple(warnings))


def _draft(
    caller: Caller, record: ImportRecord, default_author: str | None
) -> tuple[Draft, list[str]]:
    known = argument_names(ImportedNote)
    fields = {
        name.strip().lower().replace(" ", "_"): value for name, value in record.fields.items()
    }
    line, set_aside = parse_arguments({n: v for n, v in fields.items() if n in known}, ImportedNote)
    ignored = [
        f"The field {name[:80]!r} is unknown, and was left out."
        for name in fields
        if name not in known
    ]
    author = line.author or default_author
    created_at = parse_moment(line.created_at, "created_at") if line.created_at else None
    given: dict[str, Any] = asdict(line) | {
        "author": author or caller.name,
        "created_at": _said_at(created_at, caller),
    }
    source_id = given.pop("id")
    timed = created_at is not None and created_at.time() != time.min
    drafter = Drafter(caller, Note(**given, time_given=timed))
    note = drafter.note
    # Never the path or the line, which change, nor the zone, so that a move doubles nothing.
    identity = (
        [source_id]
        if source_id
        else [
            author,
            note.text,
            line.event_date and note.event_date,
            created_at and created_at.isoformat(),
            record.occurrence,
        ]
    )
    # Whether a key is known must say nothing of what the caller may not see.
    key = caller.household.log.import_key(
        note.private and caller.member, caller.categories, *identity
    )
    return Draft("remember", note, import_key=key), [*set_aside, *drafter.warnings, *ignored]


def _said_at(created_at: datetime | None, caller: Caller) -> datetime:
    if created_at is None:
        return caller.now().replace(microsecond=0)
    if created_at.tzinfo is None:
        return created_at.replace(tzinfo=caller.zone)
    # UTC is how programs write instants. Any other offset is the writer's own, and so is its day.
    return created_at if created_at.utcoffset() else created_at.astimezone(caller.zone)
