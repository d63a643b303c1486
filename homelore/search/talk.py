"""Signals for a run of talk, where the answer often stands next to the turn that has the words."""

import numpy as np

from homelore.indexes.columns import Slots, Table
from homelore.models.embedder import Floats
from homelore.search.question import Question
from homelore.search.shortlist import Signals

_USUAL_WORDS = 25


class Talk:
    def __init__(self, table: Table, turns: Slots) -> None:
        self._columns = {name: column[turns] for name, column in table.columns.items()}
        self._run = np.unique(table.run[turns], return_inverse=True)[1]
        self._starts = np.flatnonzero(np.diff(self._run, prepend=-1))

    def signals(
        self, own: Signals, strength: Floats, term_shares: list[Floats], question: Question
    ) -> Signals:
        """`strength` is how well each turn answers by itself, from 0 to 1."""
        columns, centred = self._columns, self._centred
        asks, nothing = columns["asks"], np.zeros_like(strength)
        return {
            "turn_before": self._shifted(strength, 1),
            "question_before": self._shifted(strength * asks, 1),
            "turn_after": self._shifted(strength, -1),
            "two_before": self._shifted(strength, 2),
            "two_after": self._shifted(strength, -2),
            "best_of_talk": self._best_of_run(strength),
            "topic_before": centred(self._shifted(own["topic"], 1)),
            "topic_after": centred(self._shifted(own["topic"], -1)),
            "words_around": centred(sum(map(self._best_around, term_shares), nothing)),
            "words_of_talk": centred(sum(map(self._best_of_run, term_shares), nothing)),
            "talk_asks": asks,
            "talk_length": np.log(columns["words"] / _USUAL_WORDS),
            "talk_opens": (np.arange(len(asks)) - self._starts[self._run] < 2).astype(np.float32),
            "talk_tells_time": columns["tells_time"] * question.asks_when,
            "talk_first_person": centred(columns["first_person"]),
            "talk_own": centred(strength),
            "talk_words": centred(own["words"]),
            "talk_meaning": centred(own["meaning"]),
            "talk_topic": centred(own["topic"]),
            "talk_names": centred(own["name_words"]),
        }

    def _centred(self, values: Floats) -> Floats:
        """Talk has weights of its own, which are to order it and not to lift it above the notes."""
        return np.asarray(values - values.mean(), np.float32)

    def _shifted(self, values: Floats, by: int) -> Floats:
        source = np.arange(len(values)) - by
        same_run = (np.roll(self._run, by) == self._run) & (source >= 0) & (source < len(values))
        return np.asarray(np.roll(values, by) * same_run, np.float32)

    def _best_around(self, values: Floats) -> Floats:
        return np.asarray(np.maximum.reduce([self._shifted(values, by) for by in range(-2, 3)]))

    def _best_of_run(self, values: Floats) -> Floats:
        return np.asarray(np.maximum.reduceat(values, self._starts)[self._run])
