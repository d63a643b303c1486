"""Turning labelled questions into cases for each of the three models."""

from collections.abc import Iterator

import numpy as np

from benchmarks.fitting.regression import Choice
from benchmarks.fitting.samples import Row, Sample, quotes
from homelore.indexes import drift
from homelore.indexes.timeline import Statement
from homelore.operations import perform
from homelore.operations.recall import ask
from homelore.schema.weights import RELEVANCE
from homelore.search.filters import Filters
from homelore.search.question import Question
from homelore.search.ranking import trust_signals
from homelore.search.signals import Evidence, Shortlist, weighed

Case = tuple[dict[str, float], bool, float]

# There are more questions about talk, and family notes are the product.
_WEIGHT = {"told": 1.0, "text": 1.0, "talk": 0.5}


def same_attribute(sample: Sample) -> Iterator[Case]:
    """A question about a changed fact lists its values. Any other fact is not one of them."""
    chain_of: dict[Statement, int] = {}
    with sample.caller.looking() as view:
        for number, row in enumerate(sample.questions):
            if row["kind"] == "latest":
                gist = ask(sample.caller, row["query"], row.get("asker")).gist
                for memory in view.memories.values():
                    topics = view.facts.of(memory)
                    if topics and quotes(memory, row["evidence"] + row["stale"]):
                        fit = view.vectors.phrases([t.phrase for t in topics]) @ gist.vector
                        chain_of[topics[fit.argmax()].statement] = number
        for older, newer in view.facts.pairs():
            chains = chain_of.get(older.statement), chain_of.get(newer.statement)
            if chains != (None, None) and older.key != newer.key:
                yield drift.evidence(older, newer, view.vectors), chains[0] == chains[1], 1.0


def relevance(sample: Sample) -> Iterator[Choice]:
    for row in sample.questions:
        if row["kind"] in ("recall", "latest", "evidence"):
            _, shortlist = _shortlist(sample, row)
            pieces = row["evidence"] + row.get("stale", [])
            right = np.array([quotes(memory, pieces) for memory in shortlist.memories])
            if right.any():
                yield Choice(shortlist.signals, right, _WEIGHT[sample.kind])


def confidence(sample: Sample) -> Iterator[Case]:
    """Right first answers, against questions that have no answer."""
    for row in sample.questions:
        if row["kind"] not in ("recall", "latest", "unanswerable"):
            continue
        arguments = {"query": row["query"], "asker": row.get("asker")}
        first = perform(sample.caller, "recall", arguments)["result"][0]["text"]
        right = any(piece in first for piece in row.get("evidence", ()))
        if right or row["kind"] == "unanswerable":
            question, shortlist = _shortlist(sample, row)
            order = np.argsort(-weighed(shortlist.signals, RELEVANCE), kind="stable").tolist()
            yield trust_signals(question, shortlist, order), right, 1.0 if right else 1.5


def _shortlist(sample: Sample, row: Row) -> tuple[Question, Shortlist]:
    question = ask(sample.caller, row["query"], row.get("asker"))
    with sample.caller.looking() as view:
        evidence = Evidence(question, view, sample.caller.household.text)
        return question, evidence.shortlist(Filters().mask(view))
