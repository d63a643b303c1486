"""The time of a cue that has none beside it: the note's only day, or the day of writing."""

import regex

from homelore.schema.periods import Period
from homelore.schema.vocabulary import BIRTHDAY
from homelore.understanding.occasions.cues import (
    CELEBRATING,
    EVERY_YEAR,
    GREETS,
    NEWBORN,
    YEARS,
    Kind,
)
from homelore.understanding.occasions.placing import count_of, is_news
from homelore.understanding.occasions.scene import Scene
from homelore.understanding.sketch import Sketch, rule
from homelore.understanding.when import When

_SET_APART = rule(r"(?:^|[,:(–—-] ?|\b(?:it|that)(?:'s|s| is| was) )(?:on )?(?P<when>#)(?! \w)")
_RECURS = rule(rf"{EVERY_YEAR.pattern}|\bevery #")
_OTHER_BUSINESS = rule(r"\b(?:funeral|burial|wake|appointment|deadline|due|by|before|after)\b")
_IT_IS = rule(
    r"(?:^|[,!] |\b(?:so|and|as|because|since) )" r"(?:it's|its|it is) (?:@ and )?(?:@'s|my|our) $"
)
_HEADLINE = rule(r"^(?:(?:@ and )?@'s|my|our) $")
_WOULD_HAVE_BEEN = rule(r"\bwould(?:'ve| have) been \S+ $")
_OPENS_WITH_YEARS = rule(rf"^(?:@(?: and @)?,? )?{YEARS}")
_ANOTHER_DAY = rule(r"\b(?:party|sleepover|belated|early|late|advance|booked|invit\w+)\b")
_FESTIVE = rule(
    r"\b(?:candles|balloons|presents|breakfast in bed|sang|(?:the|his|her|an?) cake"
    r"|birthday (?:boy|girl))\b"
)
_TO_THE_DAY = rule(r"^(?!.*\b(?:almost|nearly|be|was)\b).*\bto the day(?= ?[,.!]|$| since)")
_ENDS = rule(r"(?: @)? *(?:$|[.!,])")
_NOT_THE_DAY = rule(
    r"\b(?:just|now|nearly|almost|when|recently|already|since|after|before|once|until|till|has|had"
    r"|have|turns|turning|be|soon|year|summer|winter|while)\b|'s turned"
)


def inferred_time(scene: Scene) -> When | None:
    return _only_day(scene) or _day_of_writing(scene)


def _only_day(scene: Scene) -> When | None:
    """A note with one cue and one day joins them, given some sign that they belong together."""
    sketch, kind = scene.sketch, scene.cue.kind
    days = [when for when in sketch.times if when.past and when.past.days == 1]
    if kind is Kind.FIRST and scene.cue.occasion == BIRTHDAY and NEWBORN.search(sketch.outline):
        return next((when for when in days[:1] if is_news(when, sketch.today)), None)
    named = [when for when in days if when.month_day and when.month_day[0]] or days
    if len({when.past for when in named}) != 1 or kind is Kind.AGE:
        return None
    when, nearby = named[0], f"{scene.after} {scene.next_sentence}"
    if kind is Kind.NOUN and scene.cue.occasion != BIRTHDAY and _RECURS.search(scene.sentence):
        return when
    if not when.month_day or CELEBRATING.search(f"{scene.before} {nearby}"):
        return None
    if when.month_day == (sketch.today.month, sketch.today.day):
        return when
    apart = _SET_APART.search(nearby)
    if not apart or sketch.time(apart["when"]) != when or apart.start() > len(scene.after):
        return None
    if when.year and when.year < sketch.today.year:
        return when
    own = kind is not Kind.FIRST and apart.end() <= len(scene.after)
    return when if own and not _OTHER_BUSINESS.search(scene.sentence) else None


def _day_of_writing(scene: Scene) -> When | None:
    """Some things are said only on the day: "Happy birthday", "It's our anniversary", "He's 5!"."""
    today, greets = Period.day(scene.sketch.today), GREETS.search(scene.before)
    times = scene.sketch.times_in(scene.sentence)
    # A greeting may well bring up the year of birth.
    timed = any(not (greets and when.year and not when.month_day) for when in times)
    if timed or _ANOTHER_DAY.search(scene.sketch.outline):
        return None
    on_the_day = (
        greets
        or scene.cue.on_the_day
        or (count_of(scene) and _TO_THE_DAY.search(scene.sentence))
        or (_announces(scene) if scene.cue.kind is Kind.NOUN else _counts_up(scene))
    )
    return When(today, today) if on_the_day else None


def _announces(scene: Scene) -> bool:
    if not regex.match(r" *(?:$|[^\w\s]|(?:and|so|but)\b)", scene.after):
        return False
    headline = _HEADLINE.search(scene.before) and (count_of(scene) or scene.after.startswith("!"))
    implied = headline or _WOULD_HAVE_BEEN.search(scene.before)
    return bool(_IT_IS.search(scene.before) or (implied and _keeps_to_today(scene.sketch)))


def _counts_up(scene: Scene) -> bool:
    """News of a number opens a note: "Tom turned 9", "Tom is 9!", "Nine years without Dad"."""
    if _NOT_THE_DAY.search(scene.before + scene.match[0].replace("year", "")):
        return False
    aged = scene.cue.kind is Kind.AGE and scene.after == "." and "was" not in scene.before
    if aged and _FESTIVE.search(scene.sketch.outline):
        return _keeps_to_today(scene.sketch)
    if scene.index > 0:
        return False
    if scene.cue.kind is not Kind.FIRST and scene.after.startswith("!"):
        return True
    turned = scene.match[0].lower().startswith(("turned", "hit "))
    tally = _OPENS_WITH_YEARS.search(scene.sentence) and _ENDS.match(scene.after)
    return bool(turned or tally) and _keeps_to_today(scene.sketch)


def _keeps_to_today(sketch: Sketch) -> bool:
    return all(when.past == Period.day(sketch.today) for when in sketch.times)
