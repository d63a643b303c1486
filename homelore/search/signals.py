"""The evidence that a memory answers a question. Each signal is a number, about 0 to 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from homelore.indexes.columns import Slots
from homelore.indexes.drift import Topic
from homelore.indexes.memory import Memory
from homelore.indexes.text import TextIndex
from homelore.indexes.view import View
from homelore.models.embedder import Floats
from homelore.schema.weights import RELEVANCE
from homelore.search.question import Question
from homelore.understanding.references import FAMILY
from homelore.understanding.terms import concepts
from homelore.understanding.words import key_terms

SHORTLIST = 60
_MOST_TERMS = 48
_WIDEST_HOP = 12  # Somebody with more neighbours than this says little about any one of them.
_BM25_K1, _BM25_B = 1.2, 0.6
_COSINE_OF_SAME_WORDS = np.float32(0.7)

Mask = NDArray[np.bool_]
Signals = dict[str, Floats]


def weighed(signals: Signals, weights: dict[str, float]) -> Floats:
    total = sum(weights.get(name, 0.0) * values for name, values in signals.items())
    return np.asarray(total, np.float32)


@dataclass
class Shortlist:
    memories: list[Memory]
    signals: Signals


class Evidence:
    """Cheap signals for every visible memory, and dearer ones for the most promising."""

    def __init__(self, question: Question, view: View, text: TextIndex) -> None:
        self._question = question
        self._view = view
        self._text = text
        self._table = view.columns.table()
        self._columns = self._table.columns
        self._having: dict[str, Slots] = {}

    def shortlist(self, allowed: Mask, size: int = SHORTLIST) -> Shortlist:
        signals = self._meaning() | self._words() | self._people() | self._time()
        if self._question.gist is None:  # With no model, only a match of some kind is an answer.
            allowed = allowed & (signals["words"] + signals["name_words"] + signals["about"] > 0)
        own = weighed(signals, RELEVANCE)
        signals |= self._talk(own)
        rough = np.where(allowed, weighed(signals, RELEVANCE), -np.inf)
        count = min(max(size, SHORTLIST), int(allowed.sum()))
        floor = np.partition(rough, -count)[-count] if count else np.inf
        # Newest first, so that ties fall the same way whatever else is in the file.
        chosen = np.flatnonzero(rough >= floor)[::-1]
        chosen = chosen[np.argsort(-rough[chosen], kind="stable")[:count]]
        memories = self._memories(chosen)
        signals = {name: values[chosen] for name, values in signals.items()}
        signals |= self._word_meanings(chosen) | self._facts(memories)
        return Shortlist(memories, {name: np.asarray(v, np.float32) for name, v in signals.items()})

    def _memories(self, positions: Slots) -> list[Memory]:
        return [self._view.memories[slot] for slot in self._table.slots[positions].tolist()]

    def _zeros(self) -> Floats:
        return np.zeros(len(self._table), np.float32)

    def _meaning(self) -> Signals:
        """Where a vector is missing, shared words stand in: the weights lean on these two."""
        whole, gist = self._question.whole, self._question.gist
        stand_in = self._coverage(self._question.terms) * _COSINE_OF_SAME_WORDS
        if whole is None or gist is None:
            return {"meaning": stand_in, "topic": stand_in}
        stand_in[self._view.vectors.known(self._table.slots)] = 0
        meaning = self._view.vectors.cosines(whole.vector, self._table.slots)
        same = gist is whole
        topic = meaning if same else self._view.vectors.cosines(gist.vector, self._table.slots)
        return {"meaning": meaning + stand_in, "topic": topic + stand_in}

    def _positions_with(self, term: str) -> Slots:
        if term not in self._having:
            self._having[term] = self._table.positions(self._text.slots_with(term))
        return self._having[term]

    def _rarity(self, term: str) -> float:
        having = len(self._positions_with(term))
        return float(np.log1p((len(self._table) - having + 0.5) / (having + 0.5)))

    def _coverage(self, terms: list[str]) -> Floats:
        """The share of the terms, by rarity, that each memory has."""
        found = self._zeros()
        for term in terms[:_MOST_TERMS]:
            found[self._positions_with(term)] += self._rarity(term)
        return found / np.float32(sum(map(self._rarity, terms[:_MOST_TERMS])) or 1)

    def _words(self) -> Signals:
        coverage = self._coverage(self._question.terms)
        length = self._columns["words"] / max(self._columns["words"].mean(), 1)
        bm25 = coverage / (1 + _BM25_K1 * (1 - _BM25_B + _BM25_B * length))
        return {
            "words": bm25 / (bm25.max() or 1),
            "coverage": coverage,
            "name_words": self._coverage(key_terms(self._question.names)),
        }

    def _people(self) -> Signals:
        view, question = self._view, self._question

        def any_of(postings: dict[str, set[int]], entities: set[str]) -> Floats:
            slots: set[int] = set().union(*(postings.get(entity, ()) for entity in entities))
            return self._table.mask(slots).astype(np.float32)

        people = question.people
        near = {other for entity in people for other in view.graph.neighbours(entity)}
        near = {e for e in near if e != FAMILY and len(view.graph.neighbours(e)) <= _WIDEST_HOP}
        about, wrote = any_of(view.about, people), any_of(view.written_by, people)
        household = any_of(view.mainly_about, {FAMILY})
        notes = ~self._table.is_talk
        return {
            "about": about * notes,
            "mainly_about": any_of(view.mainly_about, people) * notes,
            "wrote": wrote * notes,
            "via": any_of(view.about, question.via - people) * notes,
            "hop": any_of(view.about, near) * (1 - about) * notes,
            "household": household * bool(people) * (1 - about) * notes,
            "about_us": household * (not people) * notes,
            "talk_by": wrote * self._table.is_talk,
        }

    def _time(self) -> Signals:
        period = self._question.period
        if period is None:
            return {"date": self._zeros(), "date_said": self._zeros()}
        first, last = period.first.toordinal(), period.last.toordinal()
        slack = 3 + period.days / 10

        def nearness(starts: Floats, ends: Floats) -> Floats:
            apart = np.maximum(np.maximum(starts - last, first - ends), 0)
            return np.asarray(np.exp(-apart / slack), np.float32)

        said = self._columns["said_day"]
        return {
            "date": nearness(self._columns["first_day"], self._columns["last_day"]),
            "date_said": nearness(said - 7, said),  # People tell of things up to a week late.
        }

    def _talk(self, own: Floats) -> Signals:
        """In a run of talk, the answer often stands next to the turn that has the words."""
        talk, run = self._table.is_talk, self._table.run
        if not talk.any():
            return {}
        strength = np.exp((own - own.max()) / 2) * talk

        def shifted(values: Floats, by: int) -> Floats:
            return np.asarray(np.roll(values, by) * (np.roll(run, by) == run), np.float32)

        starts = np.flatnonzero(np.diff(run, prepend=-1))
        asks, length = self._columns["asks"] * talk, np.log(self._columns["words"] / 25)
        return {
            "turn_before": shifted(strength, 1),
            "question_before": shifted(strength * asks, 1),
            "turn_after": shifted(strength, -1),
            "two_before": shifted(strength, 2),
            "two_after": shifted(strength, -2),
            "best_of_talk": np.maximum.reduceat(strength, starts)[run],
            "talk_asks": asks,
            "talk_length": length * talk,
            "talk_opens": ((np.arange(len(run)) - starts[run]) < 2) * talk,
            "talk_tells_time": self._columns["tells_time"] * talk * self._question.asks_when,
            "talk_own": (strength - talk * strength.sum() / talk.sum()),
        }

    @cached_property
    def _word_weights(self) -> Floats:
        words = self._question.topic.split()
        rarities = [
            max(map(self._rarity, key_terms(word)), default=0) for word in words[:_MOST_TERMS]
        ]
        weights = np.array(rarities, np.float32)
        return weights / (weights.sum() or 1)

    def _word_meanings(self, chosen: Slots) -> Signals:
        """How well each word of the question is met by some word of the memory (MaxSim)."""
        gist = self._question.gist
        if gist is None or gist.words is None or not len(chosen) or not self._word_weights.any():
            return {}
        asked = self._word_weights > 0
        query, weights = gist.words[:_MOST_TERMS][asked], self._word_weights[asked]
        run, talk = self._table.run, self._table.is_talk[chosen]
        windows = [np.maximum(chosen - back, 0) for back in (0, 1, 2)]
        windows = [np.where(talk & (run[w] == run[chosen]), w, chosen) for w in windows]
        needed = np.unique(windows)
        best = self._view.vectors.best_words(self._memories(needed), query)
        if np.isnan(best).all():
            return {}
        best = np.where(np.isnan(best), np.nanmean(best, axis=0), best)
        own, *before = (best[np.searchsorted(needed, window)] for window in windows)
        return {
            "word_meanings": own @ weights,
            "weakest_word": own.min(axis=1),
            "talk_word_meanings": (np.maximum.reduce([own, *before]) - own) @ weights,
        }

    def _facts(self, memories: list[Memory]) -> Signals:
        fits = [
            max(self.fact_fits(self._view.facts.stated(memory)), default=(0.0, 0.0))
            for memory in memories
        ]
        meaning, words = np.array(fits, np.float32).reshape(-1, 2).T
        period = self._question.period
        first, last = (period.first.toordinal(), period.last.toordinal()) if period else (0, 0)
        mentioned = [
            any(
                start <= last and first <= end and end - start <= 100
                for start, end in memory.meaning.periods
            )
            for memory in memories
        ]
        return {
            "attribute": np.maximum(meaning - 0.3, 0),
            "attribute_words": words,
            "date_mentioned": np.array(mentioned, np.float32),
        }

    def fact_fits(self, topics: list[Topic]) -> list[tuple[float, float]]:
        """How well each fact's attribute, by any name, fits the question: in meaning, in words."""
        view, question = self._view, self._question
        asked = concepts(question.topic)
        fits = []
        for topic in topics:
            if question.people and topic.owner not in (*question.people, FAMILY):
                fits.append((0.0, 0.0))
                continue
            names = view.facts.names(topic)
            cosines = (
                view.vectors.phrases(names) @ question.gist.vector
                if question.gist and view.vectors.of(topic.statement.memory) is not None
                else [0.0]
            )
            shares = [len(key & asked) / len(key) for key in map(concepts, names) if key]
            fits.append((float(max(cosines)), max(shares, default=0.0)))
        return fits
