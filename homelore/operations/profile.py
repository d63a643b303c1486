"""All that is known about one person, pet or thing."""

from collections.abc import Iterator
from difflib import get_close_matches

from homelore.indexes import standing
from homelore.indexes.directory import Meant
from homelore.indexes.timeline import AsOf, Statement, Timeline, same_value
from homelore.indexes.view import View
from homelore.operations.caller import Caller
from homelore.operations.presenting import (
    candidates,
    entity_id,
    fitting,
    room_for,
    size,
)
from homelore.operations.recall import page
from homelore.operations.table import operation
from homelore.schema.kin import FAMILY_ROLES, INVERSE, kin_of_label, label_of_role
from homelore.schema.replies import DateShown, FactShown, PastValue, ProfileShown, RelationShown
from homelore.schema.requests import Profile
from homelore.understanding.lexicon import other_forms_of
from homelore.understanding.references import FAMILY, Reference, name_key, parse_reference

_HISTORY_SHOWN = 10


@operation("profile", tool_set="core")
def profile(caller: Caller, request: Profile) -> ProfileShown:
    """Everything about one person, pet or thing: other names, current facts with their history,
    relations, dates and the newest memories. Use it for "tell me about Mia", a gift or a form. If
    found is false, ask which of the candidates is meant. Pass cursor for older memories."""
    with caller.looking() as view:
        meant = _look_up(caller, view, request.name, caller.asking(request.asker))
        known = [
            entity
            for entity in meant.entities
            if view.knows(entity) or view.mainly_about.get(entity)
        ]
        if len(known) != 1:
            near = known or meant.candidates or _near(request.name, view)
            return ProfileShown(False, candidates=candidates(near, view))
        [entity] = known
        someone, moment = view.directory[entity], caller.moment()
        room = room_for(request.limit, 20)
        all_facts, all_relations = (
            list(_facts(entity, view, moment)),
            list(_relations(entity, view, moment)),
        )
        all_dates = [
            DateShown(kept.occasion, kept.month, kept.day, kept.memory.id, kept.year, kept.once)
            for kept in view.dates.current()
            if kept.entity == entity
        ]
        dates = fitting(
            sorted(all_dates, key=lambda date: (date.once, -(date.year or 0))), room // 10
        )
        relations = fitting(all_relations, room // 4)
        facts = fitting(all_facts, room // 3)
        aliases = tuple(name for name in someone.names.values() if name != someone.name)[:20]
        slots = view.about.get(entity, set()) | view.mainly_about.get(entity, set())
        room -= size([dates, relations, facts, aliases])
        memories, cursor = page(
            caller, view, slots or view.written_by[entity], request.cursor, request.limit, room
        )
        left = (
            len(all_facts)
            + len(all_relations)
            + len(all_dates)
            - len(facts)
            - len(relations)
            - len(dates)
        )
        return ProfileShown(
            True,
            id=entity_id(entity, view),
            name=someone.name,
            type=someone.type,
            aliases=aliases,
            facts=facts,
            relations=relations,
            dates=dates,
            memories=memories,
            cursor=cursor,
            more=f"{left} older facts, relations or dates did not fit. Raise limit to get them."
            if left
            else None,
        )


def _look_up(caller: Caller, view: View, name: str, asker: str) -> Meant:
    if anchored := caller.anchored(name):
        memory, written = anchored
        return view.directory.meant(memory.references()[written], memory.said)
    reference = parse_reference(name, asker)
    meant = view.directory.meant(reference)
    if not (meant.entities or meant.candidates or reference.steps):  # "Grandma", never so named.
        meant = view.directory.meant(parse_reference(f"my {name}", asker))
    return meant


def _near(name: str, view: View) -> list[str]:
    """Who may have been meant by a name that nobody has: a slip, or a usual short form."""
    key, names = name_key(name), view.directory.names
    forms = other_forms_of(key)
    near = [
        known
        for known in names.owner
        if forms & set(known.split()) or (len(key) > 2 and key in known)
    ]
    near += get_close_matches(key, names.owner, n=5, cutoff=0.75)
    found = (e for known in near for e in view.directory.options(Reference(known)))
    return [entity for entity in dict.fromkeys(found) if entity != FAMILY and view.knows(entity)]


def _facts(entity: str, view: View, moment: AsOf) -> Iterator[FactShown]:
    """What holds, the most important and then the newest first; then what has ended."""
    held: list[tuple[Statement, Timeline]] = []
    over: list[tuple[Statement, Timeline, str | None]] = []
    for timeline in view.facts.timelines(entity):
        holding = [
            s for s in timeline.holding(moment) if not standing.successor(view, s, timeline, moment)
        ]
        held += [(statement, timeline) for statement in holding]
        latest = timeline.latest(moment)
        last = timeline.statements[::-1] if timeline.many else [latest] if latest else []
        seen = list(holding)
        for statement in last if timeline.many or not holding else ():
            end = standing.successor(view, statement, timeline, moment)
            if end and not any(same_value(other.value, statement.value) for other in seen):
                seen.append(statement)
                over.append((statement, timeline, end.ended or end.memory.period.iso()))
        if not (latest or holding):  # It is only planned so far.
            held.append((timeline.statements[0], timeline))
    held.sort(key=lambda pair: (pair[0].memory.priority, pair[0].order), reverse=True)
    for statement, timeline, ended in (*((*pair, None) for pair in held), *over):
        memory = statement.memory
        yield FactShown(
            attribute=statement.attribute,
            value=statement.value,
            since=memory.period.iso(),
            author=memory.note.author,
            memory_id=memory.id,
            ended=ended,
            history=() if timeline.many else _history(statement, timeline),
        )


def _history(current: Statement, timeline: Timeline) -> tuple[PastValue, ...]:
    """The values before this one, newest first."""
    past: list[PastValue] = []
    after = current
    for statement in reversed(timeline.statements):
        if statement.order < current.order and statement.memory is not current.memory:
            if not same_value(statement.value, after.value):
                until = statement.ended or after.memory.period.iso()
                past.append(
                    PastValue(
                        statement.value, statement.memory.period.iso(), until, statement.memory.id
                    )
                )
            after = statement
        if len(past) == _HISTORY_SHOWN:
            break
    return tuple(past)


def _relations(entity: str, view: View, moment: AsOf) -> Iterator[RelationShown]:
    """Family first. Where a label has an inverse, this entity is its subject."""
    name, kinship = view.directory.name, view.directory.kinship
    told = []
    for timeline in view.graph.relations(entity):
        first, last = timeline.statements[0], timeline.statements[-1]
        holding = [
            s for s in timeline.holding(moment) if not standing.successor(view, s, timeline, moment)
        ]
        end = None if holding else standing.successor(view, last, timeline, moment)
        subject, label, target = first.entity, first.attribute, first.value
        if (known := kin_of_label(label)) and subject != entity:
            role = known[0].role if known[1] else INVERSE[known[0].role]
            subject, label, target = entity, label_of_role(role), subject
        shown = RelationShown(
            name(subject),
            label,
            name(target),
            memory_id=(end or last).memory.id,
            id=first.memory.anchor(f"relation {first.position}"),
            ended=(end.ended or end.memory.period.iso()) if end else None,
        )
        told.append((known is None, shown))
    yield from (shown for other, shown in told if not other)
    stated = {shown.object for other, shown in told if not other}
    for role in sorted(FAMILY_ROLES - {"partner", "spouse"}):
        for relative, span in kinship.relatives(entity, INVERSE[role]).items():
            if span.is_open and name(relative) not in stated:
                stated.add(name(relative))
                yield RelationShown(name(entity), label_of_role(role), name(relative))
    yield from (shown for other, shown in reversed(told) if other)
