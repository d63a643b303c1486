"""Who "he" or "she" is. Where it could be either of two people, it is neither."""

from homelore.schema.kin import FEMALE, MALE
from homelore.understanding.occasions.scene import Scene
from homelore.understanding.references import TITLES
from homelore.understanding.sketch import Person, Sketch, rule
from homelore.understanding.words import split, word_set

SPEAKER_WORDS = word_set("i im me my we us our")

# One person, perhaps twice over: "my sister Bea", "Bea (my sister)", "Bea is my sister".
_MENTION = rule(r"@(?:(?: |, | ?\(|: | - | is )@(?!'s| and))*")
_SOMEONE_ELSES = rule(r"'s (?:\w+ )?(?:teacher|tutor|coach|boss|colleague|classmate|\w*sitter)\b")
_INTRODUCES = rule(r"^[^,.]{0,20}?@(?: @)?(?:,|:| -| ?\(| is (?:@|my|our|an?|the)\b)|\bcall\w* @")
_OPENS_WITH_PRONOUN = rule(r"^(?:he|she)\b")


def antecedent(scene: Scene, before: str, gender: str | None) -> list[str]:
    """The one name, or none. `before` is the sentence up to the pronoun."""
    sketch = scene.sketch
    for sentences in ([before], [*scene.earlier, before]):
        text = "\n".join(sentences)
        if _SOMEONE_ELSES.search(text) and not _INTRODUCES.search(sentences[0]):
            return []
        names = [
            _best_name(people)
            for mention in _MENTION.finditer(text)
            if (people := _fitting(sketch, mention[0], gender))
        ]
        if names and (len(set(names)) == 1 or _keeps_to_one_person(sentences)):
            return names[:1]
    return []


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
