"""Every fact in a view, gathered into one timeline for each attribute of each entity."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from homelore.indexes import drift
from homelore.indexes.directory import Directory
from homelore.indexes.drift import Topic
from homelore.indexes.links import Links
from homelore.indexes.memory import Memory
from homelore.indexes.timeline import Statement, Timeline
from homelore.indexes.vectors import Vectors
from homelore.understanding.references import FAMILY
from homelore.understanding.terms import holds_many, topic_phrase

_RIVALS_WEIGHED = 6

# The statements that give one entity's attribute one and the same name.
Strand = tuple[str, frozenset[str]]


class Facts:
    """Things and places have no timelines of their own: "car: plate" is the family's fact too."""

    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors
        self._of_memory: dict[int, list[Topic]] = {}
        self._strands: dict[str, dict[Strand, list[Topic]]] = defaultdict(dict)
        self._braids: dict[str, dict[Strand, tuple[Strand, ...]]] = {}
        self._timelines: dict[str, dict[tuple[Strand, ...], Timeline]] = defaultdict(dict)

    def add(self, memory: Memory, links: Links, directory: Directory) -> None:
        topics = []
        for position, fact in enumerate(memory.meaning.facts):
            for entity in links.entities(fact.entity):
                statement = Statement(
                    memory, position, entity, fact.attribute, fact.value, fact.ended
                )
                if directory.is_being(entity):
                    topics.append(Topic(statement, fact.attribute, entity))
                else:
                    topics.append(Topic(statement, topic_phrase(fact), FAMILY))
        if topics:
            self._of_memory[memory.slot] = topics
        for topic in topics:
            strands = self._strands[topic.owner]
            # A later value for a known attribute, the usual case, changes no braid.
            usual = _strand(topic) in strands and all(
                _order(others[0]) < _order(topic) for others in strands.values()
            )
            insort(strands.setdefault(_strand(topic), []), topic, key=_order)
            self._drop_cached(topic, braids=not usual)

    def remove(self, memory: Memory) -> None:
        for topic in self._of_memory.pop(memory.slot, ()):
            self._drop_cached(topic, braids=True)
            strands = self._strands[topic.owner]
            strands[_strand(topic)].remove(topic)
            if not strands[_strand(topic)]:
                del strands[_strand(topic)]

    def of(self, memory: Memory) -> list[Topic]:
        return self._of_memory.get(memory.slot, [])

    def timeline(self, topic: Topic) -> Timeline:
        return self._timeline(topic.owner, self._braid(topic.owner)[_strand(topic)])

    def timelines(self, entity: str) -> list[Timeline]:
        owner = entity if entity in self._strands else FAMILY
        braids = (braid for (of, _), braid in self._braid(owner).items() if of == entity)
        return [self._timeline(owner, braid) for braid in dict.fromkeys(braids)]

    def pairs(self) -> Iterator[tuple[Topic, Topic]]:
        """Every two attributes that are weighed against each other, for fitting the weights."""
        for owner in self._strands:
            for _, rivals in self._comparisons(owner):
                yield from ((older, newer) for _, older, newer in rivals)

    def _comparisons(
        self, owner: str
    ) -> Iterator[tuple[Strand, list[tuple[Strand, Topic, Topic]]]]:
        """Each attribute as it first appears, beside the earlier ones that it may go on from."""
        strands = self._strands[owner]
        in_order = sorted(strands, key=lambda strand: (_order(strands[strand][0]), strand[0]))
        single = [s for s in in_order if not holds_many(strands[s][0].phrase)]
        phrases = self._vectors.phrases([strands[strand][0].phrase for strand in single])
        for index, strand in enumerate(single):
            first = strands[strand][0]
            nearness = phrases[:index] @ phrases[index]
            rivals = []
            for rival in np.argsort(-nearness, kind="stable")[:_RIVALS_WEIGHED]:
                earlier = strands[single[rival]]
                before = earlier[max(bisect_left(earlier, _order(first), key=_order) - 1, 0)]
                if nearness[rival] > 0:
                    rivals.append((single[rival], before, first))
            yield strand, rivals

    def _braid(self, owner: str) -> dict[Strand, tuple[Strand, ...]]:
        """For each strand, all the strands that are the same attribute."""
        if owner not in self._braids:
            strands = self._strands[owner]
            braids = {strand: [strand] for strand in strands}
            for strand, rivals in self._comparisons(owner):
                memory = strands[strand][0].statement.memory
                # What one note states side by side are different things.
                beside = {_strand(topic) for topic in self.of(memory)}
                odds = {
                    rival: np.inf
                    if _same_name(older, newer)
                    else drift.log_odds(older, newer, self._vectors)
                    for rival, older, newer in rivals
                    if beside.isdisjoint(braids[rival])
                }
                best = max(odds, key=odds.__getitem__, default=None)
                if best and odds[best] > 0:
                    braids[best].append(strand)
                    braids[strand] = braids[best]
            self._braids[owner] = {strand: tuple(braid) for strand, braid in braids.items()}
            self._timelines.pop(owner, None)
        return self._braids[owner]

    def _timeline(self, owner: str, braid: tuple[Strand, ...]) -> Timeline:
        cached = self._timelines[owner]
        if braid not in cached:
            topics = [topic for strand in braid for topic in self._strands[owner][strand]]
            statements = [topic.statement for topic in topics]
            cached[braid] = Timeline(statements, many=holds_many(topics[0].phrase))
        return cached[braid]

    def _drop_cached(self, topic: Topic, *, braids: bool) -> None:
        if braids:
            self._braids.pop(topic.owner, None)
        elif topic.owner in self._braids:
            self._timelines[topic.owner].pop(self._braids[topic.owner][_strand(topic)], None)


def _strand(topic: Topic) -> Strand:
    return topic.statement.entity, topic.key


def _order(topic: Topic) -> tuple[object, ...]:
    return topic.statement.order


def _same_name(older: Topic, newer: Topic) -> bool:
    """The family's "garage code" is the garage's "code"."""
    return older.key == newer.key
