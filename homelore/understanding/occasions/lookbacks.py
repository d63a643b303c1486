"""Notes that look back a number of years to the day, and only hint at what happened then.

"Ten years ago today I walked down the aisle" has no cue, but it can be nothing but a wedding.
"""

from collections.abc import Iterator
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from homelore.schema.periods import Period
from homelore.schema.vocabulary import BIRTHDAY, DEATH, WEDDING
from homelore.understanding.occasions.cues import COUPLE, YEARS
from homelore.understanding.occasions.owners import names_in
from homelore.understanding.occasions.placing import Placed, years_in
from homelore.understanding.occasions.pronouns import people_of
from homelore.understanding.relative_rules import SPEAKER
from homelore.understanding.sketch import Sketch, rule

_HINTS = {
    BIRTHDAY: rule(
        r"\b(?:in labou?r|c-section|caesarean|delivery room|came into (?:the|our|my|this)"
        r"|(?:became|made me|made us) (?:an? )?(?:m[uoa]m+y?|mother|dad(?:dy)?|father|parents))\b"
    ),
    WEDDING: rule(
        r"\b(?:(?:our|my)(?: \w+)? wedding|said \W?i do|the aisle|the altar|(?:our|my) vows"
        r"|(?:became|made) (?:\w+ )?(?:my|his|her) (?:wife|husband)|wedded|(?:our|my) nikk?ah)\b"
    ),
    DEATH: rule(r"\b(?:grave(?:side)?|cemetery|rip|rest in peace|last breath|rest (?:his|her))\b"),
}
_THEN = rule(rf"^(?:{YEARS} (?:on |since [^,]{{1,40}}, )?)?(?P<when>#)")
_COUPLE = rule(COUPLE)
_OURS = rule(r"\b(?:i|me|my|we|our|us)\b")
_MY_VOW = rule(r"\b(?:i|we) said \W?i do\b")
_SOMEBODYS_WEDDING = rule(r"@'s wedding|\b(?:walked|gave) (?:@|her|him)")


class Lookback(NamedTuple):
    occasion: str
    placed: Placed
    owners: list[str]  # Empty if the note leaves it open.


def lookbacks(sketch: Sketch) -> Iterator[Lookback]:
    hinted = [occasion for occasion, hint in _HINTS.items() if hint.search(sketch.text)]
    for sentence in sketch.sentences if len(hinted) == 1 else ():
        if placed := _day_looked_back_on(sentence, sketch):
            yield Lookback(hinted[0], placed, _owners(hinted[0], sentence, sketch))
            return


def _day_looked_back_on(sentence: str, sketch: Sketch) -> Placed | None:
    then = _THEN.match(sentence)
    period = sketch.time(then["when"]).past if then else None
    if not (then and period and period.days == 1):
        return None
    day = period.first - relativedelta(years=years_in(then["years"] or "") or 0)
    years = sketch.today.year - day.year
    to_the_day = (
        period == Period.day(sketch.today) or day + relativedelta(years=years) == sketch.today
    )
    return Placed(day.month, day.day, day.year) if years > 0 and to_the_day else None


def _owners(occasion: str, sentence: str, sketch: Sketch) -> list[str]:
    if occasion != WEDDING:
        names = people_of(sketch, sketch.outline)
        return names if len(names) == 1 else []
    if _SOMEBODYS_WEDDING.search(sentence):
        return []
    if couple := _COUPLE.search(sentence):
        return names_in(couple[0], sketch)
    return [SPEAKER] if _OURS.search(sentence) or _MY_VOW.search(sketch.outline) else []
