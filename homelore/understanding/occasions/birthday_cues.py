"""The ways of telling of a birthday, an age or a birth."""

from homelore.schema.vocabulary import BIRTHDAY
from homelore.understanding.occasions.cues import (
    AT_A_TIME,
    CELEBRATING,
    COUPLE,
    NAMES_A_BIRTHDAY,
    NEWBORN,
    NTH,
    NTH_ALONE,
    NTH_OR_NOT,
    OF_A_BIRTHDAY,
    PUT_RIGHT,
    WORK,
    YEARS,
    Cue,
    Kind,
)
from homelore.understanding.sketch import rule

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
    r"|(?P<years>a) (?:whole )?year old"
    r"|an? (?P<years>\d\d?)[- ]year[- ]old(?= as of))(?= (?:on |as of )?#)"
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

BIRTHDAY_CUES = [
    Cue(BIRTHDAY, Kind.NOUN, rule(rf"\b{NTH_OR_NOT}(?:birthday|b[-']?day|birth anniversary)\b")),
    Cue(BIRTHDAY, Kind.NOUN, rule(rf"(?<=\bhappy ){NTH}(?= to @|,? @| ?[,.!]|$)")),
    # "Shane's 40th today". A small number may be a place in a race.
    Cue(
        BIRTHDAY,
        Kind.NOUN,
        rule(rf"(?<=(?<!(?:and|&) )@'s |\b(?:my|his|her) )(?=18|[2-9]\d|100){NTH_ALONE}"),
    ),
    Cue(BIRTHDAY, Kind.NOUN, rule(rf"(?<=\bwould(?:'ve| have) been (?:@'s|his|her) ){NTH}(?! \w)")),
    Cue(BIRTHDAY, Kind.NOUN, rule(rf"(?<=@'s ){NTH_ALONE}"), OF_A_BIRTHDAY, rule(COUPLE)),
    # "Orla's is the 14th, not the 4th", in a note about a card that came early.
    Cue(BIRTHDAY, Kind.NOUN, rule(r"(?<=@'s )is(?= (?:on )?#,? not #)"), needs=OF_A_BIRTHDAY),
    Cue(BIRTHDAY, Kind.NOUN, PUT_RIGHT, needs=NAMES_A_BIRTHDAY, unless=CELEBRATING),
    Cue(BIRTHDAY, Kind.NOUN, rule(r"\bmany happy returns(?: of the day)?"), on_the_day=True),
    Cue(
        BIRTHDAY,
        Kind.COUNT,
        rule(
            rf"(?:\b(?:complete[sd]|finishe[sd]|done) )?\b(?:(?:another|1 more|one more"
            rf"|(?P<years>\d+)|(?:his|her|my) {NTH}) {_ROUND_THE_SUN}|(?:another|a) year older)"
            rf"{AT_A_TIME}(?: for (?P<who>@)(?!'s)|(?<=#)|(?= (?:on )?#))"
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
        rule(rf"(?:{_MILESTONE}|{_BY_CUSTOM}){AT_A_TIME} for (?P<who>@)(?!'s)"),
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
        unless=WORK,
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
