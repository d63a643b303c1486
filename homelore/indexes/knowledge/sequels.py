"""Notes that give a fact a new value without naming it: "Reprogrammed. It's 7351 now."

People spell a topic out the first time, and after that only hint at it.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from datetime import date
from typing import NamedTuple

import numpy as np

from homelore.indexes.knowledge import drift
from homelore.indexes.knowledge.drift import Topic
from homelore.indexes.knowledge.timeline import Statement
from homelore.indexes.memory import Memory, Moment
from homelore.indexes.people.links import Links
from homelore.indexes.stored.vectors import Vectors
from homelore.models.embedder import Floats
from homelore.models.vectors import unit
from homelore.schema.odds import log_odds
from homelore.schema.weights import SEQUEL
from homelore.understanding import values
from homelore.understanding.references import FAMILY
from homelore.understanding.terms import are_rivals, concepts

WEIGHED = 12  # The notes nearest to an attribute, of all that are about its owner.
_RECALLED = 10  # The latest values that a note is compared with, besides the first.
_ON_TOPIC = 0.22
_QUOTED_CHARACTERS = 160


class Candidate(NamedTuple):
    memory: Memory
    links: Links
    topics: list[Topic]  # The facts that it does state.
    lead: float  # How much better it fits this attribute than any other of the same owner's.


Judge = Callable[[Memory, dict[str, float]], bool]


def by_weights(_: Memory, signals: dict[str, float]) -> bool:
    return log_odds(SEQUEL, signals) > 0


def centre(first: Topic, vectors: Vectors) -> Floats | None:
    """What an attribute is about: its name and its first note, which spells the topic out."""
    phrase, note = vectors.phrase(first.phrase), vectors.of(first.statement.memory)
    return None if phrase is None or note is None else unit(phrase + note)


def infer(
    stated: list[Topic], candidates: list[Candidate], vectors: Vectors, judge: Judge = by_weights
) -> Iterator[Topic]:
    """The candidates that carry the stated values on. Each is weighed against those before it."""
    if not candidates:
        return
    first = stated[0]
    wanted = vectors.phrases([first.phrase, first.statement.value])
    word_fits = np.nan_to_num(vectors.best_words([c.memory for c in candidates], wanted))
    known = sorted(stated, key=_when_told)
    paired = zip(candidates, word_fits, strict=True)
    for candidate, fits in sorted(paired, key=lambda pair: pair[0].memory.order):
        memory = candidate.memory
        before = bisect_left(known, memory.order, key=_when_told)
        if not before:
            continue
        earlier = list(dict.fromkeys([known[0], *known[max(before - _RECALLED, 0) : before]]))
        last = max(earlier, key=lambda topic: topic.statement.order)
        if _is_about_something_else(candidate, first, vectors) or not _has_news(
            memory, first, last
        ):
            continue
        signals = _evidence(candidate, first, earlier, last, vectors)
        signals["attribute_fits_a_word"], signals["value_fits_a_word"] = map(float, fits)
        # Two short notes about one child are alike by the name alone.
        is_off_topic = signals["gives_no_hint"] and signals["attribute_fits"] < _ON_TOPIC
        if not is_off_topic and judge(memory, signals):
            old, value = first.statement, _new_value(candidate, first, last, vectors)
            quoted = f"“{memory.note.text[:_QUOTED_CHARACTERS]}”"
            new = Statement(memory, 0, old.entity, old.attribute, value or quoted, inferred=True)
            known.insert(before, first._replace(statement=new))
            yield known[before]


def _when_told(topic: Topic) -> tuple[date, Moment]:
    return topic.statement.memory.order


def _is_about_something_else(candidate: Candidate, first: Topic, vectors: Vectors) -> bool:
    """As a sister's shoe size is, or the same child's clothes size."""
    own = max(candidate.topics, key=lambda t: drift.likeness(t, first, vectors), default=None)
    words = concepts(candidate.memory.note.text)
    if own is None:
        return are_rivals(first.key, words) and first.key.isdisjoint(words)
    someone_elses = own.owner not in (first.owner, FAMILY) and first.owner != FAMILY
    if someone_elses or drift.are_apart(first, own) or own.many:
        return True
    return own.key <= words and first.key.isdisjoint(words | own.key)  # It names its own topic.


def _has_news(memory: Memory, first: Topic, last: Topic) -> bool:
    """A wish or a birthday is none. Nor is a mishap, or a mention of the value that holds."""
    meaning = memory.meaning
    if meaning.facts_are_given:
        return True
    if meaning.is_unsure or meaning.dates or meaning.implied_dates or memory.is_structured:
        return False
    if meaning.tells_change:
        return True
    stated = first.statement.value
    if drift.names_value(memory, last.statement) and not values.forms_of(stated):
        return False
    return values.could_follow(stated, memory.note.text)


def _new_value(candidate: Candidate, first: Topic, last: Topic, vectors: Vectors) -> str | None:
    """Its own fact's value, or else the one new thing in its text that has the right form."""
    if own := _own_fact(candidate, first, vectors):
        return own.statement.value
    for form in values.forms_of(first.statement.value)[:1]:
        found = values.find(form, candidate.memory.note.text)
        new = {value for value in found if value not in last.statement.value}
        if len(new) == 1 and form != "name":  # A name may as well be a shop's or a child's.
            return new.pop()
    return None


def _own_fact(candidate: Candidate, first: Topic, vectors: Vectors) -> Topic | None:
    told = candidate.topics if candidate.memory.meaning.facts_are_given else []
    return max(told, key=lambda topic: drift.likeness(topic, first, vectors), default=None)


def _evidence(
    candidate: Candidate, first: Topic, earlier: list[Topic], last: Topic, vectors: Vectors
) -> dict[str, float]:
    memory, links = candidate.memory, candidate.links
    text, vector = memory.note.text, vectors.of(memory)
    words, phrases = concepts(text), {topic.phrase for topic in earlier}
    forms = values.forms_of(first.statement.value)
    has_form = bool(forms and values.find(forms[0], text))
    told = memory.meaning.facts_are_given
    own = _own_fact(candidate, first, vectors)
    other_topics = [drift.spells_out_more(topic, first) for topic in candidate.topics]
    return {
        "bias": 1.0,
        "attribute_fits": max(drift.cosine(vectors.phrase(one), vector) for one in phrases),
        "notes_alike": max(drift.cosine(vectors.of(t.statement.memory), vector) for t in earlier),
        "lead": candidate.lead,
        "attribute_words": len(first.key & words) / len(first.key),
        "names_old_value": float(drift.names_value(memory, last.statement)),
        "has_figure": float(has_form and forms[0] != "name"),
        "lacks_form": float(bool(forms) and not has_form),
        "tells_change": float(memory.meaning.tells_change),
        "personal": float(first.owner != FAMILY),
        "mainly_about_owner": float(first.owner in links.subjects),
        "states_other_facts": float(bool(candidate.topics) and not told),
        "told": float(told),
        "tells_addition": float(memory.meaning.tells_addition),
        "tells_of_a_day": float(bool(memory.meaning.event_date) and not first.key & words),
        "spells_out_more": max(other_topics, default=0),
        "has_a_number": float(
            bool(forms) and values.has_digit(first.statement.value) and values.has_digit(text)
        ),
        "names_attribute": float(first.key <= words),
        "long": float(np.log(max(len(text), 80) / 80)),
        "gives_no_hint": float(not (told or memory.meaning.tells_change or first.key & words)),
        "own_fact_alike": drift.likeness(own, first, vectors) if own else 0.0,
    }
