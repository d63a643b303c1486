"""A fact that is a number, over time: a height, a shoe size."""

import re
from typing import NamedTuple

from homelore.schema.periods import Period
from homelore.schema.replies import FactShown

WIDTH, HEIGHT = 300, 120
_LEFT, _RIGHT, _TOP, _BOTTOM = 18, WIDTH - 18, 24, HEIGHT - 32
_LABEL_WIDTH = 30
_MEASURE = re.compile(
    r"""
    (?P<before> \D{0,12}? ) \s*
    (?P<number> \d{1,4} (?: [.,] \d{1,2} )? ) \s*
    (?P<unit> \D{0,12} )
    """,
    re.VERBOSE,
)


class Point(NamedTuple):
    x: float
    y: float
    label: str  # Empty where it would run into the next one.
    since: str


def chart_of(fact: FactShown) -> list[Point]:
    """No points, unless there are two or more values, all in one unit and not all on one day."""
    told = [(past.value, past.since) for past in fact.history[::-1]] + [(fact.value, fact.since)]
    measures = [found for value, _ in told if (found := _MEASURE.fullmatch(value.strip()))]
    units = {(one["before"] + one["unit"]).strip().lower() for one in measures} - {"", "size"}
    days = [Period.from_iso(since).first.toordinal() for _, since in told]
    if len(measures) < len(told) or len(units) > 1 or days[0] == days[-1]:
        return []
    across = _spread(days, _LEFT, _RIGHT)
    up = _spread([float(one["number"].replace(",", ".")) for one in measures], _BOTTOM, _TOP)
    points, labelled = [], float("inf")
    for x, y, measure, (_, since) in reversed(list(zip(across, up, measures, told, strict=True))):
        has_room = labelled - x >= _LABEL_WIDTH
        labelled = x if has_room else labelled
        points.append(Point(x, y, measure["number"] if has_room else "", since))
    return points[::-1]


def _spread(values: list[int] | list[float], start: int, end: int) -> list[float]:
    least, span = min(values), max(values) - min(values)
    return [round(start + (end - start) * ((v - least) / span if span else 0.5), 1) for v in values]
