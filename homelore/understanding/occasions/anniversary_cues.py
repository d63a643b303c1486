"""The ways of telling of a death, a wedding, or another day that is kept each year."""

from homelore.schema.vocabulary import DEATH, WEDDING
from homelore.understanding.occasions.cues import (
    ADOPTION,
    AT_A_TIME,
    COUPLE,
    KEPT_YEARLY,
    NAME_DAY,
    NTH_ALONE,
    NTH_OR_NOT,
    OWN_DAY,
    SOBRIETY,
    WORK,
    YEARS,
    Cue,
    Kind,
)
from homelore.understanding.sketch import rule

_JEWEL = r"(?P<years>silver|pearl|coral|ruby|sapphire|golden|emerald|diamond|platinum)"
_WEDDING_BY_NAME = r"\b(?:silver|ruby|golden|diamond) wedding|\b(?:wedding )?anniversary"
_OF_MARRIAGE = r"of (?:marriage|married life|wedded bliss)|as (?:husband|man|wife) and wife"
_WEDDING_SCENE = (
    r"(?:(?:the|our) (?:regist(?:ry|er) office|altar|aisle|nikk?ah|chuppah|vows|wedding"
    r"|first dance)|\W?i do\b\W??)(?= ?[,.!]|$| and\b)"
)
_MOURNING = rule(
    r"\b(?:miss(?:ing)? (?:him|her|you)|grave\w*|cemetery|funeral|rip|mass|candle|memory|memorial"
    r"|peacefully|cancer|hospice|ashes|vet|heartbroken|died|death)\b"
    r"|\b(?:pneumonia|my late|rites|stroke|rest (?:his|her)|in (?:his|her) sleep)\b"
    r"|\b(?:lit (?:an?|the)|keep the day|remembrance|kaddish|prayers|rest in peace|headstone)\b"
    r"|\byears?(?: \S+){0,2} (?:since|that|ago)\b"
)
_MISLAID = rule(r"\b(?:found|minutes?|hour|crowd)\b")
_LONG_AGO = rule(r"\b(?:ago|since|years?|gotcha)\b")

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
        rule(rf"\b{NTH_OR_NOT}(?:death anniversary|(?:memorial|death) day|yahrzeit)"),
    ),
    Cue(
        DEATH,
        Kind.NOUN,
        rule(rf"\b{NTH_OR_NOT}anniversary of (?:(?P<who>@)'s|his|her) (?:death|passing)"),
    ),
    # In Ireland "Dad's anniversary" is that of his death.
    Cue(
        DEATH,
        Kind.NOUN,
        rule(rf"(?<=(?<!(?:and|&) )@'s )\b{NTH_OR_NOT}anniversary\b(?! of)"),
        needs=_MOURNING,
    ),
    Cue(DEATH, Kind.COUNT, rule(rf"{YEARS}{AT_A_TIME} without (?P<who>@)(?!'s)")),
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
        rule(rf"^{YEARS}(?: to the day)?{AT_A_TIME} since {_WEDDING_SCENE}"),
        unless=rule(r"@'s (?:wedding|big day)|\b(?:their|bridesmaid|best man)\b|@ and @"),
    ),
    Cue(
        WEDDING,
        Kind.NOUN,
        rule(
            rf"\b(?:{_JEWEL} |{YEARS} |{NTH_OR_NOT})"
            r"(?:wedding |marriage )?anniv(?:ersary)?\b(?! of)"
        ),
    ),
    Cue(WEDDING, Kind.NOUN, rule(rf"\b{_JEWEL} wedding\b")),
    Cue(WEDDING, Kind.NOUN, rule(rf"(?<={COUPLE}'s |\bour ){NTH_ALONE}")),
    Cue(
        WEDDING,
        Kind.COUNT,
        rule(rf"{YEARS}{AT_A_TIME} (?:married|wed|{_OF_MARRIAGE})\b"),
    ),
    Cue(WEDDING, Kind.COUNT, rule(rf"\bmarried (?:to @ )?(?:for )?{YEARS}")),
    Cue(WEDDING, Kind.COUNT, rule(rf"{YEARS}{AT_A_TIME} for (?P<who>{COUPLE})"), unless=WORK),
    Cue(WEDDING, Kind.COUNT, rule(rf"(?<={COUPLE} )completed? {YEARS}(?= (?:on )?#)"), unless=WORK),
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
    Cue(SOBRIETY, Kind.COUNT, rule(rf"{YEARS}{AT_A_TIME} sober\b|\bsober (?:for )?{YEARS}")),
    Cue(NAME_DAY, Kind.NOUN, rule(r"\b(?:name[ -]?day|saint's day)\b")),
    Cue(ADOPTION, Kind.NOUN, rule(rf"\b{NTH_OR_NOT}(?:gotcha|adoption) (?:day|anniversary)\b")),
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

ANNIVERSARY_CUES = [*_OTHERS, *_DEATHS, *_WEDDINGS]
