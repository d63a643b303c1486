"""The words that show a sentence to be about a yearly date."""

from enum import Enum, auto
from typing import NamedTuple

import regex

from homelore.schema.vocabulary import BIRTHDAY, DEATH, WEDDING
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
_NTH = r"(?P<years>\d{1,3})(?:st|nd|rd|th)"
_NTH_OR_NOT = rf"(?:{_NTH} |(?P<years>first) )?"
_JEWEL = r"(?P<years>silver|pearl|coral|ruby|sapphire|golden|emerald|diamond|platinum)"
_AT_A_TIME = r"(?: (?:on )?(?P<when>#))?"

_ADVERBS = r"(?:(?:officially|legally|finally|already|actually|now|just) )*"
_NUMBER = r"(?P<years>\d{1,3}|one)(?![:.,/-]?\d)(?: (?:whole )?(?:years?|yrs?)(?: old| young)?)?"
_MILESTONE = (
    r"(?:the big (?P<years>\d[- ]?0)|(?:(?:in|into) )?(?:the )?(?P<years>double (?:digits|figures))"
    r"|(?:a )?(?P<years>(?:half(?: a)?|quarter(?: of a)?) century) old)"
)
_BY_CUSTOM = (
    r"(?:(?P<years>\d+) candles(?: on (?:the|an?|his|her)(?: \p{L}+){1,3})?|sweet (?P<years>16))"
)
_IN_WORDS = (
    r"(?:an? (?:official )?(?P<years>teen(?:ager)?|(?<=legally an )adult)"
    r"|(?P<years>a) (?:whole )?year old)(?= (?:on |as of )?#)"
)
_NOTHING_COUNTED = (
    r"(?! (?:on )?# (?:since|without|that)\b)"
    r"(?= (?:on |in |as of |come )?#| ?[^\w\s%°'\p{Co}]| *$| (?:and|but|so|already|soon|on @)\b)"
)
_AGE = rf"{_ADVERBS}(?:{_MILESTONE}|{_IN_WORDS}|{_NUMBER}){_NOTHING_COUNTED}"
_PLAINLY_AN_AGE = r"(?:\S+ (?:on )?#(?:[.!,]|$| and)|\d+ years (?:old|young)|double|the big)"
_TO_BE = r"(?:\b(?:is|are|am|was|were|be|been|im|hes|shes)|'(?:s|m|re))"
_SOMEBODY = r"(?:@|\b(?:i|he|she|who))"
_ROUND_THE_SUN = r"(?:lap|trip|orbit|spin|turn|year)s? (?:of|a?round) the sun"
_AGED_ONE = r"an? (?:official )?(?:(?P<years>teen(?:ager)?)|(?P<years>\d\d?)[- ]year[- ]old)"
_IN_THE_HOUSE = r"(?: in (?:the|this|our) (?:house|family)| on our hands| under our roof)"
_WEDDING_BY_NAME = r"\b(?:silver|ruby|golden|diamond) wedding|\b(?:wedding )?anniversary"
_OF_MARRIAGE = r"of (?:marriage|married life|wedded bliss)|as (?:husband|man|wife) and wife"
_WEDDING_SCENE = (
    r"(?:(?:the|our) (?:regist(?:ry|er) office|altar|aisle|nikk?ah|chuppah|vows|wedding"
    r"|first dance)|\W?i do\b\W??)(?= ?[,.!]|$| and\b)"
)
_NTH_ALONE = rf"{_NTH}(?= (?:is |was )?(?:on )?#)"

