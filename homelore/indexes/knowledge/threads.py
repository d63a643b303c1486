"""One owner's timelines. Each is worked out when wanted, and kept until a note bears on it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from homelore.indexes.knowledge import sequels
from homelore.indexes.knowledge.braids import Braid, Braids, strand_of
from homelore.indexes.knowledge.drift import Topic
from homelore.indexes.knowledge.sequels import Candidate
from homelore.indexes.knowledge.timeline import Timeline
from homelore.indexes.memory import Memory
from homelore.indexes.people.links import Links
from homelore.indexes.stored.vectors import Vectors
from homelore.models.embedder import Floats

_ATTRIBUTES_A_NOTE_MAY_CONTINUE = 2
# That of any note about the same person. It stands in while there are few attributes.
_USUAL_FIT = 0.35
_ROUNDING = 1e-3


class Noted(NamedTuple):
    memory: Memory
    links: Links
    topics: list[Topic]  # The facts that it states, whoever's they are.


class Thread(NamedTuple):
    timeline: Timeline
    inferred: dict[int, Topic]  # By slot.
    nearest: dict[int, float]  # The notes that were weighed, each with how well it fits.

    @property
    def floor(self) -> float:
        """A note that fits less well than this changes nothing."""
        is_full = len(self.nearest) == sequels.WEIGHED
        return min(self.nearest.values()) - _ROUNDING if is_full else -1.0


class Threads:
    def __init__(self, owner: str, vectors: Vectors, noted: Callable[[int], Noted]) -> None:
        self.braids = Braids(vectors)
        self._owner, self._vectors, self._noted = owner, vectors, noted
        self._slots: set[int] = set()
        self._threads: dict[Braid, Thread] = {}
        self._touched: list[Topic] = []
        self._firsts: dict[Braid, Topic] = {}  # Of each attribute that has a centre.
        self._centres: Floats = np.zeros(0, np.float32)

    def add(self, noted: Noted) -> None:
        self._slots.add(noted.memory.slot)
        for topic in self._own(noted):
            self.braids.add(topic)
        self.notice(noted)

    def remove(self, noted: Noted) -> None:
        slot = noted.memory.slot
        self._slots.remove(slot)
        for topic in self._own(noted):
            self.braids.remove(topic)
            self._touched.append(topic)
        self._threads = {b: one for b, one in self._threads.items() if slot not in one.nearest}

    def notice(self, noted: Noted) -> None:
        """Drop what may be outdated by a note that is new, or has only now got its vector."""
        for topic in self._own(noted):
            self.braids.reconsider(topic)
            self._touched.append(topic)
        if self._threads and (vector := self._vectors.of(noted.memory)) is not None:
            for braid, fit in zip(self._firsts, self._fits(vector).tolist(), strict=True):
                if (thread := self._threads.get(braid)) and fit >= thread.floor:
                    del self._threads[braid]

    def timeline(self, braid: Braid) -> Timeline:
        return self._thread(braid).timeline

    def inferred(self, noted: Noted) -> list[Topic]:
        """The facts that a note gives a new value without naming them."""
        found = (self._thread(b).inferred.get(noted.memory.slot) for b in self._best_fits(noted))
        return [topic for topic in found if topic]

    def candidates(self, braid: Braid) -> list[Candidate]:
        """The later notes that fit this attribute about as well as any other of its owner's."""
        return self._candidates(braid, self._nearest(self.braids.topics(braid)))

    def _own(self, noted: Noted) -> list[Topic]:
        return [topic for topic in noted.topics if topic.owner == self._owner]

    def _thread(self, braid: Braid) -> Thread:
        self._catch_up()
        if braid not in self._threads:
            stated = self.braids.topics(braid)
            nearest = self._nearest(stated)
            guessed = sequels.infer(stated, self._candidates(braid, nearest), self._vectors)
            inferred = {topic.statement.memory.slot: topic for topic in guessed}
            statements = [topic.statement for topic in (*stated, *inferred.values())]
            timeline = Timeline(statements, many=stated[0].many)
            self._threads[braid] = Thread(timeline, inferred, nearest)
        return self._threads[braid]

    def _nearest(self, stated: list[Topic]) -> dict[int, float]:
        centre = sequels.centre(stated[0], self._vectors)
        if centre is None or stated[0].many:
            return {}
        slots = np.fromiter(self._slots, np.intp, len(self._slots))
        others = slots[np.isin(slots, [t.statement.memory.slot for t in stated], invert=True)]
        return self._vectors.nearest(centre, others, sequels.WEIGHED)

    def _candidates(self, braid: Braid, nearest: dict[int, float]) -> list[Candidate]:
        found = []
        for noted in map(self._noted, nearest):
            fits = self._best_fits(noted)
            if braid in fits and not self._states_the_other(noted, braid):
                lead = fits.pop(braid) - max([*fits.values(), _USUAL_FIT])
                found.append(Candidate(*noted, lead))
        return found

    def _states_the_other(self, noted: Noted, braid: Braid) -> bool:
        """A new teacher is no new school, if one note has given the two side by side."""
        first = self._own(self._noted(self.braids.first(braid).statement.memory.slot))
        others = set(map(self.braids.of, first)) - {braid}
        own = set(map(self.braids.of, self._own(noted)))
        return noted.memory.meaning.facts_are_given and bool(own) and own <= others

    def _best_fits(self, noted: Noted) -> dict[Braid, float]:
        """The attributes that a note is nearest to, other than those that it states."""
        self._catch_up()
        vector = self._vectors.of(noted.memory)
        if vector is None or not self._firsts:
            return {}
        braids, fits = list(self._firsts), self._fits(vector)
        own = set(map(self.braids.of, self._own(noted)))
        nearest = np.argsort(-fits, kind="stable")[: _ATTRIBUTES_A_NOTE_MAY_CONTINUE + len(own)]
        others = [index for index in nearest if braids[index] not in own]
        return {braids[n]: float(fits[n]) for n in others[:_ATTRIBUTES_A_NOTE_MAY_CONTINUE]}

    def _fits(self, vector: Floats) -> Floats:
        return (self._centres.reshape(-1, len(vector)) @ vector).round(4)

    def _catch_up(self) -> None:
        """With the facts that came or went. A new attribute may draw notes away from any other."""
        if not self._touched:
            return
        strands = set(map(strand_of, self._touched))
        self._touched.clear()
        known = dict(zip(self._firsts.values(), self._centres, strict=True))
        firsts = {braid: self.braids.first(braid) for braid in self.braids.all()}
        centres = {
            braid: centre
            for braid, first in firsts.items()
            if (centre := known[first] if first in known else sequels.centre(first, self._vectors))
            is not None
        }
        firsts = {braid: firsts[braid] for braid in centres}
        if firsts != self._firsts:
            self._firsts, self._centres = firsts, np.array(list(centres.values()), np.float32)
            self._threads.clear()
        self._threads = {b: one for b, one in self._threads.items() if strands.isdisjoint(b)}
