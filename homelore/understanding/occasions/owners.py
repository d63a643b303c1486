"""Whose date it is: the cue's possessor, object or subject, or who a pronoun stands for."""

import regex

from homelore.schema.kin import FEMALE, KIN_WORDS, MALE, PARENT_NAMES
from homelore.schema.vocabulary import BIRTHDAY, DEATH, WEDDING
from homelore.understanding.lexicon import is_given_name, is_make
from homelore.understanding.occasions.cues import (
    ADOPTION,
    GREETS,
    MARKS,
    NAMES_A_BIRTHDAY,
    NEWBORN,
    OF_A_BIRTHDAY,
    PUT_RIGHT,
    SOBRIETY,
    Kind,
)
from homelore.understanding.occasions.placing import count_of
from homelore.understanding.occasions.pronouns import SPEAKER_WORDS, antecedent, people_of
from homelore.understanding.occasions.scene import Scene
from homelore.understanding.relative_rules import SPEAKER
from homelore.understanding.sketch import PERSON, Person, Sketch, rule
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
    rule(rf"{_CLAUSE_OPENS}(?P<given>\p{{L}}+)s $"),
    rule(rf"{_PEOPLE} (?:shares?|have|has|had) (?:an?|the same) {_QUALITIES}$"),
    rule(rf"{_PRONOUN} (?:have|has) an? (?:actual|real|official) $"),
]
_GREETED = rule(rf",? (?:to )?(?:(?:our|my|dear|little|wee) )*(?:{_PEOPLE}|(?P<who>us)\b)")
_OWNER_FOLLOWS = rule(rf" (?:of|for) {_PEOPLE}(?!'s)")
_TAKES_A_SPOUSE = rule(r"married$|made an honest")
_SPOUSE = rule(r"(?: to)? (?P<who>@(?: @)?)(?!'s)")

_HELPING_VERBS = rule(
    r"(?r)(?:(?:^|[ ,]+)(?:is|are|am|was|were|has|have|had|will|would|be|been|got|going to|gonna"
    r"|who|just|finally|officially|actually|also|both|all|sadly|suddenly|now|after|not|isn't"
    r"|completed?|celebrat(?:e|es|ed|ing))"
    r"|'(?:s|m|ll|ve|d|re))* *$"
)
_ASIDE = rule(r"(?<=@)(?: ?\([^()]*\)|, [^,]+,| - [^-]+ -| (?:from|at|in) [^,]{1,30}| next door)$")
_SUBJECTS = [
    rule(rf"(?<!\b(?:with|for|of|from|to|at|in|gave|give|got) ){_PEOPLE}$"),
    rule(rf"{_PRONOUN}$"),
    rule(rf"{_CLAUSE_OPENS}{_WORD}$"),
]
_LAST_NAMED = rule(r"(?P<who>@(?: @)?)$")
_VERBLESS_SUBJECT = rule(rf"{_CLAUSE_OPENS}(?:little |wee |our )?{_PEOPLE} $")
_FOND_WORD = rule(
    r"\b(?:that|this|my|our|the) (?:(?:little|wee|big|birthday) )?(?:baby|boy|girl|kid|man)$"
)
_NO_SUBJECT = rule(r"(?:^|[,;:(–—-]|#|\band|^(?:it|it's|that's)|\bmarks|\bmakes|\bsays?) *$")
_NAMED_LAST = rule(rf" (?:as of )?#, (?:(?:my|our|dear|little|wee) )*{_PEOPLE}[.!]*$")
_BABYS_NAME = rule(
    r"(?:\b(?:named|called|calling|naming|name is|name's|meet)(?: him| her)?:? "
    r"|\b(?:baby|boy|girl|son|daughter)[,:]? |(?<=\n|[:!–—-] ))"
    r"(?:@, (?P<who>@)(?= for (?:short|every ?day))|(?P<who>@)(?= ?[,.!(]|$| \d| on| #))"
    r"|#, (?P<who>@)(?=,? (?:named )?after )"
)
_WHOSE_BABY = ("had", "delivered", "blessed with", "welcomed", "gave birth")
_ACTS = rule(r"(?m)(?:^|\band )@ \w")  # "She's 5 today! Tom made the cake" is not about Tom.
_THIRD_PERSON = rule(r"\b(?:he|hes|him|his|she|shes|her|they|them|their|baby|boy|girl)\b")
_FIRST_PERSON = rule(r"\b(?:i|im|me|my)\b")
_GIVEN_TO_ME = rule(r"\b(?:got|gave|made|bought|took|brought|sent) me\b|\bi (?:got|feel)\b")
_TREATS = rule(r"@ (?:made|baked|cooked|brought|sent|rang|phoned|organised|came)\b")
_YOUNGEST_WRITER = 13  # A smaller age with no subject is a parent's news.
_YOUNGEST_PARENT = 25