_MEASURING = rule(
    r"°|\b(?:degrees?|temp|temperature|fever|hot|heat|cold|size|shoes?|feet|scored?|level|weigh\w*"
    r"|out of|rank\w*|pulse|sugar|pressure|race|pick ?up)\b"
)
_OF_A_BIRTH = rule(rf"{NEWBORN.pattern}|\bbaby @|\b(?:labou?r|midwife|\w+ weeks early|overdue)\b")
_COMING_OF_AGE = rule(
    r"\b(?:can (?:now |finally )?(?:legally|vote|drive|drink)|old enough|officially old"
    r"|feel(?:ing)? (?:old|ancient|no different)|another year older|happy birthday to me)\b"
)
_PAPERWORK = rule(
    r"\b(?:forms?|application|renewal|paperwork|passport|visa|birth cert\w*|fill(?:ing|ed) in)\b"
)
_OTHER_DATES = rule(
    r"\b(?:issued?|expir\w+|signed|dated|sent|since|joined|started|granted|valid|died|death"
    r"|marri\w+|wedding|appointment|jab|vaccin\w+|dose|visit|seen|accident|claim)\b"
)
_WEATHER = rule(r"°|\b(?:degrees?|hot|heat|shade|forecast|fever|temp|temperature)\b")
OF_A_BIRTHDAY = rule(r"\b(?:birthday|bday|card|cake|candles|balloons|sang|born|years? old)\b")
NAMES_A_BIRTHDAY = rule(r"\b(?:birthday|bday)(?= ?[,.!]|$| (?:is|was|and|but|as|on|wrong)\b)")
PUT_RIGHT = rule(
    r"(?<=(?:^|\bbut )(?:the|his|her) )(?:real|actual|right|correct|true) (?:one|date|day)"
    r"(?= is (?:on )?#(?:[,.!]|$))"
)
_WORK = rule(r"\b(?:service|company|office|job|work\w*|sober)\b|# (?:at|with|in) ")
_MOURNING = rule(
    r"\b(?:miss(?:ing)? (?:him|her|you)|grave\w*|cemetery|funeral|rip|mass|candle|memory|memorial"
    r"|peacefully|cancer|hospice|ashes|vet|heartbroken|died|death)\b"
    r"|\b(?:pneumonia|my late|rites|stroke|rest (?:his|her)|in (?:his|her) sleep)\b"
    r"|\b(?:lit (?:an?|the)|keep the day|remembrance|kaddish|prayers|rest in peace|headstone)\b"
    r"|\byears?(?: \S+){0,2} (?:since|that|ago)\b"
)
_MISLAID = rule(r"\b(?:found|minutes?|hour|crowd)\b")
_LONG_AGO = rule(r"\b(?:ago|since|years?|gotcha)\b")

