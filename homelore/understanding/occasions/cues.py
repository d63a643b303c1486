"""The words that show a sentence to be about a yearly date."""

from enum import Enum, auto
from typing import NamedTuple

import regex

from homelore.schema.vocabulary import BIRTHDAY, DEATH, WEDDING
from homelore.understanding.sketch import rule

ADOPTION, NAME_DAY = "adoption day", "name day"


class Kind(Enum):
    NOUN = auto()  # "Tom's birthday": its time is any return of the day.
    FIRST = auto()  # "Tom was born": its time is the first occasion itself.
    COUNT = auto()  # "Tom turns 8": its time is the return with that number.
    AGE = auto()  # "Tom is 8" is true all year, so only some times make it a birthday.


class Cue(NamedTuple):
    """Its pattern may hold the groups `years`, `who` and `when`. Else they are sought around it."""

    occasion: str
    kind: Kind
    pattern: regex.Pattern[str]
    needs: regex.Pattern[str] | None = None  # Words that must be somewhere in the note...
    unless: regex.Pattern[str] | None = None  # ...and words that give the cue another sense.


YEARS_IN_WORDS = {
    **dict.fromkeys(("a", "one", "first"), 1),
    **dict.fromkeys(("double digits", "double figures"), 10),
    "silver": 25,
    "pearl": 30,
    "ruby": 40,
    "golden": 50,
    "diamond": 60,
}

MARKS = r"[^\w\p{Co}]*"  # Spaces and punctuation. \W would take the first half of a marker too.
YEARS = r"(?<![\w\p{Co}])(?P<years>\d{1,3}|one|a)(?: whole| long| happy)? (?:years?|yrs?)\b"
COUPLE = r"(?:@|\bme|\bi) (?:and|&) (?:@|me\b|i\b)"
_NTH = r"(?P<years>\d{1,3})(?:st|nd|rd|th)"
_NTH_OR_NOT = rf"(?:{_NTH} |(?P<years>first) )?"
_JEWEL = r"(?P<years>silver|pearl|ruby|golden|diamond)"
_AT_A_TIME = r"(?: (?:on )?(?P<when>#))?"

_ADVERBS = r"(?:(?:officially|finally|already|actually|now|just) )*"
_NUMBER = r"(?P<years>\d{1,3}|one)(?![:.,/-]?\d)(?: (?:whole )?(?:years?|yrs?)(?: old| young)?)?"
_MILESTONE = r"(?:the big (?P<years>\d[- ]?0)|(?P<years>double (?:digits|figures)))"
_NOTHING_COUNTED = r"(?= (?:on |in |as of )?#| ?[^\w\s%°'\p{Co}]| *$| (?:and|but|so|already)\b)"
_AGE = rf"{_ADVERBS}(?:{_MILESTONE}|{_NUMBER}){_NOTHING_COUNTED}"
_TO_BE = r"(?:\b(?:is|are|am|was|were|be|been|im|hes|shes)|'(?:s|m|re))"
_NTH_ALONE = rf"{_NTH}(?= (?:is |was )?(?:on )?#)"

_MEASURING = rule(
    r"°|\b(?:degrees?|temp|temperature|fever|hot|heat|cold|size|shoes?|feet|scored?|level|weigh\w*"
    r"|out of|rank\w*|pulse|sugar|pressure|race|pick ?up)\b"
)
_NEWBORN = rule(r"\bbaby @|\bnewborn\b|\b\d\d? ?(?:lbs?|pounds \d)|\b[1-5]\.\d+ ?(?:kg|kilos)\b")
_WORK = rule(r"\b(?:service|company|office|job|work\w*|sober)\b|# (?:at|with|in) ")
_MOURNING = rule(
    r"\b(?:miss(?:ing)? (?:him|her|you)|grave\w*|cemetery|funeral|rip|mass|candle|memory|memorial"
    r"|peacefully|cancer|hospice|ashes|vet|heartbroken|died|death)\b|\byears?(?: \S+){0,2} since\b"
)
_MISLAID = rule(r"\b(?:found|minutes?|hour|crowd)\b")
_LONG_AGO = rule(r"\b(?:ago|since|years?)\b")

_BIRTHDAYS = [
    Cue(BIRTHDAY, Kind.NOUN, rule(rf"\b{_NTH_OR_NOT}(?:birthday|b[-']?day|birth anniversary)\b")),
    Cue(BIRTHDAY, Kind.NOUN, rule(rf"(?<=\bhappy ){_NTH}(?= to @|,? @| ?[,.!]|$)")),
    # "Shane's 40th today". A small number may be a place in a race.
    Cue(
        BIRTHDAY,
        Kind.NOUN,
        rule(rf"(?<=(?<!(?:and|&) )@'s |\b(?:my|his|her) )(?=18|[2-9]\d|100){_NTH_ALONE}"),
    ),
    Cue(BIRTHDAY, Kind.FIRST, rule(r"\b(?:born\b|b\.(?= #)|dob\b|date of birth|birth ?date)")),
    Cue(BIRTHDAY, Kind.FIRST, rule(r"\ban? (?P<when>#) baby\b")),
    Cue(BIRTHDAY, Kind.FIRST, rule(r"\b(?:came into the world|gave birth to (?P<who>@))")),
    Cue(
        BIRTHDAY,
        Kind.FIRST,
        rule(r"\barrived\b|\bwelcomed (?:baby |little )?(?P<who>@)"),
        needs=_NEWBORN,
    ),
    Cue(BIRTHDAY, Kind.COUNT, rule(rf"\bturn(?:s|ed|ing)? {_AGE}")),
    Cue(BIRTHDAY, Kind.COUNT, rule(rf"\b(?:hit|hits|hitting|reached|reaches) {_MILESTONE}")),
    Cue(
        BIRTHDAY,
        Kind.COUNT,
        rule(rf"(?<!{COUPLE} (?:have )?)\bcomplet(?:ed|es|ing) {YEARS}(?: of age)?(?= (?:on )?#)"),
        unless=_WORK,
    ),
    Cue(BIRTHDAY, Kind.AGE, rule(rf"(?<=(?:{_TO_BE}|@) )\b{_AGE}"), unless=_MEASURING),
    Cue(
        BIRTHDAY, Kind.AGE, rule(rf"(?<=^|[,:-] )\b(?=\S+ (?:on )?#(?:[.!]|$)|\d+ years old){_AGE}")
    ),
]

