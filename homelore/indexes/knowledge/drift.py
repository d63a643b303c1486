"""Whether two differently named attributes are one: "bin day" and "rubbish collection day"."""

from math import inf
from typing import NamedTuple

import numpy as np

from homelore.indexes.knowledge.timeline import Statement, same_value
from homelore.indexes.memory import Memory
from homelore.indexes.stored.vectors import Vectors
from homelore.models.embedder import Floats
from homelore.schema.odds import log_odds
from homelore.schema.weights import SAME_ATTRIBUTE
from homelore.understanding.references import FAMILY, TITLES
from homelore.understanding.terms import (
    are_rivals,
    aspect_of,
    attribute_key,
    concepts,
    head_of,
    is_qualified,
    subject_of,
)
from homelore.understanding.values import forms_of
from homelore.understanding.words import key_terms


class Topic(NamedTuple):
    """A statement, and the words for what it is the value of."""

    statement: Statement
    phrase: str  # The attribute. That of a thing includes the thing: "spare key location".
    owner: str

    @property
    def key(self) -> frozenset[str]:
        return attribute_key(self.phrase)

    @property
    def many(self) -> bool:
        return self.statement.memory.holds_many(self.statement.attribute, self.phrase)


def odds(older: Topic, newer: Topic, vectors: Vectors) -> float:
    """Above zero, the newer one is more likely than not a new value for the older."""
    if older.key == newer.key:  # The family's "garage code" is the garage's "code".
        return inf
    if are_apart(older, newer):
        return -inf
    return log_odds(SAME_ATTRIBUTE, evidence(older, newer, vectors))


def are_apart(older: Topic, newer: Topic) -> bool:
    """Whether the words say that these are two things, however alike they are in meaning.

    A shoe size and a clothes size are, and so are the shed's code and the garage's, unless the
    newer note brings up the older one as it tells of a change.
    """
    old, new = older.statement, newer.statement
    aspects = {aspect_of(older.phrase), aspect_of(newer.phrase)}
    if None not in aspects and len(aspects) > 1:
        return True
    if are_rivals(older.key, newer.key):
        return True
    nested = older.key <= newer.key or newer.key <= older.key
    if not nested and same_value(old.value, new.value):  # Two things in one drawer.
        return True
    same_head = head_of(older.phrase) == head_of(newer.phrase)
    two_things = FAMILY not in (old.entity, new.entity) and old.entity != new.entity
    if not (is_qualified(older.key ^ newer.key) or (not nested and (same_head or two_things))):
        return False
    named = not nested and older.key <= concepts(new.memory.note.text) | newer.key
    return not (names_value(new.memory, old) or (named and new.memory.meaning.tells_change))


def evidence(older: Topic, newer: Topic, vectors: Vectors) -> dict[str, float]:
    old, new = older.statement, newer.statement
    shared = older.key & newer.key
    old_forms, new_forms = set(forms_of(old.value)), set(forms_of(new.value))
    old_text = concepts(old.memory.note.text)
    old_note, new_note = vectors.of(old.memory), vectors.of(new.memory)
    forms = old_forms | new_forms
    return {
        "bias": 1.0,
        "attributes_alike": likeness(older, newer, vectors),
        "values_alike": cosine(vectors.phrase(old.value), vectors.phrase(new.value)),
        "statements_alike": cosine(vectors.phrase(_spelled(old)), vectors.phrase(_spelled(new))),
        "personal": float(older.owner != FAMILY),
        "old_attribute_fits_new_note": cosine(vectors.phrase(older.phrase), new_note),
        "new_attribute_fits_old_note": cosine(vectors.phrase(newer.phrase), old_note),
        "shared_words": len(shared) / len(older.key | newer.key),
        "newer_is_vaguer": float(newer.key < older.key),
        "newer_is_narrower": float(older.key < newer.key),
        "other_aspect": float(bool(shared) and head_of(older.phrase) != head_of(newer.phrase)),
        "new_words_in_old_note": len(newer.key & (old_text | older.key)) / len(newer.key),
        "same_form": len(old_forms & new_forms) / len(forms) if forms else 0.5,
        "names_old_value": float(names_value(new.memory, old)),
        "tells_change": float(new.memory.meaning.tells_change),
        "figures": float(bool(old_forms & new_forms - {"name"})),
        "spells_out_more": spells_out_more(newer, older),
    }


def spells_out_more(newer: Topic, older: Topic) -> float:
    """How far a note says, in so many words, that it is about something else: the "eye" doctor.

    A name that has merely drifted is the assistant's wording, and isn't in the text.
    """
    own = subject_of(newer.key - older.key)
    return len(own & concepts(newer.statement.memory.note.text)) / len(own) if own else 0.0


def names_value(memory: Memory, earlier: Statement) -> bool:
    """Whether a note brings up an earlier value, as people do when they drop it."""
    telling = set(key_terms(earlier.value)) - attribute_key(earlier.attribute) - TITLES.keys()
    words = {word for word in telling if len(word) > 2 and word not in key_terms(earlier.entity)}
    repeated = {term for fact in memory.meaning.facts for term in key_terms(fact.value)}
    return not (words - repeated).isdisjoint(key_terms(memory.note.text))


def likeness(one: Topic, other: Topic, vectors: Vectors) -> float:
    return cosine(vectors.phrase(one.phrase), vectors.phrase(other.phrase))


def cosine(one: Floats | None, other: Floats | None) -> float:
    return 0.0 if one is None or other is None else float(np.dot(one, other))


def _spelled(statement: Statement) -> str:
    return f"{statement.attribute}: {statement.value}"
