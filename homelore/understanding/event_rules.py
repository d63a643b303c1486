"""The day, month or year that a note tells of."""

from collections.abc import Callable

import regex

from homelore.schema.periods import Period
from homelore.understanding.sketch import Sketch, rule

_PRESENT = rule(r"\b(?:now|currently|these days|nowadays|still|any ?more|from here on)\b")
_NOT_THE_EVENT = rule(
    r"(?:\b(?:since|until|till|before|after|than|born|b\.|dob|birthday|bday|anniversary|died"
    r"|passed away|married|expires?|due|ends?|not)\b[^.]{0,25})#"
)
_PAST_TENSE = rule(
    r"\b(?:was|were|had|did|got|went|came|took|made|saw|met|won|lost|left|\w{3,}ed|back|from)\b"
)
_AHEAD = rule(r"\b(?:will|is|are|going to|booked for|scheduled|planned)\b|'ll\b")


def read_event(outline: Sketch) -> Period | None:
    """When the note happened, if it tells of one earlier time and not of how things are now."""
    if _PRESENT.search(outline.text):
        return None
    times: list[Period] = []
    for sentence in outline.sentences:
        for when in outline.times_in(_NOT_THE_EVENT.sub(_keep_if_relative(outline), sentence)):
            settled = when.past == when.future
            told_as_past = _PAST_TENSE.search(sentence) and not _AHEAD.search(sentence)
            if when.past and (settled or told_as_past) and when.past.first <= outline.today:
                times.append(when.past)
    if not times or any(period.last >= outline.today for period in times):
        return None
    finest = min(times, key=lambda period: period.days)
    if (
        finest.days > 1
        and _AHEAD.search(outline.text)
        and not _PAST_TENSE.search(outline.sentences[0])
    ):
        return None
    return finest if all(finest.overlaps(period) for period in times) else None


def _keep_if_relative(outline: Sketch) -> Callable[[regex.Match[str]], str]:
    """ "Born in 1953" is a detail of a note, but "born last night" is its news."""

    def kept(match: regex.Match[str]) -> str:
        when = outline.times_in(match[0])[-1]
        news = when.past and not when.month_day and (outline.today - when.past.first).days <= 7
        return (
            match[0] if news and not regex.match("since|until|till|not", match[0], regex.I) else ""
        )

    return kept
