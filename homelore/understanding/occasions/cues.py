"""A cue shows a sentence to be about a yearly date. These are the parts that cues share."""

from enum import Enum, auto
from typing import NamedTuple

import regex

from homelore.understanding.sketch import rule

ADOPTION, NAME_DAY, SOBRIETY = "adoption day", "name day", "sobriety anniversary"
OWN_DAY = "yearly date"  # One that only this family keeps. The note's own words name it.


class Kind(Enum):
    NOUN = auto()  # "Tom's birthday": its time is any return of the day.
    FIRST = auto()  # "Tom was born": its time is the first occasion itself.
    COUNT = auto()  # "Tom turns 8": its time is the return with that number.
    AGE = auto()  # "Tom is 8" is true all year, so only some times make it a birthday.
    RECORD = auto()  # "Tom Finch, 3 May 1980" on a form: only a full date from years ago will do.


class Cue(NamedTuple):
    """Its pattern may hold the groups `years`, `who` and `when`. Else they are sought around it."""

    occasion: str
    kind: Kind
    pattern: regex.Pattern[str]
    needs: regex.Pattern[str] | None = None  # Words that must be somewhere in the note...
    unless: regex.Pattern[str] | None = None  # ...and words that give the cue another sense.
    on_the_day: bool = False  # With no time beside it, it is said on the day itself.
    ownerless: bool = False  # Its grammar names nobody, so it goes to the note's only person.


YEARS_IN_WORDS = {
    **dict.fromkeys(("a", "one", "first"), 1),
    **dict.fromkeys(("double digits", "double figures"), 10),
    **dict.fromkeys(("teenager", "teen", "teens"), 13),
    **dict.fromkeys(("quarter of a century", "quarter century"), 25),
    **dict.fromkeys(("half a century", "half century"), 50),
    "adult": 18,
    "silver": 25,
    "pearl": 30,
    "coral": 35,
    "ruby": 40,
    "sapphire": 45,
    "emerald": 55,
    "platinum": 70,
    "golden": 50,
    "diamond": 60,
}

MARKS = r"[^\w\p{Co}]*"  # Spaces and punctuation. \W would take the first half of a marker too.
YEARS = r"(?<![\w\p{Co}])(?P<years>\d{1,3}|one|a)(?: whole| long| happy)? (?:years?|yrs?)\b"
COUPLE = r"(?:@|\bme|\bi) (?:and|&) (?:@|me\b|i\b)"
GREETS = rule(r"(?:^|[^\w\s] ?|\b(?:a|very) |(?:^|\b(?:i|we) )sang )happy $")
CELEBRATING = rule(
    r"\b(?:party|parties|sleepover|celebrat\w+|belated|early|late|advance|book(?:ed|ing)?"
    r"|order(?:ed)?|invit\w+|dinner|lunch|drinks|bbq|barbie|sitter|surprise|doing|having)\b"
)
NEWBORN = rule(
    r"\bnewborn\b|\b(?:[4-9]|1[01]) ?(?:lbs?|pounds,? \d)|\b[1-5]\.\d+ ?(?:kgs?|kilos)\b"
    r"|\b(?:mother|mum|mom|mam|@) and baby\b|\bit's a (?:boy|girl)\b|\bnew grand\w+"
    r"|^(?:a |another )?(?:baby |little )?(?:boy|girl) for @"
)
EVERY_YEAR = rule(r"\b(?:(?:every|each)(?: single)? year|annual(?:ly)?|yearly|date always)\b")
_THE_DAY = (
    r"\b(?:(?:this|that) da(?:te|y)|the date|(?:mark|celebrate|keep)s? it|(?:every|annual) #)"
)
KEPT_YEARLY = rule(rf"(?s)^(?=.*{EVERY_YEAR.pattern})(?=.*{_THE_DAY})")
NTH = r"(?P<years>\d{1,3})(?:st|nd|rd|th)"
NTH_OR_NOT = rf"(?:{NTH} |(?P<years>first) )?"
AT_A_TIME = r"(?: (?:on )?(?P<when>#))?"
NTH_ALONE = rf"{NTH}(?= (?:is |was )?(?:on )?#)"

OF_A_BIRTHDAY = rule(r"\b(?:birthday|bday|card|cake|candles|balloons|sang|born|years? old)\b")
NAMES_A_BIRTHDAY = rule(r"\b(?:birthday|bday)(?= ?[,.!]|$| (?:is|was|and|but|as|on|wrong)\b)")
PUT_RIGHT = rule(
    r"(?<=(?:^|\bbut )(?:the|his|her) )(?:real|actual|right|correct|true) (?:one|date|day)"
    r"(?= is (?:on )?#(?:[,.!]|$))"
)
WORK = rule(r"\b(?:service|company|office|job|work\w*|sober)\b|# (?:at|with|in) ")
