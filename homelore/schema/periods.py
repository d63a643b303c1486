"""Stretches of days. A note may be dated to a day, a month or a year, and no finer is invented."""

import calendar
from datetime import date
from typing import NamedTuple, Self

LEAP_YEAR = 2000


class Period(NamedTuple):
    first: date
    last: date

    @classmethod
    def day(cls, day: date) -> Self:
        return cls(day, day)

    @classmethod
    def month(cls, year: int, month: int) -> Self:
        return cls(date(year, month, 1), falls_on(year, month, 31))

    @classmethod
    def year(cls, year: int) -> Self:
        return cls(date(year, 1, 1), date(year, 12, 31))

    @classmethod
    def from_iso(cls, text: str) -> Self:
        """Read 2025, 2025-07 or 2025-07-14. Raises ValueError for anything else."""
        match [int(part) for part in text.split("-")]:
            case [year] if len(text) == 4:
                return cls.year(year)
            case [year, month] if text.index("-") == 4:
                return cls.month(year, month)
            case [year, month, day] if text.index("-") == 4:
                return cls.day(date(year, month, day))
        raise ValueError(f"not a date: {text}")

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def iso(self) -> str:
        """The day; else the month or the year that the middle of this period falls in."""
        middle = (self.first + (self.last - self.first) // 2).isoformat()
        return middle if self.days == 1 else middle[:7] if self.days <= 31 else middle[:4]

    def overlaps(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last


ALWAYS = Period(date.min, date.max)


def falls_on(year: int, month: int, day: int) -> date:
    """A yearly date in the given year: 29 February falls on the 28th when there is no 29th."""
    return date(year, month, min(day, calendar.monthrange(year, month)[1]))


def exists(month: int, day: int, year: int | None = None) -> bool:
    try:
        date(LEAP_YEAR if year is None else year, month, day)
    except (ValueError, OverflowError):
        return False
    return True
