"""Finding memories: by a question, by filters, or by id."""

import heapq
from collections.abc import Iterable
from datetime import date

from msgspec.structs import asdict

from homelore.errors import InvalidError, UnavailableError
from homelore.indexes.memory import Memory
from homelore.indexes.timeline import AsOf
from homelore.indexes.view import View
from homelore.operations.caller import Caller
from homelore.operations.presenting import ambiguities, fitting, room_for, show, size, understood
from homelore.operations.table import operation
from homelore.schema.periods import Period
from homelore.schema.replies import Change, Detail, Listed, MemoryShown, Recalled
from homelore.schema.requests import ById, Dated, Filtered, ListMemories, Recall
from homelore.search.filters import Filters
from homelore.search.question import Question, analyse
from homelore.search.ranking import Hit, Ranked, rank
from homelore.understanding.references import Reference, name_key
from homelore.understanding.when import parse_period

_WORDS_ONLY = (
    "Only words were searched, as the embedding model is not ready. See `homelore status`."
)


@operation("recall", tool_set="core")
def recall(caller: Caller, request: Recall) -> Recalled:
    """Answer a question from the family's memory. Use it before you answer anything about them,
    their home or their past. The current value comes first; a memory with superseded_by has a
    fact that changed since. If confident is false, these are only the nearest notes: don't
    present them as the answer. With no query it lists the newest. For all about one person use
    profile; for what is coming up, upcoming_dates."""
    moment, filters = caller.moment(), _filters(caller, request)
    if request.as_of:
        moment = AsOf(parse_period(request.as_of, moment.day, "as_of").last, is_today=False)
        period = Period(filters.period.first, min(filters.period.last, moment.day))
        filters = filters._replace(period=period)
    question = ask(caller, request.query, request.asker) if request.query else None
    with caller.looking() as view:
        if question:
            text = caller.household.text
            ranked = rank(question, view, text, filters.mask(view), moment, request.limit)
        else:
            newest = _newest(view, _passing(view, filters), request.limit)
            ranked = Ranked([Hit(memory, 1) for memory in newest], confident=bool(newest))
        hits = [hit for hit in ranked.hits if hit.score >= request.threshold]
        ambiguous = ambiguities(question.ambiguous, view) if question else ()
        shown = (show(hit.memory, view, moment, hit.score if question else None) for hit in hits)
        result = fitting(shown, room_for(request.limit, 5) - size(ambiguous), at_least=1)
    left = len(hits) - len(result)
    degraded = question and not question.gist and caller.household.to_embed.progress.state != "off"
    return Recalled(
        result,
        confident=ranked.confident and bool(result),
        ambiguous=ambiguous,
        more=f"{left} more did not fit. Raise limit to get them." if left else None,
        notice=_WORDS_ONLY if degraded else None,
    )


@operation("list")
def list_memories(caller: Caller, request: ListMemories) -> Listed:
    """List memories, newest first. Pass the reply's cursor to get the next page."""
    filters = _filters(caller, request)
    with caller.looking() as view:
        slots: Iterable[int] = _passing(view, filters)
        if request.author:
            authors = view.directory.meant(Reference(name_key(request.author))).entities
            slots = [slot for slot in slots if view.links[slot].author in authors]
        return Listed(
            *page(caller, view, slots, request.cursor, request.limit, room_for(request.limit, 20))
        )


@operation("show")
def show_memory(caller: Caller, request: ById) -> Detail:
    """One memory in full: what was understood of it, and every change to it."""
    with caller.looking() as view:
        memory = caller.find(request.id, or_forgotten=True)
        shown = asdict(show(memory, view, caller.moment()))
        meaning = None if memory.forgotten else understood(memory, view)
    del shown["score"]
    history = (
        Change(
            entry.id,
            entry.kind,
            entry.at.isoformat(),
            entry.member,
            entry.note.text if entry.note else None,
        )
        for entry in caller.household.log.history(memory.id)
        # A version from while it was private, or outside the caller's silo, stays hidden.
        if entry.note is None or caller.scope.admits_note(entry.note, memory.member)
    )
    return Detail(
        **shown,
        created_at=memory.note.created_at.isoformat(),
        history=tuple(history),
        understood=meaning,
        forgotten=memory.forgotten,
    )


def ask(caller: Caller, query: str, asker: str | None) -> Question:
    """Make a question ready for ranking. The model runs outside the lock."""
    household = caller.household
    embedder = household.embedder()
    with caller.looking() as view:
        question = analyse(query, asker or caller.name, caller.today(), view)
    if embedder:
        try:
            question.embed(embedder)
        except UnavailableError:
            question.whole = question.gist = None
    return question


def between(caller: Caller, request: Dated) -> Period:
    today = caller.today()
    first = parse_period(request.since, today, "since").first if request.since else date.min
    last = parse_period(request.until, today, "until").last if request.until else date.max
    if first > last:
        raise InvalidError(f"since ({first}) is after until ({last}). Swap them.")
    return Period(first, last)


def page(
    caller: Caller, view: View, slots: Iterable[int], cursor: str | None, limit: int, room: int
) -> tuple[tuple[MemoryShown, ...], str | None]:
    """The newest memories after the cursor, and the next cursor if any are left."""
    if cursor:
        last = caller.household.memories.get(cursor)
        if last is None or not caller.scope.admits(last):
            raise InvalidError("That cursor is not one of ours. Start again without it.")
        slots = (slot for slot in slots if view.memories[slot].order < last.order)
    newest = _newest(view, slots, limit + 1)
    shown = fitting(
        (show(memory, view, caller.moment()) for memory in newest[:limit]), room, at_least=1
    )
    return shown, shown[-1].id if len(shown) < len(newest) else None


def _filters(caller: Caller, request: Filtered) -> Filters:
    return Filters(between(caller, request), request.category, request.tags)


def _passing(view: View, filters: Filters) -> list[int]:
    return list(map(int, view.columns.table().slots[filters.mask(view)]))


def _newest(view: View, slots: Iterable[int], count: int) -> list[Memory]:
    return heapq.nlargest(count, (view.memories[slot] for slot in slots), key=lambda m: m.order)
