"""Whose date it is: the cue's possessor, object or subject, or who a pronoun stands for."""

import regex

from homelore.schema.kin import FEMALE, MALE
from homelore.schema.vocabulary import BIRTHDAY, WEDDING
from homelore.understanding.lexicon import is_given_name
from homelore.understanding.occasions.cues import MARKS, Kind
from homelore.understanding.occasions.pronouns import SPEAKER_WORDS, antecedent
from homelore.understanding.occasions.scene import Scene
from homelore.understanding.relative_rules import SPEAKER
from homelore.understanding.sketch import PERSON, Sketch, rule
from homelore.understanding.words import STOP_WORDS, fold, word_set

_NOBODY = STOP_WORDS - {"will", "may"} | word_set("someone somebody everyone nobody baby")
_GENDERS = {
    **dict.fromkeys(("he", "him", "his", "hes"), MALE),
    **dict.fromkeys(("she", "her", "shes"), FEMALE),
}

_ONE = r"(?:@(?: @)?|\b(?:me|i)\b)"  # "my son Tom"
_PEOPLE = rf"(?P<who>(?:{_ONE} (?:and|&) )?{_ONE})"
_PRONOUN = r"\b(?P<who>my|our|his|her|their|i|im|we|he|hes|she|shes|they)"
_WORD = r"\b(?P<word>\p{L}+)"
_CLAUSE_OPENS = (
    rf"(?<=^{MARKS}|[,;:(!–—-] ?|#,? |\b(?:and|but|so|as|that|since|when|because|believe) )"
)

_QUALITIES = r"(?:(?:actual|real|official|proper|exact|big|own|next|upcoming|milestone|\d+) )*"
_POSSESSORS = [
    rule(rf"(?:{_PEOPLE}(?:'s|')?|{_PRONOUN}) {_QUALITIES}$"),
    rule(rf"(?<!\b(?:the|a|my|our|his|her) ){_WORD}'s {_QUALITIES}$"),
    rule(rf"{_PEOPLE} (?:share|shares|have|has|had) (?:a|the same) {_QUALITIES}$"),
]
_GREETS = rule(r"(?:^|[^\w\s] ?|\b(?:a|very) )happy $")
_GREETED = rule(rf",? (?:to )?(?:(?:our|my|dear|little|wee) )*(?:{_PEOPLE}|(?P<who>us)\b)")
_OWNER_FOLLOWS = rule(rf" (?:of|for) {_PEOPLE}(?!'s)")
_SPOUSE = rule(r"(?: to)? (?P<who>@(?: @)?)(?!'s)")

_HELPING_VERBS = rule(
    r"(?r)(?:(?:^|[ ,]+)(?:is|are|am|was|were|has|have|had|will|would|be|been|got|going to|gonna"
    r"|who|just|finally|officially|actually|also|both|all|sadly|suddenly|now|completed?)"
    r"|'(?:s|m|ll|ve|d|re))* *$"
)
_ASIDE = rule(r"(?<=@)(?: ?\([^()]*\)|, [^,]+,| - [^-]+ -| (?:from|at|in) [^,]{1,30}| next door)$")
_SUBJECTS = [
    rule(rf"(?<!\b(?:with|for|of|from|to|at|in|gave|give|got) ){_PEOPLE}$"),
    rule(rf"{_PRONOUN}$"),
    rule(rf"{_CLAUSE_OPENS}{_WORD}$"),
]
_VERBLESS_SUBJECT = rule(rf"{_CLAUSE_OPENS}(?:little |wee |our )?{_PEOPLE} $")
_NO_SUBJECT = rule(r"(?:^|[,;:(–—-]|#|\band|^(?:it|it's|that's)|\bmarks|\bmakes) *$")


def find_owners(scene: Scene) -> list[str] | None:
    """None if it is no person's, as in "the car died". Empty if it is unclear whose it is."""
    if who := scene.group("who"):
        return _meant(who, scene, scene.before)
    owners = _possessor(scene)
    if owners is None:
        owners = _named_after(scene) if scene.cue.kind is Kind.NOUN else _subject(scene)
    spouse = scene.match[0].lower() == "married" and _SPOUSE.match(scene.after)
    if owners and spouse:
        return [*owners, *names_in(spouse["who"], scene.sketch)]
    return owners