_DEATHS = [
    Cue(DEATH, Kind.FIRST, rule(r"\b(?:died|passed away)\b(?! (?:of )?(?:laugh|embarrass|shame))")),
    Cue(
        DEATH,
        Kind.FIRST,
        rule(
            r"\b(?:passed|left us)(?= (?:on |in )?#| peacefully| ?[,.]|$)|\bput (?:down|to sleep)"
        ),
        needs=_MOURNING,
    ),
    Cue(DEATH, Kind.FIRST, rule(r"\bput (?P<who>@) (?:down|to sleep)"), needs=rule(r"\bvet\b")),
    Cue(
        DEATH,
        Kind.FIRST,
        rule(r"(?<=^|\b(?:we|i) |# )(?:lost|losing) (?P<who>@)(?= (?:on |in )?#| to | ?[,.]|$)"),
        unless=_MISLAID,
    ),
    Cue(DEATH, Kind.FIRST, rule(r"(?<=\bsince )(?P<who>@)'s (?:death|passing)")),
    Cue(DEATH, Kind.NOUN, rule(rf"\b{_NTH_OR_NOT}(?:death anniversary|(?:memorial|death) day)")),
    Cue(
        DEATH,
        Kind.NOUN,
        rule(rf"\b{_NTH_OR_NOT}anniversary of (?:(?P<who>@)'s|his|her) (?:death|passing)"),
    ),
    # In Ireland "Dad's anniversary" is that of his death.
    Cue(
        DEATH,
        Kind.NOUN,
        rule(rf"(?<=(?<!(?:and|&) )@'s )\b{_NTH_OR_NOT}anniversary\b(?! of)"),
        needs=_MOURNING,
    ),
    Cue(DEATH, Kind.COUNT, rule(rf"{YEARS}{_AT_A_TIME} without (?P<who>@)(?!'s)")),
    Cue(DEATH, Kind.COUNT, rule(rf"\b(?:gone|dead) {YEARS}|{YEARS} (?:gone|dead)\b")),
]

_WEDDINGS = [
    Cue(
        WEDDING,
        Kind.NOUN,
        rule(rf"\b(?:{_JEWEL} |{YEARS} |{_NTH_OR_NOT})(?:wedding |marriage )?anniversary\b(?! of)"),
    ),
    Cue(WEDDING, Kind.NOUN, rule(rf"\b{_JEWEL} wedding\b")),
    Cue(WEDDING, Kind.NOUN, rule(rf"(?<={COUPLE}'s |\bour ){_NTH_ALONE}")),
    Cue(
        WEDDING,
        Kind.COUNT,
        rule(rf"{YEARS}{_AT_A_TIME} (?:married|of marriage|of married life)\b"),
    ),
    Cue(WEDDING, Kind.COUNT, rule(rf"\bmarried (?:to @ )?(?:for )?{YEARS}")),
    Cue(WEDDING, Kind.COUNT, rule(rf"{YEARS}{_AT_A_TIME} for (?P<who>{COUPLE})"), unless=_WORK),
    Cue(
        WEDDING, Kind.COUNT, rule(rf"(?<={COUPLE} )completed? {YEARS}(?= (?:on )?#)"), unless=_WORK
    ),
    Cue(
        WEDDING,
        Kind.FIRST,
        rule(r"(?<!\b(?:getting|gets?|be|are|is|am) |'[ms] )\b(?:married|tied the knot|eloped)\b"),
    ),
    Cue(WEDDING, Kind.FIRST, rule(r"\bwedding(?: day| date|(?= was (?:on )?#))")),
]

_OTHERS = [
    Cue(NAME_DAY, Kind.NOUN, rule(r"\b(?:name[ -]?day|saint's day)\b")),
    Cue(ADOPTION, Kind.NOUN, rule(rf"\b{_NTH_OR_NOT}(?:gotcha|adoption) (?:day|anniversary)\b")),
    Cue(
        ADOPTION,
        Kind.FIRST,
        rule(r"\badopted (?P<who>@|him|her)|(?<=\bwas )adopted\b"),
        needs=_LONG_AGO,
    ),
]

# Where two cues share a word, the earlier one has it.
CUES = [*_OTHERS, *_DEATHS, *_WEDDINGS, *_BIRTHDAYS]
