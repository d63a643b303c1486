"""Two small linear models, each fitted by Newton's method with a ridge."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

_STEPS = 30

# The loss at some weights, with its gradient and its Hessian.
Loss = Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]


class Choice(NamedTuple):
    """One question: the signals of its candidates, and which of them are right."""

    signals: dict[str, np.ndarray]
    right: np.ndarray
    weight: float = 1.0


def fit_choices(
    choices: Sequence[Choice], ridge: float, floors: Mapping[str, float] | None = None
) -> dict[str, float]:
    """Weights under which a softmax over each question's candidates favours the right ones."""
    names = sorted({name for choice in choices for name in choice.signals})
    tables = [
        np.array([c.signals.get(name, np.zeros(len(c.right))) for name in names], float).T
        for c in choices
    ]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        total, slope, curve = 0.0, np.zeros(len(names)), np.zeros((len(names), len(names)))
        for table, choice in zip(tables, choices, strict=True):
            scores = table @ weights
            surprise = np.logaddexp.reduce(scores) - scores
            chance = np.exp(-surprise)
            centred = table - chance @ table
            total += choice.weight * surprise[choice.right].mean()
            slope -= choice.weight * centred[choice.right].mean(axis=0)
            curve += choice.weight * (centred.T * chance) @ centred
        return total, slope, curve

    return _minimise(loss, names, ridge, floors or {})


def fit_odds(
    cases: Sequence[tuple[dict[str, float], bool, float]],
    ridge: float,
    floors: Mapping[str, float] | None = None,
) -> dict[str, float]:
    """Logistic regression over (signals, answer, weight)."""
    names = sorted(cases[0][0])
    table = np.array([[signals[name] for name in names] for signals, _, _ in cases])
    answers, counts = np.array([case[1:] for case in cases], float).T

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        odds = table @ weights
        chance = np.exp(-np.logaddexp(0, -odds))
        return (
            counts @ (np.logaddexp(0, odds) - answers * odds),
            table.T @ (counts * (chance - answers)),
            (table.T * counts * chance * (1 - chance)) @ table,
        )

    return _minimise(loss, names, ridge, floors or {})


def _minimise(
    loss: Loss, names: list[str], ridge: float, floors: Mapping[str, float]
) -> dict[str, float]:
    held = np.array([0.0 if name == "bias" else ridge for name in names])
    floor = np.array([floors.get(name, -np.inf) for name in names])

    def cost(weights: np.ndarray) -> float:
        return float(loss(weights)[0] + held @ weights**2 / 2)

    weights = np.maximum(floor, 0)
    for _ in range(_STEPS):
        _, slope, curve = loss(weights)
        slope, curve = slope + held * weights, curve + np.diag(held)
        free = (weights > floor) | (slope < 0)
        step = np.zeros(len(names))
        step[free] = np.linalg.solve(curve[np.ix_(free, free)], slope[free])
        if np.abs(step).max() < 1e-3:
            break
        before = cost(weights)
        while cost(np.maximum(weights - step, floor)) > before:  # A full step may overshoot.
            step /= 2
        weights = np.maximum(weights - step, floor)
    return dict(zip(names, (weights.round(2) + 0).tolist(), strict=True))