def find_owners(scene: Scene) -> list[str] | None:
    """None if it is no person's, as in "the car died". Empty if it is unclear whose it is."""
    owners = _owners(scene)
    return (
        None if owners and scene.cue.occasion == DEATH and _is_a_thing(owners[0], scene) else owners
    )


def _is_a_thing(name: str, scene: Scene) -> bool:
    """A person is never "the Zafira"."""
    article = rf"\b[Tt]he (?:old |new )?(?=\p{{Lu}}){regex.escape(name)} died"
    known = fold(name) in KIN_WORDS or is_given_name(fold(name))
    return is_make(name) or (not known and bool(regex.search(article, scene.sketch.text)))


def _owners(scene: Scene) -> list[str] | None:
    if who := scene.group("who"):
        return _meant(who, scene, scene.before)
    if scene.cue.ownerless:
        return _only_person(scene.sketch)
    if baby := _newborn(scene):
        return baby
    if scene.match[0].lower() in _WHOSE_BABY:
        return []
    if scene.cue.occasion == ADOPTION and regex.match(r"adopted an? ", scene.match[0], regex.I):
        return antecedent(scene, scene.sketch.outline, None)
    owners = _possessor(scene)
    if owners is None and scene.cue.pattern is PUT_RIGHT:
        return _whose_birthday_was_named(scene)
    if owners is None:
        owners = _named_after(scene) if scene.cue.kind is Kind.NOUN else _subject(scene)
    spouse = _TAKES_A_SPOUSE.match(scene.match[0]) and _SPOUSE.match(scene.after)
    if owners and spouse:
        return [*owners, *names_in(spouse["who"], scene.sketch)]
    return owners


def names_in(words: str, sketch: Sketch) -> list[str]:
    """One name for each of those whom "and" joins. A name is better than "my son"."""
    names = []
    joined = regex.split(r" (?:and|&) ", words)
    if any(_is_child_of_a_name(who) for who in sketch.people_in(joined[-1])[:1]):
        joined = joined[-1:]  # "Tom and Orla's daughter" is one person.
    for one in joined:
        people = sketch.people_in(one)
        named = [who for who in people if not who.step] or people
        names.append(named[-1].name if named else SPEAKER)
    return names


def _is_child_of_a_name(who: Person) -> bool:
    return bool(who.step and who.step.role in ("child", "twin", "pet") and "'s " in who.name)


def _newborn(scene: Scene) -> list[str]:
    """News of a birth often gives the name by itself: "Orla had a girl! Isla Rose, 7lb 2oz"."""
    if (scene.cue.occasion, scene.cue.kind) != (BIRTHDAY, Kind.FIRST):
        return []
    named = NEWBORN.search(scene.sketch.outline) and _BABYS_NAME.search(scene.rest)
    people = scene.sketch.people_in(named["who"]) if named else []
    return [who.name for who in people if not who.step]


def _whose_birthday_was_named(scene: Scene) -> list[str]:
    """ "The real one is 3 May" goes back to the sentence that spoke of a birthday."""
    said = [text for text in (*scene.earlier, scene.before) if NAMES_A_BIRTHDAY.search(text)]
    people = people_of(scene.sketch, "\n".join(said))
    return people if len(people) == 1 else []


def _possessor(scene: Scene) -> list[str] | None:
    if scene.cue.kind in (Kind.COUNT, Kind.AGE):
        return None
    for pattern in _POSSESSORS:
        if match := pattern.search(scene.before):
            return _owners_in(match, scene)
    return None


def _named_after(scene: Scene) -> list[str] | None:
    """For a noun without a possessor: "happy birthday Tom", or a bare "Birthday: 3 May"."""
    greets = scene.cue.on_the_day or GREETS.search(scene.before)
    if match := (_GREETED if greets else _OWNER_FOLLOWS).match(scene.after):
        return _owners_in(match, scene)
    return _left_unsaid(scene) if greets or _NO_SUBJECT.search(scene.before) else None


