"""Weighing evidence with a table of fitted weights."""


def log_odds(weights: dict[str, float], signals: dict[str, float]) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in signals.items())
