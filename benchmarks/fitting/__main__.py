"""Fit every weight on labelled households and conversations, and write them to their module."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.fitting import cases
from benchmarks.fitting.regression import fit_choices, fit_odds
from benchmarks.fitting.samples import Sample, load
from homelore.models.loading import load_embedder
from homelore.schema import weights
from homelore.settings import load_settings
from homelore.understanding.words import word_set

HEADER = '"""Every fitted weight. `python -m benchmarks.fitting` writes this file."""\n'
MODELS = {
    "SAME_ATTRIBUTE": "The log odds that two attributes are one: see indexes/knowledge/drift.py.",
    "SEQUEL": "The log odds that a note changes a fact: see indexes/knowledge/sequels.py.",
    "RELEVANCE": "How much each signal counts in a memory's rank: see search/signals.py.",
    "NEWS": "What speaks for a later note being the real answer: see search/news.py.",
    "CONFIDENCE": "The log odds that the best memory answers: see search/confidence.py.",
}
# Signals that overlap can fit with opposite signs, which goes wrong wherever one is missing,
# as it is with no embedding model. A better match is never allowed to count against a memory.
MATCHES = dict.fromkeys(
    word_set(
        "meaning topic coverage attribute attribute_words word_meanings weakest_word "
        "attribute_is_all date date_said date_mentioned about via hop"
    ),
    0.0,
)
# The labelled questions are paraphrases. Real ones also hold codes and names, to be met exactly.
EXACT_WORDS = {"words": 1.0, "name_words": 0.3, "attribute_is_all": 1.5}


def fit(samples: list[Sample]) -> None:
    """Each model feeds the next, so they are replaced in place, in order."""
    households = [sample for sample in samples if sample.kind != "talk"]
    wholes = [sample for sample in samples if sample.kind != "part"]
    pairs = [case for sample in households for case in cases.same_attribute(sample)]
    _replace(weights.SAME_ATTRIBUTE, fit_odds(pairs, ridge=0.3))
    _gather_facts_anew(households)
    notes = [case for sample in households for case in cases.sequel(sample)]
    _replace(weights.SEQUEL, fit_odds(notes, ridge=0.3))
    _gather_facts_anew(households)
    for _ in range(2):  # The shortlists that are fitted on depend on the weights.
        choices = [choice for sample in wholes for choice in cases.relevance(sample)]
        _replace(weights.RELEVANCE, fit_choices(choices, 0.3, MATCHES | EXACT_WORDS))
    contests = [choice for sample in households for choice in cases.later_notes(sample)]
    _replace(weights.NEWS, fit_choices(contests, ridge=0.3))
    answers = [case for s in wholes if s.kind != "talk" for case in cases.confidence(s)]
    _replace(
        weights.CONFIDENCE,
        fit_odds(answers, 0.3, MATCHES | {"attribute_words": 0.5, "coverage": 0.5}),
    )


def write() -> None:
    tables = [f"# {why}\n{name} = {getattr(weights, name)!r}\n" for name, why in MODELS.items()]
    Path(weights.__file__).write_text("\n".join([HEADER, *tables]))
    subprocess.run([sys.executable, "-m", "ruff", "format", "-q", weights.__file__], check=True)


def _gather_facts_anew(samples: list[Sample]) -> None:
    for sample in samples:
        household = sample.caller.household
        household.use_embedder(household.vectors.embedder)


def _replace(table: dict[str, float], fitted: dict[str, float]) -> None:
    table.clear()
    table.update(fitted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="households and conversations")
    folders = parser.parse_args().folders
    embedder = load_embedder(load_settings(), lambda done, total: None)
    with tempfile.TemporaryDirectory() as scratch:
        fit([sample for folder in folders for sample in load(folder, embedder, Path(scratch))])
    write()


if __name__ == "__main__":
    main()