_BIRTHDAYS = [
    Cue(BIRTHDAY, Kind.NOUN, rule(rf"\b{_NTH_OR_NOT}(?:birthday|b[-']?day|birth anniversary)\b")),
    Cue(BIRTHDAY, Kind.NOUN, rule(rf"(?<=\bhappy ){_NTH}(?= to @|,? @| ?[,.!]|$)")),
    # "Shane's 40th today". A small number may be a place in a race.
    Cue(
        BIRTHDAY,
        Kind.NOUN,
        rule(rf"(?<=(?<!(?:and|&) )@'s |\b(?:my|his|her) )(?=18|[2-9]\d|100){_NTH_ALONE}"),
    ),
    Cue(
        BIRTHDAY, Kind.NOUN, rule(rf"(?<=\bwould(?:'ve| have) been (?:@'s|his|her) ){_NTH}(?! \w)")
    ),
    Cue(BIRTHDAY, Kind.NOUN, rule(rf"(?<=@'s ){_NTH_ALONE}"), OF_A_BIRTHDAY, rule(COUPLE)),
    # "Orla's is the 14th, not the 4th", in a note about a card that came early.
    Cue(BIRTHDAY, Kind.NOUN, rule(r"(?<=@'s )is(?= (?:on )?#,? not #)"), needs=OF_A_BIRTHDAY),
    Cue(BIRTHDAY, Kind.NOUN, PUT_RIGHT, needs=NAMES_A_BIRTHDAY, unless=CELEBRATING),
    Cue(BIRTHDAY, Kind.NOUN, rule(r"\bmany happy returns(?: of the day)?"), on_the_day=True),
    Cue(
        BIRTHDAY,
        Kind.COUNT,
        rule(
            rf"(?:\b(?:complete[sd]|finishe[sd]|done) )?\b(?:(?:another|1 more|one more"
            rf"|(?P<years>\d+)|(?:his|her|my) {_NTH}) {_ROUND_THE_SUN}|(?:another|a) year older)"
            rf"{_AT_A_TIME}(?: for (?P<who>@)(?!'s)|(?<=#)|(?= (?:on )?#))"
        ),
    ),
    Cue(
        BIRTHDAY,
        Kind.COUNT,
        rule(
            rf"(?<=^|\b(?:have|got|there's|there is|(?:mother|father|mum|mom|dad|parents) of) )"
            rf"{_AGED_ONE}(?:{_IN_THE_HOUSE}? (?:as of|from|since)|{_IN_THE_HOUSE}(?= #[.!]))"
            r" (?P<when>#)"
        ),
        unless=rule(r"\b(?:stay\w*|visit\w*|exchange|lodger|foster\w*|babysit\w*|guest)\b"),
        ownerless=True,
    ),
    Cue(
        BIRTHDAY,
        Kind.COUNT,
        rule(r"\b(?:enter(?:s|ed)|hits?|starts|join(?:s|ed)) (?:his|her|the) (?P<years>teens)\b"),
    ),
    Cue(
        BIRTHDAY,
        Kind.COUNT,
        rule(r"(?P<years>\d+) candles on (?P<who>@)'s(?: \p{L}+){1,3} (?P<when>#)"),
    ),
    Cue(
        BIRTHDAY,
        Kind.COUNT,
        rule(r"^(?P<years>1[3-9]|[2-9]\d)(?=[.!]+$)"),
        needs=_COMING_OF_AGE,
        on_the_day=True,
    ),
    Cue(
        BIRTHDAY,
        Kind.RECORD,
        rule(r"(?<!\b(?:in|at|to|from|with|by|near) )(?P<who>@)(?:,| \() ?(?P<when>#)(?=[,.)]|$)"),
        needs=_PAPERWORK,
        unless=_OTHER_DATES,
    ),
    Cue(
        BIRTHDAY,
        Kind.FIRST,
        rule(
            rf"(?<={_TO_BE} )(?:an? )?(?:(?P<when>#) vintage\b|vintage (?P<when>#))"
            r"|(?<=(?:,|\bwas) (?:the |a )?)(?:first |last )?baby of (?P<when>#)"
        ),
    ),
    Cue(BIRTHDAY, Kind.FIRST, rule(r"\b(?:born\b|b\.(?= #)|d\.?o\.?b\b\.?|date of birth)")),
    Cue(BIRTHDAY, Kind.FIRST, rule(rf"(?<={_TO_BE} )an? (?P<when>#) model\b"), OF_A_BIRTHDAY),
    Cue(BIRTHDAY, Kind.FIRST, rule(r"\b(?:birth ?date|whelped|foaled)\b")),
    Cue(BIRTHDAY, Kind.FIRST, rule(r"\bcame along(?= on #)"), needs=rule(r"\b\d{4}\b")),
    Cue(BIRTHDAY, Kind.FIRST, rule(r"\bmade h(?:is|er) (?:appearance|entrance|debut)"), NEWBORN),
    Cue(BIRTHDAY, Kind.FIRST, rule(r"\ban? (?P<when>#) baby\b")),
    Cue(BIRTHDAY, Kind.FIRST, rule(r"\b(?:came into th(?:e|is) world|gave birth to (?P<who>@))")),
    Cue(
        BIRTHDAY,
        Kind.FIRST,
        rule(r"\barrived\b(?! at \p{L}| home| back)|\bwelcomed (?:baby |little )?(?P<who>@)"),
        needs=_OF_A_BIRTH,
    ),
    Cue(
        BIRTHDAY,
        Kind.FIRST,
        rule(r"(?:'s|\bis) here\b|\b(?:had|delivered|blessed with|welcomed|gave birth)\b"),
        needs=NEWBORN,
    ),
    Cue(BIRTHDAY, Kind.FIRST, rule(r"\b(?:joined the family|popped out)"), NEWBORN),
    Cue(BIRTHDAY, Kind.COUNT, rule(rf"{YEARS} on (?:this|the) (?:planet|earth)")),
    Cue(BIRTHDAY, Kind.COUNT, rule(rf"\b(?:turn(?:s|ed|ing)?|became|becomes) {_AGE}")),
    Cue(
        BIRTHDAY,
        Kind.COUNT,
        rule(r"(?<=(?:\bnot|n't)(?: \w+)? )(?P<years>\d{1,3}) (?:un)?till? (?P<when>#)"),
    ),
    Cue(
        BIRTHDAY,
        Kind.COUNT,
        rule(rf"(?:{_MILESTONE}|{_BY_CUSTOM}){_AT_A_TIME} for (?P<who>@)(?!'s)"),
    ),
    Cue(
        BIRTHDAY,
        Kind.COUNT,
        rule(rf"^{YEARS} of (?P<who>@) (?P<when>#)"),
        needs=rule(r"\b(?:birthday|born|arrived|candles)\b"),
    ),
    Cue(BIRTHDAY, Kind.COUNT, rule(rf"\b(?:hit|hits|hitting|reached|reaches|made) {_MILESTONE}")),
    # Many languages "complete" or "make" their years, and their speakers' English does too.
    Cue(
        BIRTHDAY,
        Kind.COUNT,
        rule(
            rf"(?<!{COUPLE} (?:have )?)\b(?:(?:complet(?:ed|es|ing)|(?<=@ )makes) {YEARS}"
            rf"|completes {_NUMBER}|completed {_NUMBER}(?= on ))"
            r"(?: of age)?(?= (?:on )?#(?! since))"
        ),
        unless=_WORK,
    ),
    # A score is told once it is made. Only an age is known beforehand.
    Cue(
        BIRTHDAY,
        Kind.COUNT,
        rule(
            rf"(?:(?<={_SOMEBODY} )(?:hits|reaches|clocks up)"
            rf"|(?<={_SOMEBODY}(?: will|'ll) )(?:hit|reach)) {_AGE}(?= (?:on )?#)"
        ),
        unless=_MEASURING,
    ),
    Cue(
        BIRTHDAY,
        Kind.COUNT,
        rule(rf"\b(?:hits?|reache[sd]|makes|made it to|(?:clock|notch)ed up) {_AGE}"),
        needs=OF_A_BIRTHDAY,
    ),
    Cue(BIRTHDAY, Kind.COUNT, rule(r"\bbl(?:ew|ows) out (?:all )?(?P<years>\d+) candles(?= #)")),
    Cue(BIRTHDAY, Kind.AGE, rule(rf"(?<=(?:{_TO_BE}|@) )\b{_AGE}"), unless=_MEASURING),
    Cue(
        BIRTHDAY,
        Kind.AGE,
        rule(rf"(?<=^|[,:-] )\b(?={_ADVERBS}{_PLAINLY_AN_AGE}){_AGE}"),
        unless=_WEATHER,
    ),
]

