"""Every fact in a view, gathered into one timeline for each attribute of each entity."""

from collections.abc import Iterator

from homelore.indexes.knowledge.drift import Topic
from homelore.indexes.knowledge.threads import Noted, Threads
from homelore.indexes.knowledge.timeline import Statement, Timeline
from homelore.indexes.memory import Memory
from homelore.indexes.people.directory import Directory
from homelore.indexes.people.links import Links
from homelore.indexes.stored.vectors import Vectors
from homelore.schema.notes import Fact
from homelore.schema.readings import SUBJECT
from homelore.understanding.fact_rules import is_addition
from homelore.understanding.references import FAMILY
from homelore.understanding.terms import topic_phrase


class Facts:
    """Things and places have no timelines of their own: "car: plate" is the family's fact too."""

    def __init__(self, vectors: Vectors) -> None:
        self.by_owner: dict[str, Threads] = {}
        self._vectors = vectors
        self._notes: dict[int, Noted] = {}

    def add(self, memory: Memory, links: Links, directory: Directory) -> None:
        noted = Noted(memory, links, list(_topics(memory, links, directory)))
        self._notes[memory.slot] = noted
        for threads in self._bearing_on(noted):
            threads.add(noted)

    def remove(self, memory: Memory) -> None:
        noted = self._notes.pop(memory.slot)
        for threads in self._bearing_on(noted):
            threads.remove(noted)

    def notice_vector(self, memory: Memory) -> None:
        if noted := self._notes.get(memory.slot):
            for threads in self._bearing_on(noted):
                threads.notice(noted)

    def stated(self, memory: Memory) -> list[Topic]:
        noted = self._notes.get(memory.slot)
        return noted.topics if noted else []

    def of(self, memory: Memory) -> list[Topic]:
        """What a memory states, and then the facts that it gives a new value without naming."""
        noted = self._notes[memory.slot]
        inferred = (topic for each in self._bearing_on(noted) for topic in each.inferred(noted))
        return [*noted.topics, *inferred]

    def names(self, topic: Topic) -> list[str]:
        """Every name that a fact's attribute has gone by."""
        braids = self.by_owner[topic.owner].braids
        firsts = braids.firsts(braids.of(topic))
        attributes = (first.statement.attribute for first in firsts)
        return list(dict.fromkeys([topic.phrase, *attributes]))

    def timeline(self, topic: Topic) -> Timeline:
        threads = self.by_owner[topic.owner]
        return threads.timeline(threads.braids.of(topic))

    def timelines(self, entity: str) -> list[Timeline]:
        """With the values that were guessed."""
        return [
            threads.timeline(braid)
            for threads in map(self._threads, dict.fromkeys([entity, FAMILY]))
            for braid in threads.braids.about(entity)
        ]

    def _bearing_on(self, noted: Noted) -> Iterator[Threads]:
        owners = [*noted.links.about, *(topic.owner for topic in noted.topics), FAMILY]
        return map(self._threads, dict.fromkeys(owners))

    def _threads(self, owner: str) -> Threads:
        if owner not in self.by_owner:
            self.by_owner[owner] = Threads(owner, self._vectors, self._notes.__getitem__)
        return self.by_owner[owner]


def _topics(memory: Memory, links: Links, directory: Directory) -> Iterator[Topic]:
    for position, fact in enumerate(memory.meaning.facts):
        for entity in _whose(fact, links, directory):
            if directory.amendments.drops_fact(entity, fact.attribute, fact.value, memory.slot):
                continue
            adds = is_addition(fact, memory.note.text, tells_change=memory.meaning.tells_change)
            statement = Statement(
                memory, position, entity, fact.attribute, fact.value, fact.ended, adds=adds
            )
            if directory.is_being(entity):
                yield Topic(statement, fact.attribute, entity)
            else:
                yield Topic(statement, topic_phrase(fact), FAMILY)


def _whose(fact: Fact, links: Links, directory: Directory) -> tuple[str, ...]:
    """A fact with no stated owner is of the first person in the note who isn't its value."""
    if fact.entity != SUBJECT:
        return links.entities(fact.entity)
    value = {entity for name in links.who if name in fact.value for entity in links.entities(name)}
    subjects = tuple(entity for entity in links.entities(SUBJECT) if entity not in value)
    beings = (entity for entity in links.about if directory.is_being(entity))
    return subjects or tuple(entity for entity in beings if entity not in value)[:1]
