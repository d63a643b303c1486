"""What of a memory still holds on a given day, and what has taken its place."""

from typing import NamedTuple

from homelore.indexes.knowledge.dates import KeptDate
from homelore.indexes.knowledge.timeline import AsOf, Statement, Timeline
from homelore.indexes.memory import Memory
from homelore.indexes.view import View
from homelore.schema.kin import kin_of_label
from homelore.understanding.when import MONTHS

ENDED = "no longer"


class Change(NamedTuple):
    entity: str
    attribute: str
    now: str
    by: Memory
    guessed: bool = False


def replacer(view: View, memory: Memory, moment: AsOf) -> Memory | None:
    """The newest memory that says outright that it replaces this one."""
    others = (view.memories[slot] for slot in view.replaced_by.get(memory.id, ()))
    begun = [other for other in others if moment.is_today or other.period.first <= moment.day]
    return max(begun, key=lambda other: other.order, default=None)


def successor(
    view: View, statement: Statement, timeline: Timeline, moment: AsOf
) -> Statement | None:
    """What took a statement's place: a later value, its end, or a note that `replaces` it."""
    if later := timeline.successor(statement, moment):
        return later
    old, new = statement.memory, replacer(view, statement.memory, moment)
    if new is None or kin_of_label(statement.attribute):
        return None
    if rivals := _rivals(view, statement, new):
        return None if any(rival.value == statement.value for rival in rivals) else rivals[0]
    # If the newer note speaks to some part of the old one, the rest of it still holds.
    if any(
        _rivals(view, other, new) for other, _ in statements(view, old)
    ) or view.dates.corrections(old):
        return None
    same_entity = [other for other, _ in statements(view, new) if other.entity == statement.entity]
    if same_entity:
        return same_entity[0]
    return Statement(
        new, 0, statement.entity, statement.attribute, statement.value, new.period.iso()
    )


def statements(view: View, memory: Memory) -> list[tuple[Statement, Timeline]]:
    facts = [(topic.statement, view.facts.timeline(topic)) for topic in view.facts.of(memory)]
    return facts + view.graph.of(memory)


def changes(view: View, memory: Memory, moment: AsOf) -> list[Change]:
    found = []
    stated = statements(view, memory)
    facts = len(stated) - view.graph.count_of(memory)
    for index, (statement, timeline) in enumerate(stated):
        later = successor(view, statement, timeline, moment)
        if later and later.memory is not memory:
            value = later.value if index < facts else view.directory.name(later.value)
            now = f"{ENDED} {value}" if later.ends <= moment.day else value
            guessed = statement.inferred or later.inferred
            found.append(Change(statement.entity, statement.attribute, now, later.memory, guessed))
    for kept in view.dates.corrections(memory):
        found.append(Change(kept.entity, kept.occasion, spell(kept), kept.memory))
    return found


def spell(kept: KeptDate) -> str:
    return f"{kept.day} {MONTHS[kept.month - 1].title()} {kept.year or ''}".strip()


def _rivals(view: View, statement: Statement, new: Memory) -> list[Statement]:
    """The statements of the newer memory that are about the same attribute."""
    return [
        other
        for other, timeline in statements(view, new)
        if statement in timeline.statements
        or (other.entity, other.attribute) == (statement.entity, statement.attribute)
    ]
