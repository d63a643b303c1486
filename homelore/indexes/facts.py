"""Every fact in a view, gathered into one timeline for each attribute of each entity."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from homelore.indexes import sequels
from homelore.indexes.braids import Braid, Braids
from homelore.indexes.directory import Directory
from homelore.indexes.drift import Topic
from homelore.indexes.links import Links
from homelore.indexes.memory import Memory
from homelore.indexes.sequels import Candidate
from homelore.indexes.timeline import Statement, Timeline
from homelore.indexes.vectors import Vectors
from homelore.models.embedder import Floats
from homelore.schema.notes import Fact
from homelore.schema.readings import SUBJECT
from homelore.understanding.fact_rules import is_addition
from homelore.understanding.references import FAMILY
from homelore.understanding.terms import topic_phrase

_ATTRIBUTES_A_NOTE_MAY_CONTINUE = 2
_FIT_OF_ANY_NOTE = (
    0.35  # Of one about the same person. It stands in while there are few attributes.
)


class Facts:
    """Things and places have no timelines of their own: "car: plate" is the family's fact too."""

    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors
        self._notes: dict[int, tuple[Memory, Links]] = {}
        self._stated: dict[int, list[Topic]] = {}
        self._about: dict[str, set[int]] = defaultdict(set)
        self._braids: dict[str, Braids] = defaultdict(lambda: Braids(vectors))
        # Worked out on demand, and dropped when a note about their owner comes or goes.
        self._timelines: dict[str, dict[Braid, Timeline]] = defaultdict(dict)
        self._centres: dict[str, tuple[list[Braid], Floats]] = {}
        self._vectors_seen = vectors.changes

    def add(self, memory: Memory, links: Links, directory: Directory) -> None:
        self._notes[memory.slot] = (memory, links)
        if topics := list(_topics(memory, links, directory)):
            self._stated[memory.slot] = topics
        for topic in topics:
            self._braids[topic.owner].add(topic)
        for owner in self._owners(memory):
            self._about[owner].add(memory.slot)
            self._drop_cached(owner)

    def remove(self, memory: Memory) -> None:
        for owner in self._owners(memory):
            self._about[owner].discard(memory.slot)
            self._drop_cached(owner)
        for topic in self._stated.pop(memory.slot, ()):
            self._braids[topic.owner].remove(topic)
        del self._notes[memory.slot]

    def stated(self, memory: Memory) -> list[Topic]:
        return self._stated.get(memory.slot, [])

    def of(self, memory: Memory) -> list[Topic]:
        """What a memory states, and then the facts that it gives a new value without naming."""
        inferred = [
            self._braids[owner].firsts(braid)[0]._replace(statement=statement)
            for owner in self._owners(memory)
            for braid in self._best_fits(memory, owner)
            for statement in self._timeline(owner, braid).statements
            if statement.inferred and statement.memory is memory
        ]
        return [*self.stated(memory), *inferred]

    def names(self, topic: Topic) -> list[str]:
        """Every name that a fact's attribute has gone by."""
        braids = self._braids[topic.owner]
        firsts = braids.firsts(braids.of(topic))
        attributes = (first.statement.attribute for first in firsts)
        return list(dict.fromkeys([topic.phrase, *attributes]))

    def timeline(self, topic: Topic) -> Timeline:
        return self._timeline(topic.owner, self._braids[topic.owner].of(topic))

    def timelines(self, entity: str) -> list[Timeline]:
        """With the values that were guessed."""
        return [
            self._timeline(owner, braid)
            for owner in dict.fromkeys([entity, FAMILY])
            for braid in self._braids[owner].all()
            if any(of == entity for of, _ in braid)
        ]

    def by_owner(self) -> dict[str, Braids]:
        return dict(self._braids)

    def candidates(self, owner: str, braid: Braid) -> list[Candidate]:
        """The later notes that fit this attribute about as well as any other of its owner's."""
        stated = self._braids[owner].topics(braid)
        centre = sequels.centre(stated[0], self._vectors)
        if centre is None or stated[0].many:
            return []
        slots = self._about[owner] - {topic.statement.memory.slot for topic in stated}
        found = []
        for slot in sequels.nearest(slots, centre, self._vectors):
            memory, links = self._notes[slot]
            fits = self._best_fits(memory, owner)
            if braid in fits:
                lead = fits.pop(braid) - max([*fits.values(), _FIT_OF_ANY_NOTE])
                found.append(Candidate(memory, links, self.stated(memory), lead))
        return found

    def _owners(self, memory: Memory) -> list[str]:
        about = self._notes[memory.slot][1].about
        return list(dict.fromkeys([*about, *(t.owner for t in self.stated(memory)), FAMILY]))

    def _best_fits(self, memory: Memory, owner: str) -> dict[Braid, float]:
        """The owner's attributes that a note is nearest to, other than those that it states."""
        vector = self._vectors.of(memory)
        if vector is None or owner not in self._braids:
            return {}
        braids, centres = self._centres_of(owner)
        own = {self._braids[owner].of(t) for t in self.stated(memory) if t.owner == owner}
        fits = (centres.reshape(-1, len(vector)) @ vector).round(4)
        nearest = np.argsort(-fits, kind="stable")[: _ATTRIBUTES_A_NOTE_MAY_CONTINUE + len(own)]
        others = [index for index in nearest if braids[index] not in own]
        return {braids[n]: float(fits[n]) for n in others[:_ATTRIBUTES_A_NOTE_MAY_CONTINUE]}

    def _centres_of(self, owner: str) -> tuple[list[Braid], Floats]:
        self._notice_new_vectors()
        if owner not in self._centres:
            braids = self._braids[owner]
            centres = {
                braid: centre
                for braid in braids.all()
                if (centre := sequels.centre(braids.firsts(braid)[0], self._vectors)) is not None
            }
            self._centres[owner] = list(centres), np.array(list(centres.values()), np.float32)
        return self._centres[owner]

    def _timeline(self, owner: str, braid: Braid) -> Timeline:
        self._notice_new_vectors()
        if braid not in self._timelines[owner]:
            stated = self._braids[owner].topics(braid)
            inferred = sequels.infer(stated, self.candidates(owner, braid), self._vectors)
            statements = [topic.statement for topic in (*stated, *inferred)]
            self._timelines[owner][braid] = Timeline(statements, many=stated[0].many)
        return self._timelines[owner][braid]

    def _notice_new_vectors(self) -> None:
        if self._vectors_seen != self._vectors.changes:
            self._vectors_seen = self._vectors.changes
            self._timelines.clear()
            self._centres.clear()

    def _drop_cached(self, owner: str) -> None:
        self._timelines.pop(owner, None)
        self._centres.pop(owner, None)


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
