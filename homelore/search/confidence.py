"""Whether the best memory is an answer, or just the nearest thing to one."""

import numpy as np

from homelore.schema.odds import log_odds
from homelore.schema.weights import CONFIDENCE
from homelore.search.question import Question
from homelore.search.shortlist import Shortlist
from homelore.understanding.words import terms

_OF_THE_BEST = (
    "meaning",
    "topic",
    "coverage",
    "word_meanings",
    "weakest_word",
    "attribute",
    "attribute_words",
    "attribute_is_all",
    "date",
)
_USUAL_LEAD = 1.5  # Over the fifth best. It stands in while there are fewer notes than that.
_LEFT_FOR_THE_WRONG_PERSON = 0.45  # Under a half, so that such a match is never confident.


def trust(question: Question, shortlist: Shortlist) -> float:
    """From 0 to 1."""
    best = set(terms(shortlist.memories[shortlist.order[0]].searchable))
    of_someone_else = any(best.isdisjoint(terms(name)) for name in question.strangers)
    return _fit(question, shortlist) * (_LEFT_FOR_THE_WRONG_PERSON if of_someone_else else 1)


def _fit(question: Question, shortlist: Shortlist) -> float:
    signals = trust_signals(question, shortlist)
    if "weakest_word" in shortlist.signals:
        return float(1 / (1 + np.exp(-log_odds(CONFIDENCE, signals))))
    # The weights were fitted with word vectors, which not every embedder gives.
    matched = max(signals["coverage"], signals["topic"], signals["attribute_words"])
    return matched * (_LEFT_FOR_THE_WRONG_PERSON if signals["wrong_person"] else 1)


def trust_signals(question: Question, shortlist: Shortlist) -> dict[str, float]:
    signals, scores, order = shortlist.signals, shortlist.scores, shortlist.order
    best = order[0]
    lead = scores[best] - scores[order[4]] if len(order) > 4 else _USUAL_LEAD
    theirs = np.maximum(signals["about"], signals["talk_by"]) > 0
    topic = signals["word_meanings"]
    named = bool(question.people)
    return {
        "bias": 1.0,
        **{name: float(signals[name][best]) if name in signals else 0.0 for name in _OF_THE_BEST},
        "names_someone": float(named),
        "wrong_person": float(named and not theirs[best]),
        "fits_another_better": float(topic.max() - topic[best]) * named,
        "lead": float(np.tanh(lead / 4)),
    }
