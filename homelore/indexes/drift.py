"""Whether two differently named attributes are one: "bin day" and "rubbish collection day"."""

from typing import NamedTuple

import numpy as np
import regex

from homelore.indexes.timeline import Statement
from homelore.indexes.vectors import Vectors
from homelore.models.embedder import Floats
from homelore.schema.weights import SAME_ATTRIBUTE
from homelore.understanding.references import FAMILY
from homelore.understanding.terms import attribute_key, concepts
from homelore.understanding.words import key_terms

_SHAPES = {
    "money": r"\p{Sc}|\b(?:dollars?|pounds?|euros?|kr)\b",
    "weekday": r"(?i)\b(?:mon|tues?|wed|wednes|thur?s?|fri|sat|satur|sun)(?:days?)?\b",
    "clock": r"(?i)\d[:.]\d\d\b|\d ?[ap]m\b|\b(?:noon|midnight)\b",
    "amount": r"(?i)\d ?(?:mg|mcg|ml|kg|g|lbs?|cm|units?)\b|\b(?:daily|twice|nightly|a day)\b",
    "number": r"^\W*(?:\p{L}+ )?\d",
    "title": r"\b(?:Mr|Mrs|Ms|Miss|Dr|Mme|Coach)\b",
    "name": r"^\p{Lu}",
}
_SHAPE_PATTERNS = {shape: regex.compile(pattern) for shape, pattern in _SHAPES.items()}


class Topic(NamedTuple):
    """A statement, and the words for what it is the value of."""

    statement: Statement
    phrase: str  # The attribute. That of a thing includes the thing: "spare key location".
    owner: str

    @property
    def key(self) -> frozenset[str]:
        return attribute_key(self.phrase)


def shapes(value: str) -> set[str]:
    return {shape for shape, pattern in _SHAPE_PATTERNS.items() if pattern.search(value)}


def evidence(older: Topic, newer: Topic, vectors: Vectors) -> dict[str, float]:
    old, new = older.statement, newer.statement
    shared = older.key & newer.key
    nested = shared in (older.key, newer.key)
    forms = shapes(old.value), shapes(new.value)
    old_text, new_text = concepts(old.memory.note.text), concepts(new.memory.note.text)
    old_value, new_value = set(key_terms(old.value)), set(key_terms(new.value))
    old_phrase, new_phrase = vectors.phrase(older.phrase), vectors.phrase(newer.phrase)
    old_note, new_note = vectors.of(old.memory), vectors.of(new.memory)
    heads = [concepts(topic.phrase.split()[-1]) for topic in (older, newer)]
    return {
        "bias": 1.0,
        "attributes_alike": _cosine(old_phrase, new_phrase),
        "values_alike": _cosine(vectors.phrase(old.value), vectors.phrase(new.value)),
        "notes_alike": _cosine(old_note, new_note),
        "attribute_fits_other_note": (_cosine(old_phrase, new_note) + _cosine(new_phrase, old_note))
        / 2,
        "shared_words": len(shared) / len(older.key | newer.key),
        "newer_is_vaguer": float(newer.key < older.key),
        "newer_is_narrower": float(older.key < newer.key),
        "rival_kinds": float(bool(shared) and not nested and heads[0] == heads[1]),
        "other_aspect": float(bool(shared) and heads[0] != heads[1]),
        "words_in_other_note": (
            len(older.key & (new_text | newer.key)) / len(older.key)
            + len(newer.key & (old_text | older.key)) / len(newer.key)
        )
        / 2,
        "same_shape": len(forms[0] & forms[1]) / len(forms[0] | forms[1]) if any(forms) else 0.5,
        "other_shape": float(bool((forms[0] ^ forms[1]) - {"name", "title"})),
        "names_old_value": float(bool((old_value - new_value) & new_text)),
        "tells_change": float(new.memory.meaning.tells_change),
        "other_thing": float(old.entity != new.entity and FAMILY not in (old.entity, new.entity)),
        "other_owner": float(older.owner != newer.owner),
    }


def log_odds(older: Topic, newer: Topic, vectors: Vectors) -> float:
    """Above zero, the newer one is more likely than not a new value for the older."""
    signals = evidence(older, newer, vectors)
    return sum(SAME_ATTRIBUTE.get(name, 0.0) * value for name, value in signals.items())


def _cosine(one: Floats | None, other: Floats | None) -> float:
    return 0.0 if one is None or other is None else float(np.dot(one, other))
