"""What an assistant should know as a conversation starts."""

import heapq
from collections.abc import Iterable
from datetime import timedelta
from itertools import islice
from pathlib import PurePath
from weakref import WeakKeyDictionary

from homelore.indexes import standing
from homelore.indexes.memory import Memory
from homelore.indexes.timeline import AsOf
from homelore.indexes.view import View
from homelore.operations.caller import Caller
from homelore.operations.dates import occurrences
from homelore.operations.introducing import introductions
from homelore.operations.presenting import fitting, show
from homelore.operations.table import operation
from homelore.schema.notes import DEFAULT_PRIORITY
from homelore.schema.periods import Period
from homelore.schema.replies import Context, MemoryShown
from homelore.schema.requests import GetContext
from homelore.understanding.words import key_terms

DAYS_AHEAD = 30
_SECTION_CHARACTERS = 2_800
_LONGEST_NOTE = 1_000
_MOST_MEMORIES = 8


class _Outline:
    """What holds for every project. Someone waits for it, so it is kept until something changes."""

    def __init__(self, view: View, moment: AsOf, occasion: object) -> None:
        self.occasion = occasion
        self._moment = moment
        self._shown: dict[str, MemoryShown] = {}
        memories = view.memories.values()
        self.newest = heapq.nlargest(2 * _MOST_MEMORIES, memories, key=lambda m: m.said)
        self.people = fitting(introductions(view, moment), _SECTION_CHARACTERS)
        coming = occurrences(view, Period(moment.day, moment.day + timedelta(DAYS_AHEAD)))
        self.dates = fitting(coming, _SECTION_CHARACTERS)
        raised = _foremost([memory for memory in memories if memory.priority > DEFAULT_PRIORITY])
        vital = [m for m in raised if self._holds(m, view) or self._partly_holds(m, view)]
        self.important = _section([self._show(memory, view) for memory in vital])
        notices = []
        if len(self.dates) < len(coming):
            notices.append("More dates follow: call upcoming_dates.")
        if len(self.important) < len(vital):
            notices.append("Some important notes did not fit: call recall or profile.")
        self.more = " ".join(notices) or None

    def section(
        self, memories: list[Memory], view: View, told: tuple[MemoryShown, ...]
    ) -> tuple[MemoryShown, ...]:
        ids = {shown.id for shown in told}
        return _section(
            self._show(memory, view)
            for memory in memories
            if memory.id not in ids and self._holds(memory, view)
        )

    def _show(self, memory: Memory, view: View) -> MemoryShown:
        if memory.id not in self._shown:
            self._shown[memory.id] = show(memory, view, self._moment)
        return self._shown[memory.id]

    def _holds(self, memory: Memory, view: View) -> bool:
        return not self._show(memory, view).superseded_by

    def _partly_holds(self, memory: Memory, view: View) -> bool:
        """An allergy still matters when the pen that the same note speaks of has been moved."""
        changed = len(standing.changes(view, memory, self._moment))
        return 0 < changed < len(standing.statements(view, memory))


_outlines: WeakKeyDictionary[View, _Outline] = WeakKeyDictionary()


@operation("get_context", tool_set="core")
def get_context(caller: Caller, request: GetContext) -> Context:
    """Who is who in the family, the dates coming up, and the most important and most recent
    memories. Call it once as a conversation starts, unless you were already given it."""
    moment = caller.moment()
    with caller.looking() as view:
        occasion = (caller.household.catalog.changes, view.vectors.changes, moment.day)
        outline = _outlines.get(view)
        if outline is None or outline.occasion != occasion:
            outline = _outlines[view] = _Outline(view, moment, occasion)
        naming = _foremost(_naming(request.project, view, caller)) if request.project else []
        project = outline.section(naming, view, outline.important)
        recent = outline.section(_foremost(outline.newest), view, outline.important + project)
    return Context(
        today=moment.day.isoformat(),
        user=caller.name,
        people=outline.people,
        dates=outline.dates,
        important=outline.important,
        project=project,
        recent=recent,
        more=outline.more,
    )


def project_name(project: str) -> str:
    return PurePath(project).name.removesuffix(".git")


def _section(memories: Iterable[MemoryShown]) -> tuple[MemoryShown, ...]:
    """A long note is passed over rather than cut, since half of one may mislead."""
    short = (memory for memory in memories if len(memory.text) <= _LONGEST_NOTE)
    return fitting(islice(short, _MOST_MEMORIES), _SECTION_CHARACTERS)


def _foremost(memories: list[Memory]) -> list[Memory]:
    return heapq.nlargest(4 * _MOST_MEMORIES, memories, key=lambda m: (m.priority, m.said))


def _naming(project: str, view: View, caller: Caller) -> list[Memory]:
    """The memories that have every word of the project's name."""
    terms = key_terms(project_name(project))[:8]
    having = [set(caller.household.text.slots_with(term).tolist()) for term in terms]
    slots = set.intersection(*having) if having else set()
    return [view.memories[slot] for slot in slots if slot in view.memories]
