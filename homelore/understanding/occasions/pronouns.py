"""Who "he" or "she" is. Where it could be either of two people, it is neither."""

from homelore.schema.kin import FEMALE, MALE, PRONOUNS
from homelore.understanding.lexicon import is_given_name
from homelore.understanding.occasions.scene import Scene
from homelore.understanding.references import TITLES
from homelore.understanding.sketch import PERSON, Person, Sketch, rule
from homelore.understanding.words import split, word_set

SPEAKER_WORDS = word_set("i im me my we us our")

# One person, perhaps twice over: "my sister Bea", "Bea (my sister)", "Bea is my sister".
_MENTION = rule(r"@(?:(?: |, | ?\(|: | - | is )@(?!'s| and)|, [\w -]{1,25}, @(?= for short))*")
_SOMEONE_ELSES = rule(r"'s (?:\w+ )?(?:teacher|tutor|coach|boss|colleague|classmate|\w*sitter)\b")
_INTRODUCES = rule(r"^[^,.]{0,20}?@(?: @)?(?:,|:| -| ?\(| is (?:@|my|our|an?|the)\b)|\bcall\w* @")
_OPENS_WITH_PRONOUN = rule(r"^(?:he|she)\b")
_NAMED_FOR = rule(r"\b(?:named|called|calling|naming) (?:him|her) (?P<who>@)")
_BROUGHT_IN = rule(
    r"\b(?:has|have|got|made|met) an? (?:\w+ ){1,2}\w+(?:,|:| called| named) (?P<who>@)"
)
_PLACE_OR_THING = rule(r"(?<=\b(?:from|in|at|on|the|via) )")
_SUBJECT_PRONOUN = {MALE: rule(r"\bhe\b"), FEMALE: rule(r"\bshe\b")}


def antecedent(scene: Scene, before: str, gender: str | None) -> list[str]:
    """The one name, or none. `before` is the sentence up to the pronoun."""
    sketch = scene.sketch
    so_far = "\n".join([*scene.earlier, before])
    if newcomer := _NAMED_FOR.search(so_far) or _BROUGHT_IN.search(so_far):
        return people_of(sketch, newcomer["who"], gender)
    for sentences in ([before], [*scene.earlier, before]):
        text = "\n".join(sentences)
        if _SOMEONE_ELSES.search(text) and not _INTRODUCES.search(sentences[0]):
            return []
        names = people_of(sketch, text, gender)
        settled = _keeps_to_one_person(sentences) or _is_established(sketch, text, gender)
        if len(names) == 1 or (names and settled):
            return names[:1]
    return _last_sentences_subject(scene, before, gender)


def people_of(sketch: Sketch, text: str, gender: str | None = None) -> list[str]:
    """One name for each person in a piece of the outline."""
    names = (
        _best_name(people)
        for mention in _MENTION.finditer(text)
        if (people := _fitting(sketch, mention[0], gender))
        and (_is_plainly_a_person(people[0]) or not _PLACE_OR_THING.match(text, mention.start()))
    )
    return list(dict.fromkeys(names))


def _last_sentences_subject(scene: Scene, before: str, gender: str | None) -> list[str]:
    """Whoever opened the sentence before, if it shows them to be the "he" or "she" in question."""
    last = "".join(scene.earlier[-1:])
    opening = _MENTION.match(last)
    if not (opening and gender) or PERSON in before:
        return []
    their_own = last[opening.end() :].partition(PERSON)[0]
    shown = any(PRONOUNS.get(word) == gender for word in split(their_own))
    rivals = _fitting_each(scene.sketch, last[opening.end() :], gender)
    if not shown or any(map(_is_plainly_a_person, rivals)):
        return []
    return people_of(scene.sketch, opening[0], gender)


def _is_established(sketch: Sketch, text: str, gender: str | None) -> bool:
    """Whether "she" was already said of one person, and only doubtful names have come since."""
    said = _SUBJECT_PRONOUN[gender].search(text) if gender else None
    if not said or len(people_of(sketch, text[: said.start()], gender)) != 1:
        return False
    return not any(map(_is_plainly_a_person, _fitting_each(sketch, text[said.end() :], gender)))


def _is_plainly_a_person(who: Person) -> bool:
    return bool(who.step) or is_given_name("".join(split(who.name)[:1]))


def _fitting_each(sketch: Sketch, text: str, gender: str | None) -> list[Person]:
    return [who for one in _MENTION.findall(text) for who in _fitting(sketch, one, gender)]


def _keeps_to_one_person(sentences: list[str]) -> bool:
    """A note that opens by saying who somebody is stays with them until another takes the lead."""
    introduced = _INTRODUCES.search(sentences[0])
    followed = any(_OPENS_WITH_PRONOUN.search(sentence) for sentence in sentences[1:])
    return bool(introduced or followed) and not any(map(_MENTION.match, sentences[1:]))


def _fitting(sketch: Sketch, mention: str, gender: str | None) -> list[Person]:
    people = [who for who in sketch.people_in(mention) if who.likely]
    other_gender = {FEMALE: MALE, MALE: FEMALE}.get(gender or "")
    for who in people:
        trait = who.step.trait if who.step else TITLES.get("".join(split(who.name)[:1]))
        if gender and (trait == other_gender or (who.step and who.step.plural)):
            return []
    return people


def _best_name(people: list[Person]) -> str:
    return next((who for who in people if not who.step), people[0]).name
