"""The most promising memories for a question, with the evidence for each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from homelore.indexes.memory import Memory
from homelore.models.embedder import Floats
from homelore.schema.weights import RELEVANCE

# Each signal has one number for every memory.
Signals = dict[str, Floats]


def weighed(signals: Signals, weights: dict[str, float]) -> Floats:
    total = np.zeros(len(next(iter(signals.values()))), np.float32)
    for name, values in signals.items():
        if weight := weights.get(name):
            total += weight * values
    return total


@dataclass
class Shortlist:
    memories: list[Memory]
    signals: Signals

    @cached_property
    def scores(self) -> Floats:
        return weighed(self.signals, RELEVANCE)

    @cached_property
    def order(self) -> list[int]:
        """Positions, the best first. Priority breaks a tie."""
        priorities = np.array([memory.priority for memory in self.memories], np.intp)
        return list(map(int, np.lexsort((-priorities, -self.scores))))
