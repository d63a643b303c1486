"""Turning labelled questions into cases for each of the models."""

from collections.abc import Iterator
from functools import partial
from math import isfinite

import numpy as np

from benchmarks.fitting.regression import Choice
from benchmarks.fitting.samples import Row, Sample, quotes
from homelore.indexes.knowledge import drift, sequels
from homelore.indexes.knowledge.timeline import Statement
from homelore.indexes.memory import Memory
from homelore.indexes.view import View
from homelore.operations import perform
from homelore.operations.memories.recall import ask
from homelore.search import news
from homelore.search.confidence import trust_signals
from homelore.search.filters import Filters
from homelore.search.question import Question
from homelore.search.ranking import in_order, may_have_news
from homelore.search.shortlist import Shortlist
from homelore.search.signals import Evidence

Case = tuple[dict[str, float], bool, float]

# There are more questions about talk, and family notes are the product.
_WEIGHT = {"told": 1.0, "text": 1.0, "talk": 0.5}
# A missed change passes a stale value off as current. A false one still shows both notes.
_CHANGE = 2.0
# Such a question names its topic as the first note does, so it teaches little about relevance.
_CHANGED_FACT = 0.3
# To pass off the nearest note as an answer is worse than to doubt a right one.
_UNANSWERABLE = 1.3


def same_attribute(sample: Sample) -> Iterator[Case]:
    """A question about a changed fact lists its values. Any other fact is not one of them."""
    with sample.caller.looking() as view:
        chains = _chains(sample, view)
        comparisons = (c for one in view.facts.by_owner.values() for c in one.braids.comparisons())
        for newer, rivals in comparisons:
            for older in rivals:
                pair = chains.get(older.statement), chains.get(newer.statement)
                if any(pair) and isfinite(drift.odds(older, newer, view.vectors)):
                    yield (
                        drift.evidence(older, newer, view.vectors),
                        pair[0] == pair[1],
                        _CHANGE if pair[0] == pair[1] else 1.0,
                    )


def sequel(sample: Sample) -> list[Case]:
    """Each note is weighed as if those before it had been judged rightly."""
    cases: list[Case] = []

    def judge(pieces: list[str], memory: Memory, signals: dict[str, float]) -> bool:
        # A fact that no question asks about may have changed all the same.
        right = quotes(memory, pieces)
        cases.append((signals, right, _CHANGE if right else 1.0 if pieces else 0.3))
        return right

    with sample.caller.looking() as view:
        chains = _chains(sample, view)
        for threads in view.facts.by_owner.values():
            for braid in threads.braids.all():
                stated = threads.braids.topics(braid)
                pieces = [piece for topic in stated for piece in chains.get(topic.statement, ())]
                candidates = threads.candidates(braid)
                list(sequels.infer(stated, candidates, view.vectors, partial(judge, pieces)))
    return cases


def _chains(sample: Sample, view: View) -> dict[Statement, list[str]]:
    """The facts that questions ask about, each with a quote from every note that gives a value."""
    chains = {}
    for row in sample.questions:
        if row["kind"] == "latest":
            pieces = row["evidence"] + row["stale"]
            gist = ask(sample.caller, row["query"], row.get("asker")).gist
            for memory in view.memories.values():
                topics = view.facts.stated(memory)
                if topics and quotes(memory, pieces):
                    fit = view.vectors.phrases([topic.phrase for topic in topics]) @ gist.vector
                    chains[topics[fit.argmax()].statement] = pieces
    return chains


def relevance(sample: Sample) -> Iterator[Choice]:
    for row in sample.questions:
        if row["kind"] in ("recall", "latest", "evidence"):
            _, shortlist = _shortlist(sample, row)
            pieces = row["evidence"] + row.get("stale", [])
            right = np.array([quotes(memory, pieces) for memory in shortlist.memories])
            if right.any():
                share = _CHANGED_FACT if row["kind"] == "latest" else 1.0
                yield Choice(shortlist.signals, right, _WEIGHT[sample.kind] * share)


def later_notes(sample: Sample) -> Iterator[Choice]:
    for row in sample.questions:
        if row["kind"] not in ("recall", "latest") or not sample.holds(row["evidence"]):
            continue
        question, shortlist = _shortlist(sample, row)
        if may_have_news(question, shortlist, sample.caller.moment()):
            with sample.caller.looking() as view:
                evidence = Evidence(question, view, sample.caller.household.text)
                everything, today = Filters().mask(view), sample.caller.moment()
                first, *_ = in_order(question, view, evidence, shortlist, everything, today, 1)
                rivals = news.contest(first, shortlist, question, view, today)
            right = np.array([quotes(memory, row["evidence"]) for memory in rivals.memories])
            if right.any():
                yield Choice(rivals.signals, right, _CHANGE if row.get("stale") else 1.0)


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
            yield trust_signals(question, shortlist), right, 1.0 if right else _UNANSWERABLE


def _shortlist(sample: Sample, row: Row) -> tuple[Question, Shortlist]:
    question = ask(sample.caller, row["query"], row.get("asker"))
    with sample.caller.looking() as view:
        evidence = Evidence(question, view, sample.caller.household.text)
        return question, evidence.shortlist(Filters().mask(view))
