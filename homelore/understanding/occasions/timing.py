"""Which of a note's times belongs to a cue. The words between the two decide."""

import regex

from homelore.schema.vocabulary import WEDDING
from homelore.understanding.lexicon import can_be
from homelore.understanding.occasions.cues import CELEBRATING, MARKS, YEARS, Kind
from homelore.understanding.occasions.inferring import inferred_time
from homelore.understanding.occasions.placing import is_news
from homelore.understanding.occasions.scene import Scene
from homelore.understanding.sketch import TIME, rule
from homelore.understanding.when import When
from homelore.understanding.words import STOP_WORDS, word_set

_MARKER = rule("#")
_TOKEN = rule(r"@|#|\w+(?:'t)?")

# Words that join a cue to its time, and say nothing else.
_LINKS = word_set("""
    is was s it its ll will would be been have has are the a on in of as at for to and too also
    which that falls fell lands comes coming up down date day actually really officially
    definitely always exactly already only just btw fyi again wrong right mixed not isn't isnt
    marks makes since when we i he she they my our his her their got little wee baby dear big
    actual real happy share come itself um uh er per wrote
""")
# After "born" or "died" almost anything may come before the time, but not another clause.
_NEW_CLAUSE = word_set("""
    and but so or when before after until till since because while is are was were will we i he she
    they it funeral service wake burial cremation party due home
""")
_AFTER_THE_DAY_ITSELF = word_set(
    "falls fell comes coming lands wrong mixed really actually btw fyi along same"
)

_THE_DAY_ITSELF = rule(r"\b(?:actual|real|official) $")
_AS_A_REASON = rule(r"\b(?:for|at|from|after|before) (?:\S+ ){1,3}$")
_SOMETHING_FOR = rule(r"\w (?<!\b(?:date|day|reminder|note|entry) )for (?:@'s|my|his|her|our) $")
_NAMES_AN_EVENT = rule(r" @ (?:is|was|on|at)\b")  # "Dad's anniversary Mass is on Sunday"
_DONE_ON_THE_DAY = rule(r"\b(?:rang|called|phoned|texted|facetimed|sang|wished)\b")
_PAST_AN_ASIDE = rule(r"(?:, [^,]+,| \([^()]+\)) (?:is|falls) (?:on )?| to (?:\S+ ){1,3}")
_PUT_RIGHT = rule(r"(?:[^\p{Co}]{0,40}?)(?P<words>\bit(?:'s|s| is) (?:actually |on )*)(?P<when>#)")
_DENIES = rule(r"(?:\bnot|n't|\bisnt|\bdown as|\b(?:said|wrote|put))(?: on)? $")
_MENDS = rule(
    rf"{MARKS}(?P<words>(?:(?:but|sorry|no|oops|wait|actually|really|i mean|make that|it's|its"
    rf"|it is|should be|in fact|on)\b{MARKS})*+)(?P<when>#)"
)
_OPENS_CLAUSE = rule(rf"(?:^{MARKS}|[,;:(] ?|\b(?:and|but|so|that|believe) )(?:on |in |as of )?$")
_IN_APPOSITION = rule(r", (?:which is )?(?:my|his|her|our|@'s) ")
_CLAUSE_ENDS = rule(r"(?: of @)? *(?:$|[^\w\s\p{Co}]|(?:and|so|but)\b)")
_JUST_THE_TIME = rule(r"^(?:(?:it|that|the date)(?:'s|s| is| was| falls) )?(?:on )?(?P<when>#)\W*$")
_SAYS_THE_TIME = rule(r"^(?:it|that|the date)(?:'s|s| is| falls) (?:on )?(?P<when>#)")
_SETS_THE_DAY = rule(r"^(?:(?:what a|big|special|huge|sad|hard) day )?(?P<when>#)\W*$")


def names_a_celebration(scene: Scene) -> bool:
    """As in "birthday cake", "birthday do" and "booked a table for her birthday"."""
    if (
        scene.cue.kind is not Kind.NOUN
        or scene.group("when")
        or _THE_DAY_ITSELF.search(scene.before)
    ):
        return False
    if _SOMETHING_FOR.search(scene.before) and regex.match(r" (?:is|was|will)\b", scene.after):
        return True  # In "bowling for Tom's birthday is on Sunday" the verb is the bowling's.
    if _NAMES_AN_EVENT.match(scene.after):
        return True
    following = regex.match(r" (\p{L}+)", scene.after)
    word = following[1].lower() if following else ""
    if word == "do" or (word and word not in STOP_WORDS | _AFTER_THE_DAY_ITSELF):
        return can_be("noun", word) or word == "do" or not can_be("verb", word)
    if regex.match(r"\W+(?:which |it's |it is )?(?:is|falls|on the day)\b", scene.after):
        return False
    clause = regex.split(r"[,;:]| but ", scene.before)[-1]
    if not regex.search(r"birthday|day|anniversary|wedding", scene.match[0], regex.I):
        clause = scene.sentence  # "Shane's 40th" is as often the party as the day.
    return bool(CELEBRATING.search(clause))


