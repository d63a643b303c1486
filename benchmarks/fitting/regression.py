"""Two small linear models, each fitted by Newton's method with a ridge."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_STEPS = 25


class Choice(NamedTuple):
    """One question: the signals of its candidates, and which of them are right."""

    signals: dict[str, np.ndarray]
    right: np.ndarray
    weight: float = 1.0


def fit_choices(choices: Sequence[Choice], ridge: float) -> dict[str, float]:
    """Weights under which a softmax over each question's candidates favours the right ones."""
    names = sorted({name for choice in choices for name in choice.signals})
    tables = [
        np.array([c.signals.get(name, np.zeros(len(c.right))) for name in names], float).T
        for c in choices
    ]
    weights = np.zeros(len(names))
    for _ in range(_STEPS):
        slope, curve = ridge * weights, ridge * np.eye(len(names))
        for table, choice in zip(tables, choices, strict=True):
            scores = table @ weights
            chance = np.exp(scores - scores.max())
            chance /= chance.sum()
            centred = table - chance @ table
            slope -= choice.weight * centred[choice.right].mean(axis=0)
            curve += choice.weight * (centred.T * chance) @ centred
        weights -= np.linalg.solve(curve, slope) / 2
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def fit_odds(
    cases: Sequence[tuple[dict[str, float], bool, float]], ridge: float
) -> dict[str, float]:
    """Logistic regression over (signals, answer, weight). The bias is not held back."""
    names = sorted(cases[0][0])
    table = np.array([[signals[name] for name in names] for signals, _, _ in cases])
    answers, counts = np.array([case[1:] for case in cases], float).T
    held = np.diag([0.0 if name == "bias" else ridge for name in names])
    weights = np.zeros(len(names))
    for _ in range(_STEPS):
        chance = 1 / (1 + np.exp(-table @ weights))
        slope = table.T @ (counts * (chance - answers)) + held @ weights
        curve = (table.T * counts * chance * (1 - chance)) @ table + held
        weights -= np.linalg.solve(curve, slope) / 2
    return dict(zip(names, weights.round(2).tolist(), strict=True))
