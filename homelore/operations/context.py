"""What an assistant should know as a conversation starts."""

import heapq
from datetime import timedelta
from pathlib import PurePath

from msgspec.structs import replace

from homelore.indexes.memory import Memory
from homelore.indexes.view import View
from homelore.operations.caller import Caller
from homelore.operations.dates import occurrences
from homelore.operations.presenting import candidate, fitting, show
from homelore.operations.table import operation
from homelore.schema.notes import DEFAULT_PRIORITY
from homelore.schema.periods import Period
from homelore.schema.replies import Candidate, Context, MemoryShown
from homelore.schema.requests import GetContext
from homelore.understanding.words import key_terms

_SECTION_CHARACTERS = 1_600  # Five of them stay within what clients take from a hook.
_DAYS_AHEAD = 30
_MOST_MEMORIES = 8


@operation("get_context", tool_set="core")
def get_context(caller: Caller, request: GetContext) -> Context:
    """Who is who in the family, the dates coming up, and the most important and most recent
    memories. Call it once as a conversation starts, unless you were already given it."""
    moment = caller.moment()
    with caller.looking() as view:
        told: set[str] = set()

        def section(memories: list[Memory]) -> tuple[MemoryShown, ...]:
            best = heapq.nlargest(4 * _MOST_MEMORIES, memories, key=lambda m: (m.priority, m.said))
            shown = (show(m, view, moment) for m in best if m.id not in told)
            current = [
                s for s in shown if not s.superseded_by and len(s.text) < _SECTION_CHARACTERS // 2
            ]
            kept = fitting(current[:_MOST_MEMORIES], _SECTION_CHARACTERS)
            told.update(memory.id for memory in kept)
            return kept

        memories = view.memories.values()
        window = Period(moment.day, moment.day + timedelta(_DAYS_AHEAD))
        return Context(
            today=moment.day.isoformat(),
            user=caller.name,
            people=fitting(_who_is_who(view), _SECTION_CHARACTERS),
            dates=fitting(occurrences(view, window), _SECTION_CHARACTERS),
            important=section([m for m in memories if m.priority > DEFAULT_PRIORITY]),
            project=section(_naming(request.project, view, caller) if request.project else []),
            recent=section(heapq.nlargest(_MOST_MEMORIES, memories, key=lambda m: m.said)),
        )


def _who_is_who(view: View) -> list[Candidate]:
    """The family first, then whoever comes up most."""
    directory = view.directory
    people = [
        who for who in directory.everyone() if directory.is_being(who.key) and view.knows(who.key)
    ]
    people.sort(
        key=lambda who: (
            not directory.names.is_close(who),
            -len(view.about.get(who.key, ())),
            who.first,
        )
    )
    found = []
    for who in people[:20]:
        shown = candidate(who.key, view)
        others = [name for name in who.names.values() if name not in who.name][:3]
        about = [shown.about, f"also called {', '.join(others)}" if others else None]
        found.append(replace(shown, about="; ".join(filter(None, about)) or None))
    return found


def _naming(project: str, view: View, caller: Caller) -> list[Memory]:
    """The memories that have every word of the project's name."""
    terms = key_terms(PurePath(project).name.removesuffix(".git"))[:8]
    having = [set(caller.household.text.slots_with(term).tolist()) for term in terms]
    slots = set.intersection(*having) if having else set()
    return [view.memories[slot] for slot in slots if slot in view.memories]
