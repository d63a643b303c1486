"""From a cue and its time to a month, a day and a first year."""

from datetime import date
from enum import Enum, auto
from typing import NamedTuple

import regex

from homelore.schema.periods import Period, exists, falls_on
from homelore.schema.vocabulary import BIRTHDAY
from homelore.understanding.occasions.cues import NEWBORN, YEARS, YEARS_IN_WORDS, Kind
from homelore.understanding.occasions.scene import Scene
from homelore.understanding.sketch import rule
from homelore.understanding.when import When

_NEWS_FOR_DAYS = 14  # "Died on 3 May" means this year's only while it is fresh.
_SOON_DAYS = 31

_PAST = rule(r"\b(?:was|were|turned|had|hit|completed|reached|fell|forgot|missed|marked)\b")
_FUTURE = rule(r"\b(?:will|would|turns|turning|be|coming|hits|completes|next)\b|'ll\b")
_PRESENT = rule(r"\b(?:is|are|am|falls|marks)\b|(?<=\b(?:it|he|she))'s|'m\b")
_YEARS_SINCE = rule(rf"{YEARS}(?: (?:on )?#)? (?:since|that) (?:\S+ ){{0,4}}$")
_YEARS_BESIDE = rule(rf"(?:^|[,:(!.-] ?|# ){YEARS}(?: married| together| now| already)?(?! ?\w)")
_AGE_BESIDE = rule(r"(?:[,:(!.-] ?)(?P<years>\d{1,3})(?: years old)?(?: #)?(?:[.!)](?!\d)| and|$)")


class Tense(Enum):
    PAST = auto()
    PRESENT = auto()
    FUTURE = auto()


class Placed(NamedTuple):
    """What the words settle. 0 stands for a month or a day that they leave open."""

    month: int = 0
    day: int = 0
    year: int | None = None


def place(scene: Scene, when: When) -> Placed:
    if scene.cue.kind is Kind.RECORD:
        long_ago = when.month_day and when.year and when.year < scene.sketch.today.year - 1
        return _first_occasion(scene, when) if long_ago else Placed()
    count = count_of(scene)
    if scene.cue.kind is Kind.FIRST and count is None:
        return _first_occasion(scene, when)
    period = _reading(scene, when)
    if when.month_day and not when.month_day[0] and count is None:
        return Placed(0, when.month_day[1])
    if period and period.days > 1:
        return Placed(year=_year_from_count(scene, period, count))
    month, day = _month_day(when, period)
    year = None
    if when.year and count and abs(when.year + count - scene.sketch.today.year) <= 1:
        year = when.year  # "She is 70 today (3 May 1956)"
    elif period and count is not None:
        year = period.first.year - count
    elif when.year and _gives_the_first_year(scene, when.year):
        year = when.year
    return _checked(month, day, year)


def count_of(scene: Scene) -> int | None:
    """The age, or the number of the anniversary."""
    words = scene.group("years")
    if not words and scene.cue.kind is Kind.FIRST:
        since = _YEARS_SINCE.search(scene.before)
        words = since["years"] if since else ""
    elif not words:
        pattern = _AGE_BESIDE if scene.cue.occasion == BIRTHDAY else _YEARS_BESIDE
        beside = pattern.search(f"{scene.after} {scene.next_sentence}".rstrip())
        words = beside["years"] if beside else ""
    return years_in(words)


def years_in(words: str) -> int | None:
    digits = regex.sub(r"\D", "", words)
    return int(digits) if digits else YEARS_IN_WORDS.get(words.lower())


def is_news(when: When, today: date) -> bool:
    return bool(when.past and 0 <= (today - when.past.first).days <= _NEWS_FOR_DAYS)


def year_from_timeless_count(scene: Scene, known: Placed) -> int | None:
    """The year that "she'll be 75" or "she's 74" gives, when the day is known."""
    count, today = count_of(scene), scene.sketch.today
    if count is None or not known.month:
        return None
    rounds = [falls_on(today.year + shift, known.month, known.day) for shift in (-1, 0, 1)]
    last = max(day for day in rounds if day <= today)
    coming = min(day for day in rounds if day >= today)
    tense = _tense(scene)
    if tense is Tense.FUTURE:
        return coming.year - count
    if tense is Tense.PAST:  # "When she turned 5" may be any year.
        recent = (today - last).days <= _SOON_DAYS and "when" not in scene.before.lower()
        return last.year - count if recent else None
    # Just before a birthday, "she's 7" may be the age that she has or the one that is coming.
    return None if 0 < (coming - today).days <= _SOON_DAYS else last.year - count


def _first_occasion(scene: Scene, when: When) -> Placed:
    today, period = scene.sketch.today, when.past
    if period is None:
        return _checked(*_month_day(when, None), when.year)
    if period.first > today:
        return Placed()
    if period.days > 1:  # "5 years ago" is often a year out.
        counted = "ago" in scene.sketch.text[when.start : when.end].lower() and period.days > 31
        return Placed(year=None if counted else _one_year(period))
    fresh = is_news(when, today)
    if when.month_day and not when.month_day[0] and not fresh:
        return Placed()
    just_happened = scene.cue.occasion != BIRTHDAY or NEWBORN.search(scene.sketch.outline)
    dated = when.year or not when.month_day or (fresh and just_happened)
    return _checked(*_month_day(when, period), period.first.year if dated else None)


def _reading(scene: Scene, when: When) -> Period | None:
    """The past or the future one, by the tense."""
    tense = _tense(scene)
    if tense is Tense.PAST:
        return when.past
    nearest = when.nearest(scene.sketch.today)
    if tense is None and when.month_day:
        return nearest
    # "Her 10th birthday is 1 March", three days later, still means the one just gone.
    just_gone = nearest and 0 < (scene.sketch.today - nearest.last).days <= _NEWS_FOR_DAYS
    return nearest if when.month_day and when.month_day[0] and just_gone else when.future


def _tense(scene: Scene) -> Tense | None:
    """That of the verb nearest to the cue."""
    before, after = scene.before.split()[-4:], scene.after.split()[:2]
    for words in (scene.match[0], " ".join(after), " ".join(before)):
        for tense, verbs in ((Tense.FUTURE, _FUTURE), (Tense.PAST, _PAST)):
            if verbs.search(words):
                return tense
    return Tense.PRESENT if _PRESENT.search(" ".join([*before, *after])) else None


def _year_from_count(scene: Scene, period: Period, count: int | None) -> int | None:
    """ "Turns 8 in May" gives no day, but it does give the year. "Was 8 in May" gives neither."""
    year = _one_year(period)
    comes_round = scene.cue.kind is not Kind.AGE or period.first > scene.sketch.today
    return year - count if year and count is not None and comes_round else None


def _gives_the_first_year(scene: Scene, year: int) -> bool:
    """ "Her birthday is 3 May 2015" does. "Her birthday was on 3 May 2025" does not."""
    return year < scene.sketch.today.year - 1 and _tense(scene) is not Tense.PAST


def _month_day(when: When, period: Period | None) -> tuple[int, int]:
    if when.month_day and when.month_day[0]:
        return when.month_day
    day: date | None = period.first if period else None
    return (day.month, day.day) if day else (0, 0)


def _one_year(period: Period) -> int | None:
    return period.first.year if period.first.year == period.last.year else None


def _checked(month: int, day: int, year: int | None) -> Placed:
    if not exists(month, day):
        return Placed()
    return Placed(month, day, year if year and exists(month, day, year) else None)
