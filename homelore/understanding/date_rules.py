"""Birthdays, anniversaries, memorial days and deadlines, from plain text.

Each cue ("birthday", "turns 8", "died") is given an owner and a time from the words around it.
What lacks either is reported as unread: a wrong birthday is worse than none.
"""

from collections.abc import Iterator
from typing import NamedTuple

from homelore.schema.notes import SpecialDate
from homelore.schema.periods import exists
from homelore.schema.readings import SUBJECT
from homelore.schema.vocabulary import BIRTHDAY, WEDDING
from homelore.understanding.occasions.cues import Kind
from homelore.understanding.occasions.deadlines import read_deadlines
from homelore.understanding.occasions.lists import birthday_lists, items_after_first
from homelore.understanding.occasions.owners import find_owners
from homelore.understanding.occasions.placing import Placed, place, year_from_timeless_count
from homelore.understanding.occasions.scene import Scene, find_scenes
from homelore.understanding.occasions.timing import find_time, names_a_celebration
from homelore.understanding.sketch import Sketch, rule
from homelore.understanding.when import MONTHS

_UNTRUE = rule(r"(?:\b(?:not|never|nearly|almost|if|dreamt|dreamed|pretend\w*)|n't) (?:\S+ )?$")
_DOUBT = rule(
    r"\b(?:i think|maybe|perhaps|possibly|probably|not sure|unsure|might be|i guess)\b"
    r"|\bor (?:the )?(?:#|\d)|^(?:is|was|isn't|when)\b.*\?$|# ?\(?\?"
)
_HINT = rule(rf"#|\b(?:{'|'.join(MONTHS)}|sometime|soon|around|coming up)\b|\d/\d")
_AT_ANOTHER_TIME = rule(r" (?:\w+ )?#| when\b")
_ONE_PARTNERS = rule(r"(?<!(?:and|&) )(?P<who>@)'s $")
_BARE_CORRECTION = rule(
    r"^\W*(?:sorry|oops|no|actually|correction|my mistake|wait)\b[\w\s,:'-]{0,30}?"
    r"(?:it's|its|it is|meant|make that) (?:actually |really )?(?:on )?(?P<when>#)"
)


class FoundDates(NamedTuple):
    stated: list[SpecialDate]  # The note gave a calendar date.
    implied: list[SpecialDate]  # Worked out from "today" or "on Friday". Some give only a year.
    unread: str | None  # The occasion of a date that could not be pinned down.


class _Finding(NamedTuple):
    owner: str
    occasion: str
    placed: Placed
    stated: bool


def read_dates(sketch: Sketch) -> FoundDates:
    findings = list(_listed_birthdays(sketch))
    timeless: list[tuple[Scene, list[str]]] = []
    unread = None
    for scene in find_scenes(sketch):
        owners = None if _is_about_something_else(scene) else find_owners(scene)
        if owners is None:
            continue
        found = [] if _is_doubtful(scene) else list(_findings(scene, owners))
        findings += found
        if not found and not _AT_ANOTHER_TIME.match(scene.after):
            timeless.append((scene, owners))
        if not any(finding.placed.day for finding in found) and _seems_dated(scene):
            unread = unread or scene.cue.occasion
    merged = _merged(findings)
    for scene, owners in timeless:
        _add_counted_years(merged, scene, owners)
    stated = [_special(finding) for finding in merged.values() if finding.stated]
    implied = [_special(finding) for finding in merged.values() if not finding.stated]
    has_day = any(finding.placed.day for finding in merged.values())
    stated += [*read_deadlines(sketch), *(() if has_day else _bare_correction(sketch))]
    return FoundDates(stated, implied, None if has_day else unread)


def _is_about_something_else(scene: Scene) -> bool:
    return bool(_UNTRUE.search(scene.before)) or names_a_celebration(scene)


def _is_doubtful(scene: Scene) -> bool:
    """Besides open doubt: "Dad's anniversary" may be that of his wedding or of his death."""
    partner = _ONE_PARTNERS.search(scene.before)
    if partner and scene.cue.occasion == WEDDING and scene.match[0].lower() == "anniversary":
        step = scene.sketch.person(partner["who"]).step
        if step and not step.plural and step.role in ("parent", "grandparent"):
            return True
    return bool(_DOUBT.search(scene.sentence))


def _seems_dated(scene: Scene) -> bool:
    if scene.cue.kind is Kind.AGE:
        return False
    return scene.cue.kind is Kind.COUNT or bool(_HINT.search(scene.sentence))


def _findings(scene: Scene, owners: list[str]) -> Iterator[_Finding]:
    when = find_time(scene)
    if when is None:
        return
    items = [(owners, when)]
    if when.month_day and not scene.group("years"):
        items += [item for item in items_after_first(scene.rest, scene.sketch) if item[1].month_day]
    for names, time in items:
        placed = place(scene, time)
        if any(placed):
            stated = bool(time.month_day and placed.day)
            yield from (_Finding(name, scene.cue.occasion, placed, stated) for name in names)


def _listed_birthdays(sketch: Sketch) -> Iterator[_Finding]:
    for names, when in birthday_lists(sketch):
        if when.month_day and when.month_day[0]:
            born = when.year if when.year and when.year < sketch.today.year else None
            placed = Placed(*when.month_day, born)
            yield from (_Finding(name, BIRTHDAY, placed, stated=True) for name in names)


def _merged(findings: list[_Finding]) -> dict[tuple[str, str], _Finding]:
    """One for each owner and occasion: the surest day, and a year from wherever there is one."""
    merged: dict[tuple[str, str], _Finding] = {}
    for new in sorted(findings, key=lambda found: (not found.placed.month, not found.stated)):
        key = (new.owner, new.occasion)
        old = merged.setdefault(key, new)
        if not new.placed.day or new.placed[:2] == old.placed[:2]:
            merged[key] = _with_year(old, new.placed.year)
    return merged


def _add_counted_years(
    merged: dict[tuple[str, str], _Finding], scene: Scene, owners: list[str]
) -> None:
    for key in ((owner, scene.cue.occasion) for owner in owners):
        if known := merged.get(key):
            merged[key] = _with_year(known, year_from_timeless_count(scene, known.placed))


def _with_year(finding: _Finding, year: int | None) -> _Finding:
    month, day, known = finding.placed
    if known or not year or not exists(month or 1, day, year):
        return finding
    return finding._replace(placed=Placed(month, day, year))


def _special(finding: _Finding) -> SpecialDate:
    return SpecialDate(finding.owner, finding.occasion, *finding.placed)


def _bare_correction(sketch: Sketch) -> Iterator[SpecialDate]:
    """ "Sorry, it's the 13th" says neither whose date it mends nor which."""
    correction = _BARE_CORRECTION.search(sketch.outline)
    if correction and (month_day := sketch.time(correction["when"]).month_day):
        yield SpecialDate(SUBJECT, SUBJECT, *month_day)
