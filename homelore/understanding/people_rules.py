"""Who is who, from plain text: relatives, other names, couples, pets, and he or she."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from homelore.schema.kin import DEAD, FEMALE, KIN_WORDS, MALE
from homelore.schema.notes import Entity, Relation
from homelore.schema.readings import Trait
from homelore.understanding.lexicon import is_given_name
from homelore.understanding.references import FAMILIAR_TITLES, FAMILY, name_key, name_parts
from homelore.understanding.sketch import Person, Sketch, rule
from homelore.understanding.terms import species_in
from homelore.understanding.words import fold

SPEAKER = "me"

_CLOSES = r"(?= ?(?:[,.;:!?()\n]|$|and\b|who\b|but\b|-))"
_NAMES = r"(?P<names>@(?:(?:,| and|, and| &) @)+)"

# A relative and their name, either way round.
_APPOSITIONS = [
    rule(r"(?P<first>@) (?P<second>@)(?!'s)"),
    rule(rf"(?P<first>@)(?:,|:| -| ?\() ?(?P<second>@)(?! and @)(?!, @(?:,| and) @){_CLOSES}"),
    rule(rf"(?P<first>@)(?P<is> is| was|'s name is| is called| is named) (?P<second>@){_CLOSES}"),
]
_GROUP = rule(rf"(?P<group>@)(?:,|:| are| -| ?\()? ?{_NAMES}")
_OUR_CHILDREN = rule(
    r"(?:^|[.!] |\b(?:we have|i have|we've got|our) )(?:\d |the )?(?:children|kids)(?::| are)"
    r"(?P<names>[^.\n]+)"
)
_BOTH_OWN = rule(r"(?P<other>@) and (?P<relative>@) (?P<name>@)")
_SAYS_WHO = rule(rf"\b(?:i'm|i am|my name is) (?P<name>@){_CLOSES}")

_CALLED = r"(?:a\.?k\.?a\.?|(?:also )?known as|(?:goes|go) by|(?:only )?answers to|nicknamed)"
_OTHER_NAMES = [
    rule(rf"(?P<name>@)[, (]+(?:who |is |who is |but |now )?{_CALLED} ['\"]?(?P<alias>@)"),
    rule(r"(?P<name>@)'s (?:nickname|real name|full name|proper name) is ['\"]?(?P<alias>@)"),
    rule(r"(?P<alias>@)[, (]+(?:is )?short for (?P<name>@)"),
    rule(rf"\bcall(?:s|ed|ing)? (?P<name>@) ['\"]?(?P<alias>@)(?:['\"]|{_CLOSES})"),
    rule(
        r"(?P<name>@)(?:, | \(| is | - )(?:just )?(?P<alias>@) (?:for short|at home"
        r"|to (?:everyone|everybody|all|us|me|(?:the|his|her|our) \w+|@))"
    ),
]
_CALL_THEM = rule(
    r"\bcall(?:s|ing)? (?:him|her) ['\"]?(?P<alias>@)|\b(?:he|she) goes by (?P<alias>@)"
)
_SIDE_BY_SIDE = rule(r"(?P<name>@)(?: ?\(|, | or | who is | ?/ ?| ['\"])(?=(?P<alias>@))")

_COUPLES = [
    rule(r"(?P<one>@|\bme|\bi) (?:and|&) (?P<other>@|me|i)(?: got| were| are| have been)? married"),
    rule(r"(?P<one>@) (?:and|&) (?P<other>@)'s (?:\w+ )?(?:wedding|anniversary)"),
    rule(r"(?P<one>@|\bi)(?: is| am|'m| got)? married(?: to)? (?P<other>@)"),
]
_FRIENDS = rule(
    r"(?P<one>@|\bi)(?: is| am|'m| has made| made)(?: \w+)? friends with (?P<other>@)"
    r"|(?P<one>@) and (?P<other>@) are (?:\w+ )?friends"
)
_NEW_PET = rule(
    r"\b(?:adopted|got|have|brought home|rescued|meet)\b (?:a|an|our) (?P<animal>[\w ]{1,40})"
    r".{0,120}?\b(?:named|called|name is|calling) (?:him |her |it )?(?P<name>@)"
)
DIED = r"(?:has |had |sadly )?(?:died|passed away|passed on|was put (?:down|to sleep))"
_DEATH = rule(
    rf"(?P<name>@),? {DIED}|(?P<name>@)'s (?:funeral|grave|ashes)|in memory of (?P<name>@)"
)
_PRONOUN = regex.compile(r"\b(?:(?P<female>she|her|hers|herself)|he|him|his|himself)\b", regex.I)
_DEMONYM = regex.compile(r"(?:ish|ese|an|ic|ist|ch|im|du|kh|ek)$")


def read_entities(sketch: Sketch) -> Iterator[Entity]:
    """People with their other names. "My sister" counts as another name for Bea."""
    renamed = list(_other_names(sketch))
    for name, alias in (*_relatives(sketch), *renamed, *_introduced(sketch, renamed)):
        if name_key(name.name) != name_key(alias.name):
            pet = alias.step and alias.step.role == "pet"
            yield Entity(name.name, "pet" if pet else "person", (alias.name,))
    for match in _NEW_PET.finditer(sketch.outline):
        if species := species_in(match["animal"]):
            yield Entity(sketch.person(match["name"]).name, species)


def read_relations(sketch: Sketch) -> Iterator[Relation]:
    def name(marker: str) -> str:
        return SPEAKER if marker.lower() in ("i", "me") else sketch.person(marker).name

    for patterns, label in ((_COUPLES, "married_to"), ([_FRIENDS], "friend_of")):
        for match in (match for pattern in patterns for match in pattern.finditer(sketch.outline)):
            yield Relation(name(match["one"]), label, name(match["other"]))
    for match in _BOTH_OWN.finditer(sketch.outline):
        relative, other = sketch.person(match["relative"]), sketch.person(match["other"])
        if "'s " in relative.name and relative.step and relative.step.role == "child":
            yield Relation(other.name, "parent_of", name(match["name"]))
    for match in _OUR_CHILDREN.finditer(sketch.outline):
        for item in regex.split(r",|;| and ", match["names"]):
            if named := [who for who in sketch.people_in(item) if who.likely and not who.step]:
                yield Relation(SPEAKER, "parent_of", named[0].name)
    for entity in read_entities(sketch):
        if entity.type != "person" and not entity.aliases:
            yield Relation(FAMILY, "has_pet", entity.name)


def read_traits(sketch: Sketch) -> Iterator[Trait]:
    for match in _DEATH.finditer(sketch.outline):
        if (who := sketch.person(match["name"])).likely:
            yield Trait(who.name, DEAD)
    # A pronoun tells us something only when there is just one person that it can mean.
    for pronoun in _PRONOUN.finditer(sketch.text):
        before = {who.name for who in sketch.marked if who.likely and who.end <= pronoun.start()}
        if len(before) > 1:
            break
        for name in before:
            yield Trait(name, FEMALE if pronoun["female"] else MALE, firm=False)


def _relatives(sketch: Sketch) -> Iterator[tuple[Person, Person]]:
    for pattern in _APPOSITIONS:
        for match in pattern.finditer(sketch.outline, overlapped=True):
            first, second = sketch.person(match["first"]), sketch.person(match["second"])
            name, relative = (second, first) if first.step else (first, second)
            if name.step or not relative.step or relative.step.plural or not name.likely:
                continue
            if pattern is _APPOSITIONS[0] and name is first and relative.step.role != "pet":
                continue  # "Told Bea my sister is ill"
            if not (name.sure or is_given_name(fold(name.name)) or relative.name[:3] == "my "):
                continue
            if match.groupdict().get("is") and name is second and _may_be_adjective(name):
                continue  # "My wife is Irish"
            yield name, relative
    for match in _GROUP.finditer(sketch.outline):
        group = sketch.person(match["group"])
        if group.step and group.step.plural:
            yield from ((who, group) for who in sketch.people_in(match["names"]) if not who.step)
    for match in _SAYS_WHO.finditer(sketch.outline):
        who = sketch.person(match["name"])
        if who.sure and not who.step and not _may_be_adjective(who):
            yield who, who._replace(name=SPEAKER)


def _other_names(sketch: Sketch) -> Iterator[tuple[Person, Person]]:
    for pattern in _OTHER_NAMES:
        for match in pattern.finditer(sketch.outline):
            name, alias = sketch.person(match["name"]), sketch.person(match["alias"])
            yield (alias, name) if name.step else (name, alias)
    for match in _CALL_THEM.finditer(sketch.outline):
        alias = sketch.person(match["alias"])
        before = [who for who in sketch.people_in(sketch.outline[: match.start()]) if who.likely]
        named = [who for who in before if not who.step] or [
            who for who in before if who.step and not who.step.plural
        ]
        if named and not alias.step and len({who.name for who in named[:2]}) == 1:
            yield (alias, named[0]) if named[0].step else (named[0], alias)
        elif named and not alias.step and " " in named[0].name:
            yield named[0], alias
    for match in _SIDE_BY_SIDE.finditer(sketch.outline):
        name, alias = sketch.person(match["name"]), sketch.person(match["alias"])
        listed = match[0].endswith((", ", " or "))
        if not (name.step or alias.step) and _is_pet_name(name.name, alias.name, listed=listed):
            yield name, alias


def _introduced(
    sketch: Sketch, renamed: list[tuple[Person, Person]]
) -> Iterator[tuple[Person, Person]]:
    """A note that opens with "my mum" and goes on to spell out somebody's names gives hers."""
    people = [who for who in sketch.marked if who.likely][:2]
    for relative, name in pairwise(people):
        step = relative.step
        elder = step and step.role in ("parent", "grandparent", "parent_in_law") and not step.plural
        if elder and not name.step and any(name == introduced for introduced, _ in renamed):
            yield name, relative


def _is_pet_name(name: str, other: str, *, listed: bool) -> bool:
    """Whether two names that stand side by side look like one person's."""
    parts = [name_parts(name_key(written)) for written in (name, other)]
    if not listed and (parts[1].title in FAMILIAR_TITLES or name_key(other) in KIN_WORDS):
        return parts[0].title is None
    if not (parts[0].words and parts[1].words):
        return False
    short, long = sorted((parts[0].words[0], parts[1].words[0]), key=len)
    if listed:  # "Anna, Hanna" are two people.
        return len(short) >= 3 and short in long and len(long) - len(short) >= 3
    return len(short) >= 3 and (short in long or short[:3] == long[:3])


def _may_be_adjective(who: Person) -> bool:
    word = fold(who.name)
    return " " not in word and bool(_DEMONYM.search(word)) and not is_given_name(word)