_DEATHS = [
    Cue(DEATH, Kind.FIRST, rule(r"\b(?:died|passed away)\b(?! (?:of )?(?:laugh|embarrass|shame))")),
    Cue(
        DEATH,
        Kind.FIRST,
        rule(
            r"\b(?:passed(?: on)?|left us|(?<=@ )expired)(?= (?:on |in )?#| peacefully| ?[,.]|$)"
            r"|\bslipped away\b|\bput (?:down|to sleep)"
        ),
        needs=_MOURNING,
    ),
    Cue(
        DEATH,
        Kind.FIRST,
        rule(r"\b(?:went (?:home )?to be with (?:the )?@|crossed the rainbow bridge)"),
    ),
    Cue(DEATH, Kind.FIRST, rule(r"\bput (?P<who>@) (?:down|to sleep)"), needs=rule(r"\bvet\b")),
    Cue(
        DEATH,
        Kind.FIRST,
        rule(
            r"(?<=^|\b(?:we|i) |# )(?:lost|losing) (?:my |our |dear )*(?P<who>@)"
            r"(?= (?:on |in )?#| to | ?[,.]|$)"
        ),
        unless=_MISLAID,
    ),
    Cue(DEATH, Kind.FIRST, rule(r"(?<=\bwe )lost (?P<who>him|her)(?= (?:on |in )?#)"), _MOURNING),
    Cue(DEATH, Kind.FIRST, rule(r"(?<=\bsince )(?P<who>@)'s (?:death|passing)")),
    Cue(
        DEATH,
        Kind.NOUN,
        rule(rf"\b{_NTH_OR_NOT}(?:death anniversary|(?:memorial|death) day|yahrzeit)"),
    ),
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
        rule(rf"(?:{_WEDDING_BY_NAME})[,:( -]+{YEARS} (?:on )?(?P<when>#)"),
    ),
    Cue(
        WEDDING,
        Kind.COUNT,
        rule(rf"^{YEARS}(?: to the day)?{_AT_A_TIME} since {_WEDDING_SCENE}"),
        unless=rule(r"@'s (?:wedding|big day)|\b(?:their|bridesmaid|best man)\b|@ and @"),
    ),
    Cue(
        WEDDING,
        Kind.NOUN,
        rule(
            rf"\b(?:{_JEWEL} |{YEARS} |{_NTH_OR_NOT})"
            r"(?:wedding |marriage )?anniv(?:ersary)?\b(?! of)"
        ),
    ),
    Cue(WEDDING, Kind.NOUN, rule(rf"\b{_JEWEL} wedding\b")),
    Cue(WEDDING, Kind.NOUN, rule(rf"(?<={COUPLE}'s |\bour ){_NTH_ALONE}")),
    Cue(
        WEDDING,
        Kind.COUNT,
        rule(rf"{YEARS}{_AT_A_TIME} (?:married|wed|{_OF_MARRIAGE})\b"),
    ),
    Cue(WEDDING, Kind.COUNT, rule(rf"\bmarried (?:to @ )?(?:for )?{YEARS}")),
    Cue(WEDDING, Kind.COUNT, rule(rf"{YEARS}{_AT_A_TIME} for (?P<who>{COUPLE})"), unless=_WORK),
    Cue(
        WEDDING, Kind.COUNT, rule(rf"(?<={COUPLE} )completed? {YEARS}(?= (?:on )?#)"), unless=_WORK
    ),
    Cue(
        WEDDING,
        Kind.FIRST,
        rule(
            r"(?<!\b(?:getting|gets?|be|are|is|am) |'[ms] )"
            r"\b(?:married|hitched|wed(?= (?:on |in )?#)|tied the knot|eloped)\b"
        ),
    ),
    Cue(
        WEDDING,
        Kind.FIRST,
        rule(
            r"\b(?:(?:said|exchanged|took) (?:our|their) vows\b"
            r"|(?<=\bwe |@ and @ )said \W?i do\b\W??"
            r"|made an honest (?:wo)?man (?:out )?of(?= @)|got spliced|jumped the broom"
            r"|became (?:(?:husband|man|wife) and wife|husband and husband))"
        ),
    ),
    Cue(WEDDING, Kind.FIRST, rule(r"\bwedding(?: day| date|(?= was (?:on )?#))")),
]

