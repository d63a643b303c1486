"""The local reader. It needs no model, and sees one note alone, so it can leak nothing."""

from collections.abc import Callable, Iterable
from datetime import date
from typing import TypeVar

import regex

from homelore.schema import limits
from homelore.schema.periods import Period
from homelore.schema.readings import Mention, Reading
from homelore.understanding.date_rules import read_dates
from homelore.understanding.fact_rules import read_facts
from homelore.understanding.people_rules import read_entities, read_relations, read_traits
from homelore.understanding.sketch import Sketch, rule, sketch

# Raise it with any change to what is read or how words are indexed: notes are then read again.
READER_VERSION = 1

Item = TypeVar("Item")

_FIRST_PERSON = rule(r"\b(?:i|me|my|mine|myself|im|ive)\b")
_CHANGE = rule(
    r"\b(?:now|new|from here on|no more|no longer|any ?more|instead|these days|this (?:year|term)"
    r"|(?:switch|chang|mov|replac|swapp?|upgrad|increas|reduc|doubl|rais)(?:ed|ing)"
    r"|(?:up|down|over) to|gone up|took over|taking over|start(?:ed|ing)|stopped|quit|dropped)\b"
)
_CORRECTION = rule(
    r"\b(?:sorry|actually|correction|wrong|mistake|meant|rescheduled|postponed|moved|changed"
    r"|instead|not (?:on )?#)"
)
_PRESENT = rule(r"\b(?:now|currently|these days|nowadays|still|any ?more|from here on)\b")
_NOT_THE_EVENT = rule(
    r"(?:\b(?:since|until|till|before|after|than|born|b\.|dob|birthday|bday|anniversary|died"
    r"|passed away|married|expires?|due|ends?|not)\b[^.]{0,25})#"
)
_PAST_TENSE = rule(
    r"\b(?:was|were|had|did|got|went|came|took|made|saw|met|won|lost|left|\w{3,}ed|back|from)\b"
)
_AHEAD = rule(r"\b(?:will|is|are|going to|booked for|scheduled|planned)\b|'ll\b")


def read(text: str, said_on: date) -> Reading:
    outline = sketch(text, said_on)
    dates = read_dates(outline)
    event = _event(outline)
    periods = (when.nearest(said_on) for when in outline.times)
    return Reading(
        entities=_distinct(read_entities(outline)),
        relations=_distinct(read_relations(outline)),
        facts=_distinct(read_facts(outline)),
        dates=_distinct(dates.stated),
        implied_dates=_distinct(dates.implied),
        unread_occasion=dates.unread,
        mentions=_distinct(Mention(who.name, who.sure) for who in outline.people),
        traits=_distinct(read_traits(outline)),
        event_date=event.iso() if event else None,
        periods=_distinct((at.first.toordinal(), at.last.toordinal()) for at in periods if at),
        first_person=bool(_FIRST_PERSON.search(outline.outline)),
        tells_change=bool(_CHANGE.search(text)),
        corrects=bool(_CORRECTION.search(outline.outline)),
    )


def _distinct(items: Iterable[Item]) -> tuple[Item, ...]:
    return tuple(dict.fromkeys(items))[: limits.LIST_ITEMS]


def _event(outline: Sketch) -> Period | None:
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
