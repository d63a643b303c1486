"""One owner's stated facts, gathered by attribute however its name drifts."""

from bisect import bisect_left, insort
from collections.abc import Iterator

import numpy as np

from homelore.indexes import drift
from homelore.indexes.drift import Topic
from homelore.indexes.vectors import Vectors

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
        self._braids: dict[Strand, Braid] | None = None

    def add(self, topic: Topic) -> None:
        # A later value for a known attribute, the usual case, changes no braid.
        usual = strand_of(topic) in self._strands and all(
            _order(others[0]) < _order(topic) for others in self._strands.values()
        )
        insort(self._strands.setdefault(strand_of(topic), []), topic, key=_order)
        self._beside.setdefault(topic.statement.memory.slot, set()).add(strand_of(topic))
        if not usual:
            self._braids = None

    def remove(self, topic: Topic) -> None:
        self._strands[strand_of(topic)].remove(topic)
        if not self._strands[strand_of(topic)]:
            del self._strands[strand_of(topic)]
        self._beside.pop(topic.statement.memory.slot, None)
        self._braids = None

    def of(self, topic: Topic) -> Braid:
        return self._braided()[strand_of(topic)]

    def all(self) -> list[Braid]:
        return list(dict.fromkeys(self._braided().values()))

    def topics(self, braid: Braid) -> list[Topic]:
        return sorted((topic for strand in braid for topic in self._strands[strand]), key=_order)

    def firsts(self, braid: Braid) -> list[Topic]:
        """The first statement under each of the attribute's names."""
        return [self._strands[strand][0] for strand in braid]

    def comparisons(self) -> Iterator[tuple[Topic, list[Topic]]]:
        """Each attribute as it first appears, and the earlier values that it may go on from."""
        firsts = [topics[0] for topics in self._strands.values()]
        single = sorted((first for first in firsts if not first.many), key=_order)
        phrases = self._vectors.phrases([first.phrase for first in single])
        for index, first in enumerate(single):
            nearness = (phrases[:index] @ phrases[index]).round(4)
            nearest = np.argsort(-nearness, kind="stable")[:_RIVALS_WEIGHED]
            yield first, [self._last_before(single[n], first) for n in nearest if nearness[n] > 0]

    def _last_before(self, rival: Topic, topic: Topic) -> Topic:
        strand = self._strands[strand_of(rival)]
        return strand[max(bisect_left(strand, _order(topic), key=_order) - 1, 0)]

    def _braided(self) -> dict[Strand, Braid]:
        if self._braids is None:
            in_order = sorted(self._strands, key=lambda strand: _order(self._strands[strand][0]))
            braids = {strand: [strand] for strand in in_order}
            for newer, rivals in self.comparisons():
                # What one note states side by side are different things.
                beside = self._beside[newer.statement.memory.slot]
                odds = {
                    strand_of(older): drift.odds(older, newer, self._vectors)
                    for older in rivals
                    if beside.isdisjoint(braids[strand_of(older)])
                }
                best = max(odds, key=odds.__getitem__, default=None)
                if best and odds[best] > 0:
                    braids[best].append(strand_of(newer))
                    braids[strand_of(newer)] = braids[best]
            self._braids = {strand: tuple(braid) for strand, braid in braids.items()}
        return self._braids


def _order(topic: Topic) -> tuple[object, ...]:
    return topic.statement.order, topic.statement.entity
