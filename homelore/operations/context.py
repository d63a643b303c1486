"""What an assistant should know as a conversation starts."""

import heapq
from collections.abc import Iterable
from datetime import timedelta
from pathlib import PurePath
from weakref import WeakKeyDictionary

from homelore.indexes import standing
from homelore.indexes.memory import Memory
from homelore.indexes.view import View
from homelore.operations.caller import Caller
from homelore.operations.dates import occurrences
from homelore.operations.introducing import introductions
from homelore.operations.presenting import fitting, show, size
from homelore.operations.table import operation
from homelore.schema.notes import DEFAULT_PRIORITY
from homelore.schema.periods import Period
from homelore.schema.replies import Context, MemoryShown
from homelore.schema.requests import GetContext
from homelore.understanding.words import key_terms

DAYS_AHEAD = 30
_SECTION_CHARACTERS = 2_400
_LONGEST_NOTE = _SECTION_CHARACTERS // 2
_MOST_MEMORIES = 8

# Someone waits for this at every start, and mostly nothing has changed since the last one.
_last_told: WeakKeyDictionary[View, tuple[object, Context]] = WeakKeyDictionary()


@operation("get_context", tool_set="core")
def get_context(caller: Caller, request: GetContext) -> Context:
    """Who is who in the family, the dates coming up, and the most important and most recent
    memories. Call it once as a conversation starts, unless you were already given it."""
    with caller.looking() as view:
        changes = (caller.household.catalog.changes, view.vectors.changes)
        occasion = (changes, caller.today(), caller.name, request.project)
        if view not in _last_told or _last_told[view][0] != occasion:
            _last_told[view] = (occasion, _gather(caller, view, request.project))
        return _last_told[view][1]


def project_name(project: str) -> str:
    return PurePath(project).name.removesuffix(".git")


def _gather(caller: Caller, view: View, project: str | None) -> Context:
    moment = caller.moment()
    told: set[str] = set()

    def section(memories: Iterable[Memory], *, even_if_partly: bool = False) -> list[MemoryShown]:
        kept: list[MemoryShown] = []
        room = _SECTION_CHARACTERS
        for memory in memories:
            if memory.id in told or len(memory.note.text) > _LONGEST_NOTE:
                continue
            shown = show(memory, view, moment)
            holds = not shown.superseded_by or (even_if_partly and partly_holds(memory))
            if holds and size(shown) <= room:
                kept.append(shown)
                told.add(memory.id)
                room -= size(shown)
            if len(kept) == _MOST_MEMORIES:
                break
        return kept

    def partly_holds(memory: Memory) -> bool:
        """An allergy still matters when the pen that the same note speaks of has been moved."""
        changed = len(standing.changes(view, memory, moment))
        return 0 < changed < len(standing.statements(view, memory))

    memories = view.memories.values()
    raised = [memory for memory in memories if memory.priority > DEFAULT_PRIORITY]
    important = section(_foremost(raised), even_if_partly=True)
    about_project = section(_foremost(_naming(project, view, caller) if project else []))
    recent = section(heapq.nlargest(2 * _MOST_MEMORIES, memories, key=lambda m: m.said))
    window = Period(moment.day, moment.day + timedelta(DAYS_AHEAD))
    coming = occurrences(view, window)
    dates = fitting(coming, _SECTION_CHARACTERS)
    return Context(
        today=moment.day.isoformat(),
        user=caller.name,
        people=fitting(introductions(view, moment), _SECTION_CHARACTERS),
        dates=dates,
        important=tuple(important),
        project=tuple(about_project),
        recent=tuple(recent),
        more="More dates follow: call upcoming_dates." if len(dates) < len(coming) else None,
    )


def _foremost(memories: list[Memory]) -> list[Memory]:
    return heapq.nlargest(4 * _MOST_MEMORIES, memories, key=lambda m: (m.priority, m.said))


def _naming(project: str, view: View, caller: Caller) -> list[Memory]:
    """The memories that have every word of the project's name."""
    terms = key_terms(project_name(project))[:8]
    having = [set(caller.household.text.slots_with(term).tolist()) for term in terms]
    slots = set.intersection(*having) if having else set()
    return [view.memories[slot] for slot in slots if slot in view.memories]