_OTHERS = [
    Cue(SOBRIETY, Kind.NOUN, rule(r"\bsob(?:riety|er) (?:date|anniversary|birthday)\b")),
    Cue(SOBRIETY, Kind.COUNT, rule(rf"{YEARS}{_AT_A_TIME} sober\b|\bsober (?:for )?{YEARS}")),
    Cue(NAME_DAY, Kind.NOUN, rule(r"\b(?:name[ -]?day|saint's day)\b")),
    Cue(ADOPTION, Kind.NOUN, rule(rf"\b{_NTH_OR_NOT}(?:gotcha|adoption) (?:day|anniversary)\b")),
    Cue(
        ADOPTION,
        Kind.FIRST,
        rule(r"\badopted (?:(?P<who>@|him|her)|an? \w+)|(?<=\bwas )adopted\b"),
        needs=_LONG_AGO,
    ),
]

_DEED = (
    r"(?P<deed>(?:was|were|got|took|became|came|left|won|quit|bought|met|\p{L}{3,}ed)"
    r"(?: \p{L}+| @){0,5}?)"
)
_DOER = r"(?:@\)?,?|\b(?:i|we|he|she|they))"

# Any deed, if the note says that its day is kept. These are tried when no other cue is found.
OWN_DAYS = [
    Cue(
        OWN_DAY,
        Kind.COUNT,
        rule(
            rf"^{YEARS} (?P<when>#) "
            r"(?P<deed>since (?P<who>my|our|i|we)(?: \p{L}+){1,4})(?=[,.!]|$)"
        ),
        needs=rule(rf"{KEPT_YEARLY.pattern}|\bevery #"),
    ),
    Cue(OWN_DAY, Kind.FIRST, rule(rf"(?<={_DOER} ){_DEED}(?: on)? (?P<when>#)"), KEPT_YEARLY),
    Cue(
        OWN_DAY,
        Kind.FIRST,
        rule(rf"(?<=^(?P<when>#) {_DOER} ){_DEED}(?=[,.!]| and\b)"),
        KEPT_YEARLY,
    ),
]

# Where two cues share a word, the earlier one has it.
CUES = [*_OTHERS, *_DEATHS, *_WEDDINGS, *_BIRTHDAYS]
