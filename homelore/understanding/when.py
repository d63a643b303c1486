"""Finding the times that a text speaks of, counted from the day it was written.

General date parsers find a date in "may", "a second" or "size 3-4", and fill in what is missing.
Here a wrong date is worse than none, so only these plain forms count.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

import regex
from dateutil.easter import easter
from dateutil.parser import parse
from dateutil.relativedelta import relativedelta
from text_to_num import alpha2digit

from homelore.errors import InvalidError
from homelore.schema.periods import Period, exists, falls_on

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_NAMED_DAYS = {
    r"new year'?s day": (1, 1),
    r"valentine'?s day": (2, 14),
    r"leap day": (2, 29),
    r"st\.? patrick'?s day": (3, 17),
    r"april fool'?s'?(?: day)?": (4, 1),
    r"hallowe'?en": (10, 31),
    r"(?:christmas|xmas) eve": (12, 24),
    r"(?:christmas|xmas) day": (12, 25),
    r"boxing day": (12, 26),
    r"new year'?s eve|hogmanay": (12, 31),
}
_DAY_OFFSETS = {
    r"(?:the )?day before yesterday": -2,
    r"(?:the )?day after tomorrow": 2,
    r"yesterday|last night": -1,
    r"tomorrow": 1,
    r"today|tonight|this (?:morning|afternoon|evening)": 0,
}

_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?)"
_WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)})"
_SEASON = rf"(?P<season>{'|'.join(_SEASON_STARTS)})"
_DAY = r"(?P<day>\d\d?(?:st|nd|rd|th)?|first)(?![:.]\d|\s?[ap]m\b)"
_YEAR = r"(?P<year>(?:1[6-9]|2[01])\d\d)"
_WHICH = r"(?P<which>last|this past|this coming|this|next)"
_COUNT = r"(?P<count>\d{1,3}|an?|one)"
_UNIT = r"(?P<unit>day|week|fortnight|month|year)s?"
_ON_WEEKDAY = rf"(?:{_WEEKDAY},? )?"
_IN_YEAR = rf"(?:,? (?:in |of )?{_YEAR})?"


class When(NamedTuple):
    """A time. "Friday" is one day in a sentence about the past and another about the future."""

    past: Period | None
    future: Period | None
    month_day: tuple[int, int] | None = None  # As a calendar names it. Month 0 is "the 13th".
    year: int | None = None  # Only if it was written.
    start: int = 0
    end: int = 0

    def nearest(self, day: date) -> Period | None:
        readings = [period for period in (self.past, self.future) if period]
        return min(readings, key=lambda period: abs(period.first - day), default=None)


_UNREADABLE = When(None, None)
Match = regex.Match[str]


def with_digits(text: str) -> str:
    """Spelled numbers as digits, except "one" and "first", which are seldom numbers."""
    return str(alpha2digit(text.replace("’", "'"), "en", threshold=2))


def find_times(text: str, today: date) -> list[When]:
    """Every time in a text that has been through `with_digits`, in order, never overlapping."""
    found = []
    taken = bytearray(len(text))
    for pattern, read in _FORMS:
        for match in pattern.finditer(text):
            start, end = match.span()
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                try:
                    when = read(match, today)
                except (ValueError, OverflowError):
                    when = _UNREADABLE
                found.append(when._replace(start=start, end=end))
    return sorted(found, key=lambda when: when.start)


def parse_period(text: str, today: date, argument: str, *, ahead: bool = False) -> Period:
    """An argument that is one date, however it is spelled."""
    with suppress(ValueError, OverflowError):
        return Period.from_iso(regex.sub(r"(?<=\d)[T ]\d\d:\d\d.*", "", text.strip()))
    spelled = f"in {with_digits(text.strip())}"
    match find_times(spelled, today):
        case [when] if when.end == len(spelled) and spelled[: when.start] in ("in ", "in on "):
            if period := when.future if ahead else when.past:
                return period
    raise InvalidError(
        f"{argument} {text!r} is not a real date, or can be read in two ways. "
        "Write it as YYYY-MM-DD, YYYY-MM or YYYY."
    )


def parse_moment(text: str, argument: str) -> datetime:
    """A whole date, perhaps with a time and an offset, however it is spelled."""
    spelled = text.strip()
    with suppress(ValueError, OverflowError):
        if regex.fullmatch(r"\d{9,10}(?:\.\d+)?|\d{12,13}", spelled):  # Since 1970, in s or ms.
            return datetime.fromtimestamp(
                float(spelled) / (1000 if float(spelled) > 1e11 else 1), UTC
            )
        year_first = bool(regex.match(r"\d{4}", spelled))
        # Whatever depends on these choices was not in the text.
        readings = {
            parse(spelled, default=default, dayfirst=dayfirst and not year_first)
            for default, dayfirst in ((datetime(2000, 1, 1), False), (datetime(2004, 3, 3), True))
        }
        if len(readings) == 1 and 1000 <= min(readings).year < 9000:
            return readings.pop()
    raise InvalidError(
        f"{argument} {text!r} is not a whole, real date, or can be read in two ways. "
        "Write it like 2025-07-14T19:30:00."
    )


def _fixed(period: Period, year: int | None = None) -> When:
    return When(period, period, year=year)


def _yearly(match: Match, today: date, in_year: Callable[[int], Period]) -> When:
    """Something that comes round each year, with its year, "last", "next" or nothing."""
    groups = match.groupdict()
    if groups.get("year"):
        return _fixed(in_year(int(match["year"])), int(match["year"]))
    rounds = [in_year(today.year + shift) for shift in range(-2, 2)]
    match (groups.get("which") or "").lower():
        case "last" | "this past":
            return _fixed(max(period for period in rounds if period.last < today))
        case "next" | "this coming":
            return _fixed(min(period for period in rounds if period.first > today))
    return When(
        max(period for period in rounds if period.first <= today),
        min(period for period in rounds if period.last >= today),
    )


def _on_day(match: Match, today: date, month: int, day: int) -> When:
    year = int(match["year"]) if match["year"] else None
    if not exists(month, day, year):
        return _UNREADABLE
    when = _yearly(match, today, lambda year: Period.day(falls_on(year, month, day)))
    return when._replace(month_day=(month, day))


def _month_number(match: Match) -> int:
    name = match["month"].lower()
    return int(name) if name.isdigit() else [month[:3] for month in MONTHS].index(name[:3]) + 1


def _day_number(match: Match) -> int:
    return int(regex.sub(r"\D", "", match["day"]) or 1)


def _calendar_day(match: Match, today: date) -> When:
    return _on_day(match, today, _month_number(match), _day_number(match))


def _numeric_day(match: Match, today: date) -> When:
    first, second = int(match["first"]), int(match["second"])
    if first != second and max(first, second) <= 12:
        return _UNREADABLE  # 03/04 is March to some and April to others.
    return _on_day(match, today, min(first, second), max(first, second))


def _day_of_month(match: Match, today: date) -> When:
    day = _day_number(match)
    months = (today + relativedelta(months=shift) for shift in range(-2, 3))
    days = [
        Period.day(near.replace(day=day)) for near in months if exists(near.month, day, near.year)
    ]
    return When(
        max(period for period in days if period.first <= today),
        min(period for period in days if period.first >= today),
        (0, day),
    )


def _month(match: Match, today: date) -> When:
    return _yearly(match, today, lambda year: Period.month(year, _month_number(match)))


def _season(match: Match, today: date) -> When:
    def in_year(year: int) -> Period:
        first = date(year, _SEASON_STARTS[match["season"].lower()], 1)
        return Period(first, first + relativedelta(months=3, days=-1))

    when = _yearly(match, today, in_year)
    if when.year and match["season"].lower() == "winter":  # It may be either end of the year.
        return _fixed(Period(in_year(when.year - 1).first, in_year(when.year).last), when.year)
    return when


def _feast(match: Match, today: date) -> When:
    def in_year(year: int) -> Period:
        day = easter(year) if match["feast"].lower() == "easter" else date(year, 12, 25)
        return Period(day - timedelta(3), day + timedelta(3))

    return _yearly(match, today, in_year)


def _part_of_year(match: Match, _: date) -> When:
    year = int(match["year"])
    first, last = {"early": (1, 4), "mid": (5, 8), "late": (9, 12)}[match["part"].lower()]
    return _fixed(Period(date(year, first, 1), falls_on(year, last, 31)), year)


def _weekday(match: Match, today: date) -> When:
    ahead = (WEEKDAYS.index(match["weekday"].lower()) - today.weekday()) % 7
    before, after = today + timedelta(ahead - 7), today + timedelta(ahead or 7)
    match (match["which"] or "").lower():
        case "last" | "this past":
            return _fixed(Period.day(before))
        case "next" if 0 < ahead < 7 - today.weekday():  # This week's, or the one after?
            return _fixed(Period(after, after + timedelta(7)))
        case "next" | "this coming":
            return _fixed(Period.day(after))
    return When(Period.day(before), Period.day(after))


def _shifted(today: date, unit: str, count: int) -> Period:
    if unit == "day":
        return Period.day(today + timedelta(count))
    if unit == "month":
        day = today + relativedelta(months=count)
        return Period.month(day.year, day.month)
    if unit == "year":
        return Period.year(today.year + count)
    monday = today + timedelta(count * (14 if unit == "fortnight" else 7) - today.weekday())
    return Period(monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(6))


def _counted(match: Match, today: date) -> When:
    count = int(match["count"]) if match["count"].isdigit() else 1
    count *= -1 if "ago" in match[0].lower() else 1
    unit = match["unit"].lower()
    if match[0].lower().endswith("today"):
        weeks = {"week": 1, "fortnight": 2}.get(unit)
        shift = {"weeks": count * weeks} if weeks else {f"{unit}s": count}
        return _fixed(Period.day(today + relativedelta(**shift)))  # type: ignore[arg-type]
    return _fixed(_shifted(today, unit, count))


def _neighbouring(match: Match, today: date) -> When:
    count = {"last": -1, "this past": -1, "next": 1}.get(match["which"].lower(), 0)
    return _fixed(_shifted(today, match["unit"].lower(), count))


def _forms() -> Iterator[tuple[str, Callable[[Match, date], When]]]:
    """Longer forms come first, and keep their words from the later ones."""

    def named_day(month: int, day: int) -> Callable[[Match, date], When]:
        return lambda match, today: _on_day(match, today, month, day)

    def offset(days: int) -> Callable[[Match, date], When]:
        return lambda _, today: _fixed(Period.day(today + timedelta(days)))

    yield rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)", _calendar_day
    yield rf"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{_YEAR}", _numeric_day
    numbers = r"(?P<first>\d\d?)/(?P<second>\d\d?)(?:/\d\d)?"
    yield (
        rf"(?<=\b(?:on|birthday is|bday is|birthday|bday|born|dob):? ){numbers}{_IN_YEAR}",
        _numeric_day,
    )
    yield (
        rf"{_ON_WEEKDAY}(?:the )?{_DAY}(?: of)?[ -]{_MONTH}(?! \d\d?\b)(?:-{_YEAR}|{_IN_YEAR})",
        _calendar_day,
    )
    yield rf"{_ON_WEEKDAY}{_MONTH} (?:the )?{_DAY}{_IN_YEAR}", _calendar_day
    for name, (month, day) in _NAMED_DAYS.items():
        yield rf"(?:{_WHICH} )?(?:{name}){_IN_YEAR}", named_day(month, day)
    yield rf"{_MONTH},? (?:of )?{_YEAR}", _month
    yield rf"{_SEASON} (?:of )?{_YEAR}", _season
    yield rf"(?P<part>early|mid|late)[ -]{_YEAR}", _part_of_year
    yield rf"(?:{_WHICH} |(?<=\b(?:at|for|over) ))(?P<feast>christmas|xmas|easter)", _feast
    yield rf"(?P<feast>christmas|xmas|easter) {_YEAR}", _feast
    yield (
        rf"(?:{_WHICH} |(?<=\b(?:in|since|until|during|early|mid|late|end of)[ -])){_MONTH}(?!'s)",
        _month,
    )
    yield rf"(?:{_WHICH} |(?<=\b(?:in|over|during) (?:the )?)){_SEASON}", _season
    yield rf"{_COUNT} {_UNIT} ago(?: today)?", _counted
    yield rf"in {_COUNT} {_UNIT}", _counted
    yield rf"{_COUNT} {_UNIT} from today", _counted
    for words, days in _DAY_OFFSETS.items():
        yield words, offset(days)
    yield (
        rf"{_ON_WEEKDAY}the (?P<day>\d\d?)(?:st|nd|rd|th)(?= ?[^\w\s]|$| (?:not|and|so|but|at)\b)",
        _day_of_month,
    )
    yield rf"(?<!\b(?:every|each) )(?:{_WHICH} )?{_WEEKDAY}", _weekday
    yield (
        rf"(?<!\b(?:the|his|her|their|my|our) ){_WHICH} (?P<unit>weekend|week|month|year)(?! of\b)",
        _neighbouring,
    )
    yield (
        rf"(?<=\b(?:in|since|from|until|during|of|born|b\.) |, |\(){_YEAR}(?![-:/]\d)",
        (lambda match, _: _fixed(Period.year(int(match["year"])), int(match["year"]))),
    )


_FORMS = [(regex.compile(rf"\b(?:{form})(?!\w)", regex.I), read) for form, read in _forms()]