def find_time(scene: Scene) -> When | None:
    if marker := scene.group("when"):
        return scene.sketch.time(marker)
    options = [when for when in (_following(scene), _leading(scene)) if when]
    when = min(options, key=_vagueness, default=None) or _in_neighbour(scene)
    if when and _vagueness(when) > 1 and (day := inferred_time(scene)) and day.month_day:
        return day._replace(year=day.year or when.year)
    if when and not when.month_day and scene.cue.kind is Kind.NOUN:
        # "Bought a kite for his birthday today" dates the buying.
        bought = _AS_A_REASON.search(scene.before) and not regex.match(r"\W+which", scene.after)
        return None if bought and not _DONE_ON_THE_DAY.search(scene.before) else when
    return when or inferred_time(scene)


def _vagueness(when: When) -> int:
    return 0 if when.month_day or not when.past else when.past.days


def _following(scene: Scene) -> When | None:
    marker = _MARKER.search(scene.after)
    if not marker:
        return None
    between = scene.after[: marker.start()]
    detailed = scene.cue.kind is Kind.FIRST and _only_details(between)
    if not (_only_links(between) or detailed or _PAST_AN_ASIDE.fullmatch(between)):
        return None
    rest = f"{scene.after[marker.end() :]} {scene.next_sentence}"
    return _as_mended(scene, scene.sketch.time(marker[0]), rest, bool(_DENIES.search(between)))


def _as_mended(scene: Scene, when: When, rest: str, denied: bool) -> When | None:
    """The time that follows may put this one right, or spell it out: "tomorrow (5 March)"."""
    mend = _MENDS.match(rest) or (_PUT_RIGHT.match(rest) if denied else None)
    other = scene.sketch.time(mend["when"]) if mend else None
    if not (mend and other and other.month_day):
        return None if denied else when
    corrects = denied or regex.search(r"but|sorry|no|oops|wait|actually|mean|make", mend["words"])
    if when.month_day and not corrects:
        return when
    month, day = other.month_day
    if not month and mend["words"].lower() == "no ":
        return None  # It corrects the day, or in Scots it denies it.
    if not month and when.month_day:
        return When(None, None, (when.month_day[0], day), when.year)
    if when.year and not other.year and not corrects:  # "born in 1979, on 23 August"
        return When(None, None, (month, day), when.year)
    return other if month else when


def _leading(scene: Scene) -> When | None:
    markers = list(_MARKER.finditer(scene.before))
    if not markers:
        return None
    ahead, between = scene.before[: markers[-1].start()], scene.before[markers[-1].end() :]
    joined = rule(rf"{YEARS} (?:on )?$").search(ahead) and between.startswith((" since ", " that "))
    joined = joined or _IN_APPOSITION.fullmatch(between)
    if not (joined or _OPENS_CLAUSE.search(ahead)) or regex.search(r"\band\b|\bnot\b|n't", between):
        return None
    has_its_own = scene.cue.kind is Kind.NOUN and not _CLAUSE_ENDS.match(scene.after)
    if _only_links(regex.sub(YEARS, "", between)) and not has_its_own:
        return scene.sketch.time(markers[-1][0])
    return None


def _only_links(between: str) -> bool:
    words = [word for word in _TOKEN.findall(between.lower()) if word[0].isalnum()]
    own_clause = regex.search(r"\band\b|, (?:we|i|he|she|they)\b", between, regex.I)
    return len(words) <= 8 and _LINKS.issuperset(words) and not own_clause


def _only_details(between: str) -> bool:
    """Such as a place, an hour or a weight."""
    words = _TOKEN.findall(between.lower())
    verbs = [word for word in words if word.endswith("ed") and word != "aged" and len(word) > 4]
    return len(words) <= 14 and _NEW_CLAUSE.isdisjoint(words) and not verbs


def _in_neighbour(scene: Scene) -> When | None:
    if TIME in scene.sentence:
        return None
    following = scene.next_sentence
    match = _JUST_THE_TIME.search(following) or _SAYS_THE_TIME.search(following)
    match = match or _SETS_THE_DAY.search("".join(scene.earlier[-1:]))
    return scene.sketch.time(match["when"]) if match else _among_particulars(scene)


def _among_particulars(scene: Scene) -> When | None:
    """ "They eloped! Town hall, on 3 May 2025." After a death, such a day is the funeral's."""
    marker = _MARKER.search(scene.next_sentence)
    if not marker or (scene.cue.occasion, scene.cue.kind) != (WEDDING, Kind.FIRST):
        return None
    when = scene.sketch.time(marker[0])
    fresh = when.month_day and is_news(when, scene.sketch.today) and scene.after == "!"
    return when if fresh and _only_details(scene.next_sentence[: marker.start()]) else None
