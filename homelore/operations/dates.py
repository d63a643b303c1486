"""The dates that are coming up."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from datetime import date, timedelta

from homelore.indexes.dates import KeptDate
from homelore.indexes.view import View
from homelore.operations.caller import Caller
from homelore.operations.presenting import ROOM, fitting, room_for, show
from homelore.operations.table import operation
from homelore.schema.album import CalendarDays, CalendarShown
from homelore.schema.periods import Period
from homelore.schema.replies import Occurrence, Upcoming
from homelore.schema.requests import UpcomingDates
from homelore.schema.vocabulary import BIRTHDAY, WEDDING
from homelore.understanding.when import parse_period


@operation("upcoming_dates", tool_set="core")
def upcoming_dates(caller: Caller, request: UpcomingDates) -> Upcoming:
    """Birthdays, anniversaries, memorial days and deadlines in the coming days, with the age or
    number in years. Exact and complete, so use it rather than recall for what is coming up.
    unread lists notes whose date could not be pinned down: ask, and pass it to correct."""
    window = _window(caller, request)
    with caller.looking() as view:
        found, unread = occurrences(view, window), view.dates.unread()
        unread_shown = fitting(
            (show(memory, view, caller.moment()) for memory in unread), ROOM // 5
        )
    result = fitting(found, room_for(request.days, 30) * 4 // 5)
    more = []
    if len(result) < len(found):
        more.append(f"More dates follow: ask again with start {found[len(result)].date}.")
    if len(unread_shown) < len(unread):
        more.append(
            f"{len(unread) - len(unread_shown)} more notes are unread: settle these to see them."
        )
    return Upcoming(result, unread_shown, " ".join(more) or None)


@operation("calendar")
def calendar(caller: Caller, request: CalendarDays) -> CalendarShown:
    """The dates in a stretch of days, a page at a time, and every day that has one."""
    window = _window(caller, request)
    found: list[Occurrence] = []
    with caller.looking() as view:
        for year in range(window.first.year, window.last.year + 1):
            is_near = abs(year - caller.today().year) <= 1  # To keep any year would have no end.
            listed = view.kept(_in_year, year) if is_near else _in_year(view, year)
            first = bisect_left(listed, window.first.isoformat(), key=lambda one: one.date)
            end = bisect_right(listed, window.last.isoformat(), key=lambda one: one.date)
            found += listed[first:end]
    days = tuple(dict.fromkeys(one.date for one in found))
    return CalendarShown(tuple(found[request.offset :][: request.limit]), len(found), days)


def _window(caller: Caller, request: UpcomingDates | CalendarDays) -> Period:
    start = caller.today()
    if request.start:
        start = parse_period(request.start, start, "start", ahead=True).first
    return Period(start, start + min(timedelta(request.days), date.max - start))


def _in_year(view: View, year: int) -> list[Occurrence]:
    return occurrences(view, Period(date(year, 1, 1), date(year, 12, 31)))


def occurrences(view: View, window: Period) -> list[Occurrence]:
    together: dict[tuple[date, object], list[KeptDate]] = defaultdict(list)
    for day, kept in view.dates.within(window):
        if not is_of_a_past_marriage(kept, view):
            together[day, couple(kept, view)].append(kept)
    found = [_occurrence(day, shared, view) for (day, _), shared in together.items()]
    return sorted(
        found, key=lambda occurrence: (occurrence.date, occurrence.entity, occurrence.occasion)
    )


def couple(kept: KeptDate, view: View) -> object:
    """A wedding anniversary is one date, though it is each partner's."""
    if kept.occasion != WEDDING:
        return kept
    spouses = view.directory.kinship.relatives(kept.entity, "spouse")
    return frozenset([kept.entity, *(who for who in spouses if _shares(who, kept, view))])


def is_of_a_past_marriage(kept: KeptDate, view: View) -> bool:
    """A parting ends a wedding anniversary. A death does not."""
    if kept.occasion != WEDDING:
        return False
    directory, said = view.directory, kept.memory.said
    spouses = directory.kinship.told(kept.entity, "spouse")
    ended = {who: at for who, at in spouses.items() if not (at.is_open or directory.is_dead(who))}
    exes = directory.kinship.told(kept.entity, "ex")
    if any(_shares(who, kept, view) for who in (*ended, *exes)):
        return True
    married_then = [who for who, at in spouses.items() if at.since <= said < at.until]
    return bool(married_then) and all(who in ended for who in married_then)


def _shares(entity: str, kept: KeptDate, view: View) -> bool:
    theirs = view.dates.wedding(entity)
    return theirs is not None and (theirs.month, theirs.day) == (kept.month, kept.day)


def _occurrence(day: date, shared: list[KeptDate], view: View) -> Occurrence:
    kept = max(shared, key=lambda kept: (bool(kept.year), kept.memory.said))
    years = day.year - kept.year if kept.year and not kept.once else None
    note = None
    if kept.occasion in (BIRTHDAY, WEDDING) and any(
        _has_died(one.entity, day, view) for one in shared
    ):
        unit = "" if kept.occasion == BIRTHDAY else " years"
        note = (
            f"would have been {years}{unit}" if years else f"would have been their {kept.occasion}"
        )
    names = " and ".join(sorted(view.directory.name(one.entity) for one in shared))
    return Occurrence(names, kept.occasion, day.isoformat(), kept.memory.id, years, kept.once, note)


def _has_died(entity: str, day: date, view: View) -> bool:
    death = view.dates.death(entity)
    later = death and death.year and date(death.year, death.month, death.day) > day
    return view.directory.is_dead(entity) and not later