def _subject(scene: Scene) -> list[str] | None:
    if scene.cue.kind is Kind.AGE and regex.search(rf"{PERSON}\d+ $", scene.before):
        match = _VERBLESS_SUBJECT.search(scene.before)
        return _owners_in(match, scene) if match else None
    helping = _HELPING_VERBS.search(scene.before)
    words = scene.before[: helping.start()] if helping else scene.before
    if helping and "who" in helping[0] and (relative := _LAST_NAMED.search(words)):
        return _owners_in(relative, scene)
    for text in (_ASIDE.sub("", words + ",").rstrip(","), _ASIDE.sub("", words)):
        matches = (match for pattern in _SUBJECTS if (match := pattern.search(text)))
        for match in matches:
            if (owners := _owners_in(match, scene)) is not None:
                return owners
    if scene.cue.occasion == BIRTHDAY and _FOND_WORD.search(words):
        plainly = "old" in scene.match[0] or "birthday" in words
        return _only_person(scene.sketch) if plainly else []
    return _left_unsaid(scene) if _NO_SUBJECT.search(words) else None


def _left_unsaid(scene: Scene) -> list[str]:
    """A diary leaves out "I", and any note leaves out whoever it has just been speaking of."""
    said_before = " ".join([*scene.earlier, scene.before])
    if scene.cue.occasion == WEDDING:
        return _couple(scene) or ([] if PERSON in said_before else [SPEAKER])
    if last := _NAMED_LAST.match(scene.after):
        return names_in(last["who"], scene.sketch)
    if PERSON in said_before:
        return antecedent(scene, scene.before, None)
    if scene.cue.occasion == SOBRIETY:
        return [] if scene.sketch.marked else [SPEAKER]
    counts = scene.cue.occasion == BIRTHDAY and scene.cue.kind in (Kind.COUNT, Kind.AGE)
    return _whose_age(scene) if counts and scene.index == 0 else []


def _whose_age(scene: Scene) -> list[str]:
    """For a note that opens with a bare "15 today!"."""
    sketch, age = scene.sketch, count_of(scene) or 0
    note, first_person = sketch.outline, _FIRST_PERSON.search(sketch.outline)
    if age < _YOUNGEST_WRITER:
        named = not any(who.step for who in sketch.marked)
        return _only_person(sketch) if named and not first_person else []
    # Neither one who makes the cake, nor the writer's own parent, is the one who is 16.
    people = people_of(sketch, _TREATS.sub("", note) if first_person else note)
    if age < _YOUNGEST_PARENT:
        people = [name for name in people if fold(name) not in PARENT_NAMES]
    bare_number = scene.cue.kind is Kind.AGE and scene.match[0].isdigit() and "!" not in note
    bare_number = bare_number and not OF_A_BIRTHDAY.search(note)
    nobody_else = not (people or bare_number or _THIRD_PERSON.search(note))
    return [SPEAKER] if nobody_else or _GIVEN_TO_ME.search(note) else []


def _only_person(sketch: Sketch) -> list[str]:
    people = people_of(sketch, sketch.outline)
    return people if len(people) == 1 else []


def _owners_in(match: regex.Match[str], scene: Scene) -> list[str] | None:
    if given := match.groupdict().get("given"):  # "Toms birthday"
        return [given] if is_given_name(fold(given)) and fold(given) not in _NOBODY else None
    if word := match.groupdict().get("word"):
        if fold(word) == "twins":
            return ["the twins"]
        return [word] if _is_a_name_here(word, scene) else None
    return _meant(match["who"], scene, scene.before[: match.start()])


def _meant(words: str, scene: Scene, before: str) -> list[str]:
    word = words.lower()
    if word in SPEAKER_WORDS:
        return [SPEAKER]
    if word in _GENDERS:
        if PERSON in " ".join([*scene.earlier, before]):
            return antecedent(scene, before, _GENDERS[word])
        later = people_of(scene.sketch, scene.rest, _GENDERS[word])
        return later if len(later) == 1 and not _ACTS.search(scene.rest) else []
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
    plainly = scene.cue.kind in (Kind.NOUN, Kind.COUNT) or OF_A_BIRTHDAY.search(scene.sketch.text)
    only_people_do = scene.cue.occasion == BIRTHDAY and bool(plainly)
    return is_given_name(fold(word)) or (only_people_do and word.istitle())