def names_in(words: str, sketch: Sketch) -> list[str]:
    """One name for each of those whom "and" joins. A name is better than "my son"."""
    names = []
    for one in regex.split(r" (?:and|&) ", words):
        people = sketch.people_in(one)
        named = [who for who in people if not who.step] or people
        names.append(named[-1].name if named else SPEAKER)
    return names


def _possessor(scene: Scene) -> list[str] | None:
    if scene.cue.kind in (Kind.COUNT, Kind.AGE):
        return None
    for pattern in _POSSESSORS:
        if match := pattern.search(scene.before):
            return _owners_in(match, scene)
    return None


def _named_after(scene: Scene) -> list[str] | None:
    """For a noun without a possessor: "happy birthday Tom", or a bare "Birthday: 3 May"."""
    greets = _GREETS.search(scene.before)
    if match := (_GREETED if greets else _OWNER_FOLLOWS).match(scene.after):
        return _owners_in(match, scene)
    return _left_unsaid(scene) if greets or _NO_SUBJECT.search(scene.before) else None


def _subject(scene: Scene) -> list[str] | None:
    if scene.cue.kind is Kind.AGE and regex.search(rf"{PERSON}\d+ $", scene.before):
        match = _VERBLESS_SUBJECT.search(scene.before)
        return _owners_in(match, scene) if match else None
    helping = _HELPING_VERBS.search(scene.before)
    words = scene.before[: helping.start()] if helping else scene.before
    for text in (_ASIDE.sub("", words + ",").rstrip(","), _ASIDE.sub("", words)):
        matches = (match for pattern in _SUBJECTS if (match := pattern.search(text)))
        for match in matches:
            if (owners := _owners_in(match, scene)) is not None:
                return owners
    return _left_unsaid(scene) if _NO_SUBJECT.search(words) else None


def _left_unsaid(scene: Scene) -> list[str]:
    """A diary leaves out "I", and any note leaves out whoever it has just been speaking of."""
    said_before = " ".join([*scene.earlier, scene.before])
    if scene.cue.occasion == WEDDING:
        return _couple(scene) or [SPEAKER][PERSON in said_before :]
    if PERSON in said_before:
        return antecedent(scene, scene.before, None)
    alone = not scene.sketch.marked and scene.match[0].lower().startswith(("turn", "hit"))
    return [SPEAKER] if alone else []


def _owners_in(match: regex.Match[str], scene: Scene) -> list[str] | None:
    if word := match.groupdict().get("word"):
        return [word] if _is_a_name_here(word, scene) else None
    return _meant(match["who"], scene, scene.before[: match.start()])


def _meant(words: str, scene: Scene, before: str) -> list[str]:
    word = words.lower()
    if word in SPEAKER_WORDS:
        return [SPEAKER]
    if word in _GENDERS:
        return antecedent(scene, before, _GENDERS[word])
    if word in ("they", "their"):
        return _couple(scene)
    return names_in(words, scene.sketch)


def _couple(scene: Scene) -> list[str]:
    """The last two people who were named together, or the last group, such as "the twins"."""
    for text in (scene.before, *reversed(scene.earlier)):
        for match in reversed(list(rule(_PEOPLE).finditer(text))):
            names = names_in(match[0], scene.sketch)
            steps = (who.step for who in scene.sketch.people_in(match[0]))
            if len(names) == 2 or any(step and step.plural for step in steps):
                return names
    return []


def _is_a_name_here(word: str, scene: Scene) -> bool:
    """Grace may be an ordinary word, but not where she turns 5 or has a birthday."""
    if fold(word) in _NOBODY:
        return False
    only_people_do = scene.cue.occasion == BIRTHDAY and scene.cue.kind in (Kind.NOUN, Kind.COUNT)
    return is_given_name(fold(word)) or (only_people_do and word.istitle())
