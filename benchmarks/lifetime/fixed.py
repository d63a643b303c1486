"""People whose notes and dates are the same at every size, so that lookups can be compared."""

from datetime import date, timedelta

PROFILED = ["Oriel Vantongeren", "Casimir Obuya", "Ysolde Brightwater", "Tancred Mwangi"]
FIXED_NAMES = [
    *PROFILED,
    "Isaura Quennell",
    "Leofric Adeyemi",
    "Sunniva Okonkwo",
    "Evander Thorsby",
]
NOTES_EACH = 24  # More than one page of a profile.

_STARTS, _DAYS = (date(2026, 3, 9), date(2026, 10, 5)), 13
WINDOWS: list[dict[str, object]] = [{"start": str(start), "days": _DAYS} for start in _STARTS]
BIRTHDAYS = {
    name: (_STARTS[number % 2] + timedelta(number + 2)).replace(year=1950 + 5 * number)
    for number, name in enumerate(FIXED_NAMES)
}


def is_in_a_window(day: date) -> bool:
    return any(
        (start.month, start.day) <= (day.month, day.day) <= (start.month, start.day + _DAYS)
        for start in _STARTS
    )
