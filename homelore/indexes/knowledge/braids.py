"""One owner's stated facts, gathered by attribute however its name drifts."""

from bisect import bisect_left, insort
from collections.abc import Iterator

import numpy as np

from homelore.indexes.knowledge import drift
from homelore.indexes.knowledge.drift import Topic
from homelore.indexes.stored.vectors import Vectors

_RIVALS_WEIGHED = 6

# The statements that give one entity's attribute one and the same name.
Strand = tuple[str, frozenset[str]]
# The strands that are one attribute.
Braid = tuple[Strand, ...]


def strand_of(topic: Topic) -> Strand:
    return topic.statement.entity, topic.key


class Braids:
    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors
        self._strands: dict[Strand, list[Topic]] = {}
        self._beside: dict[int, set[Strand]] = {}
        # Each attribute as it first appears, and the strand that it goes on from. Only what was
        # said before it decides that, so a new fact leaves the earlier ones as they are.
        self._joins: list[tuple[Topic, Strand | None]] = []
        self._braids: dict[Strand, Braid] | None = None
        self._by_entity: dict[str, dict[Braid, None]] = {}

    def add(self, topic: Topic) -> None:
        insort(self._strands.setdefault(strand_of(topic), []), topic, key=_order)
        self._beside.setdefault(topic.statement.memory.slot, set()).add(strand_of(topic))
        self.reconsider(topic)

    def remove(self, topic: Topic) -> None:
        self._strands[strand_of(topic)].remove(topic)
        if not self._strands[strand_of(topic)]:
            del self._strands[strand_of(topic)]
        self._beside.pop(topic.statement.memory.slot, None)
        self.reconsider(topic)

    def reconsider(self, topic: Topic) -> None:
        """Whatever first appears with this statement, or after it, is to be joined anew."""
        del self._joins[bisect_left(self._joins, _order(topic), key=lambda join: _order(join[0])) :]
        if self._braids is not None and not (
            len(self._joins) == len(self._strands) == len(self._braids)
        ):
            self._braids = None

    def of(self, topic: Topic) -> Braid:
        return self._braided()[strand_of(topic)]

    def all(self) -> list[Braid]:
        return list(dict.fromkeys(self._braided().values()))

    def about(self, entity: str) -> list[Braid]:
        self._braided()
        return list(self._by_entity.get(entity, ()))

    def topics(self, braid: Braid) -> list[Topic]:
        return sorted((topic for strand in braid for topic in self._strands[strand]), key=_order)

    def first(self, braid: Braid) -> Topic:
        return self._strands[braid[0]][0]

    def firsts(self, braid: Braid) -> list[Topic]:
        """The first statement under each of the attribute's names."""
        return [self._strands[strand][0] for strand in braid]

    def comparisons(self, skip: int = 0) -> Iterator[tuple[Topic, list[Topic]]]:
        """Each attribute as it first appears, and the earlier values that it may go on from."""
        firsts = sorted((topics[0] for topics in self._strands.values()), key=_order)
        single = [first for first in firsts if not first.many]
        phrases = self._vectors.phrases([first.phrase for first in single])
        places = {first: index for index, first in enumerate(single)}
        for first in firsts[skip:]:
            if index := places.get(first):
                nearness = (phrases[:index] @ phrases[index]).round(4)
                nearest = np.argsort(-nearness, kind="stable")[:_RIVALS_WEIGHED]
                yield (
                    first,
                    [self._last_before(single[n], first) for n in nearest if nearness[n] > 0],
                )
            else:
                yield first, []

    def _last_before(self, rival: Topic, topic: Topic) -> Topic:
        strand = self._strands[strand_of(rival)]
        return strand[max(bisect_left(strand, _order(topic), key=_order) - 1, 0)]

    def _braided(self) -> dict[Strand, Braid]:
        if self._braids is None:
            braids: dict[Strand, list[Strand]] = {}

            def weave(first: Topic, older: Strand | None) -> None:
                braids[strand_of(first)] = braids[older] if older else []
                braids[strand_of(first)].append(strand_of(first))

            for join in self._joins:
                weave(*join)
            for newer, rivals in self.comparisons(skip=len(self._joins)):
                # What one note states side by side are different things.
                beside = self._beside[newer.statement.memory.slot]
                odds = {
                    strand_of(older): drift.odds(older, newer, self._vectors)
                    for older in rivals
                    if beside.isdisjoint(braids[strand_of(older)])
                }
                best = max(odds, key=odds.__getitem__, default=None)
                self._joins.append((newer, best if best and odds[best] > 0 else None))
                weave(*self._joins[-1])
            self._braids = {strand: tuple(braid) for strand, braid in braids.items()}
            self._by_entity = {}
            for braid in self._braids.values():
                for entity, _ in braid:
                    self._by_entity.setdefault(entity, {})[braid] = None
        return self._braids


def _order(topic: Topic) -> tuple[object, ...]:
    return topic.statement.order, topic.statement.entity
