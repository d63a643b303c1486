"""From signals to an answer: the best memories, with the value that holds put first."""

from typing import NamedTuple

import numpy as np

from homelore.indexes import standing
from homelore.indexes.memory import Memory
from homelore.indexes.text import TextIndex
from homelore.indexes.timeline import AsOf
from homelore.indexes.view import View
from homelore.schema.weights import CONFIDENCE, RELEVANCE
from homelore.search.question import Question
from homelore.search.signals import Evidence, Mask, Shortlist, weighed

_FACT_IS_ASKED = 0.3  # The cosine from which a question is taken to be about an attribute.
_COVERAGE_TRUSTED = 0.5


class Hit(NamedTuple):
    memory: Memory
    score: float  # From 0 to 1, and never higher than that of the hit before it.


class Ranked(NamedTuple):
    hits: list[Hit]
    confident: bool


def rank(
    question: Question, view: View, text: TextIndex, allowed: Mask, moment: AsOf, limit: int
) -> Ranked:
    if not allowed.any():
        return Ranked([], confident=False)
    evidence = Evidence(question, view, text)
    shortlist = evidence.shortlist(allowed, limit)
    if not shortlist.memories:
        return Ranked([], confident=False)
    scores = weighed(shortlist.signals, RELEVANCE)
    order = np.argsort(-scores, kind="stable").tolist()
    trust = _trust(question, shortlist, order)
    if question.period and question.period.first <= moment.day and moment.is_today:
        period = question.period
        moment = AsOf(min(period.last, moment.day), is_today=period.last >= moment.day)
    table = view.columns.table()
    hits: dict[int, Hit] = {}
    for index in order:
        memory = shortlist.memories[index]
        score = trust * float(np.exp((scores[index] - scores[order[0]]) / 4))
        for found in (*_in_its_place(memory, question, view, evidence, moment), memory):
            if allowed[table.positions(np.array([found.slot]))[0]]:
                hits.setdefault(found.slot, Hit(found, round(score, 3)))
        if len(hits) >= limit:
            break
    return Ranked(list(hits.values())[:limit], confident=trust >= 0.5 and not question.ambiguous)


def trust_signals(question: Question, shortlist: Shortlist, order: list[int]) -> dict[str, float]:
    """What says that the best memory is an answer, and not just the nearest thing to one."""
    best = {name: float(values[order[0]]) for name, values in shortlist.signals.items()}
    scores = weighed(shortlist.signals, RELEVANCE)
    right_person = max(best["about"], best["talk_by"])
    named = bool(question.people)
    theirs = np.maximum(shortlist.signals["about"], shortlist.signals["talk_by"]) > 0
    topic = shortlist.signals.get("word_meanings", shortlist.signals["topic"])
    return {
        "bias": 1.0,
        **{
            name: best.get(name, 0.0)
            for name in (
                "meaning",
                "topic",
                "coverage",
                "word_meanings",
                "weakest_word",
                "attribute",
                "attribute_words",
                "date",
            )
        },
        "names_someone": float(named),
        "wrong_person": named * (1 - right_person),
        "fits_another_better": float(topic.max() - topic[order[0]])
        if named and theirs.any()
        else 0.0,
        "lead": float(np.tanh((scores[order[0]] - scores[order[min(4, len(order) - 1)]]) / 4)),
    }


def _trust(question: Question, shortlist: Shortlist, order: list[int]) -> float:
    signals = trust_signals(question, shortlist, order)
    if "word_meanings" not in shortlist.signals:  # The weights were fitted with word vectors.
        matched = max(signals["coverage"], signals["topic"], signals["attribute_words"])
        return matched * (1 - signals["wrong_person"] * _COVERAGE_TRUSTED * 1.1)
    log_odds = sum(CONFIDENCE.get(name, 0.0) * value for name, value in signals.items())
    return float(1 / (1 + np.exp(-log_odds)))


def _in_its_place(
    memory: Memory, question: Question, view: View, evidence: Evidence, moment: AsOf
) -> list[Memory]:
    """What goes before this memory. Similarity favours the old note, which names the topic."""
    topics = view.facts.of(memory)
    fits = evidence.fact_fits(topics)
    if topics and (max(fits)[0] >= _FACT_IS_ASKED or max(fits)[1] > 0):
        topic = topics[fits.index(max(fits))]
        timeline = view.facts.timeline(topic)
        wanted = None if timeline.many else timeline.latest(moment)
        if wanted and question.asks_former:
            earlier = [s for s in timeline.statements if timeline.successor(s, moment)]
            return [statement.memory for statement in earlier[-1:]]
        if question.asks_past and moment.is_today:
            return []
        if wanted and (
            not topic.statement.has_begun(moment) or timeline.successor(topic.statement, moment)
        ):
            return [wanted.memory]
        later = standing.successor(view, topic.statement, timeline, moment)
        if later:
            return [later.memory]
    if question.asks_former or (question.asks_past and moment.is_today and topics):
        return []
    outright = standing.replacer(view, memory, moment)
    if outright:
        return [outright]
    facts = {topic.statement.attribute for topic in topics}
    return [
        change.by
        for change in standing.changes(view, memory, moment)
        if change.attribute not in facts
    ][:1]
