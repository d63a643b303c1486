"""What memories claim about who is who. The directory is a function of these claims alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from homelore.indexes.memory import Memory, Moment
from homelore.schema.kin import DEAD, INVERSE, kin_of_label
from homelore.schema.periods import exists
from homelore.schema.readings import SUBJECT
from homelore.schema.vocabulary import BIRTHDAY, DEATH
from homelore.understanding.references import FAMILY, Reference, name_key, parse_reference
from homelore.understanding.terms import PERSON, PET, entity_type, occasion_key, species_in
from homelore.understanding.words import split

_VOTES_COUNTED = 5


@dataclass(frozen=True, slots=True)
class Named:
    key: str
    written: str
    type: str | None = None
    declared: bool = True  # It is in a note's structure, and not merely in its text.
    author: bool = False


@dataclass(frozen=True, slots=True)
class Alias:
    key: str
    alias: str
    written: str


@dataclass(frozen=True, slots=True)
class Tie:
    """`who` is the `role` of `whose`."""

    who: Reference
    role: str
    whose: Reference
    ended: bool = False


@dataclass(frozen=True, slots=True)
class Marked:
    who: Reference
    trait: str
    firm: bool = True


@dataclass(frozen=True, slots=True)
class Born:
    who: Reference
    day: date


Claim = Named | Alias | Tie | Marked | Born


class Claims:
    """The distinct claims, each with the moments at which it was made."""

    def __init__(self) -> None:
        self._moments: dict[Claim, set[Moment]] = {}
        self._first: dict[Claim, Moment] = {}
        self.changed = True  # Most notes repeat what is known, and leave this alone.

    def add(self, memory: Memory, references: dict[str, Reference]) -> None:
        for claim in set(_claims(memory, references)):
            moments = self._moments.setdefault(claim, set())
            moments.add(memory.said)
            if claim not in self._first or memory.said < self._first[claim]:
                self._first[claim] = memory.said
                self.changed = True
            self.changed |= self._is_counted(claim)

    def remove(self, memory: Memory, references: dict[str, Reference]) -> None:
        for claim in set(_claims(memory, references)):
            self.changed |= self._is_counted(claim) or self._first[claim] == memory.said
            moments = self._moments[claim]
            moments.remove(memory.said)
            if not moments:
                del self._moments[claim], self._first[claim]
            elif self._first[claim] == memory.said:
                self._first[claim] = min(moments)

    def in_order(self) -> list[tuple[Claim, Moment]]:
        return sorted(self._first.items(), key=lambda item: (item[1], repr(item[0])))

    def votes(self, claim: Marked) -> int:
        return 100 if claim.firm else min(len(self._moments[claim]), _VOTES_COUNTED)

    def _is_counted(self, claim: Claim) -> bool:
        voting = isinstance(claim, Marked) and not claim.firm
        return voting and len(self._moments[claim]) <= _VOTES_COUNTED


def _claims(memory: Memory, who: dict[str, Reference]) -> Iterator[Claim]:
    meaning, author = memory.meaning, memory.note.author

    def named(name: str, type_: str | None = None, *, declared: bool = True) -> Iterator[Named]:
        if name != SUBJECT and who[name] == Reference(name_key(name)):
            yield Named(who[name].base, name.strip(), type_, declared)
        elif who[name].steps and who[name].base == name_key(owner := name.split("'")[0]):
            yield Named(who[name].base, owner.strip(), PERSON, declared=False)

    yield Named(name_key(author), author, PERSON, author=True)
    for mention in meaning.mentions:
        if mention.sure:
            yield from named(mention.name, declared=False)
    for entity in meaning.entities:
        yield from named(entity.name, entity.type and entity_type(entity.type))
        if species := species_in(entity.type or ""):
            yield Marked(who[entity.name], species)
        for alias in entity.aliases:
            yield from _same(who[entity.name], entity.name, parse_reference(alias, author), alias)
    for link in meaning.relations:
        subject, target = who[link.subject], who[link.object]
        kin, turned = kin_of_label(link.label) or (None, False)
        if turned:
            subject, target = target, subject
        pets = kin and kin.role in ("pet", "owner")
        for name in (link.subject, link.object):
            yield from named(name, PERSON if kin and not pets else None)
        yield Tie(subject, kin.role if kin else link.label, target, bool(link.ended))
        if kin and kin.trait:
            yield Marked(subject, kin.trait)
    declared = {
        name_key(e.name) for e in meaning.entities if entity_type(e.type or "") in (PERSON, PET)
    }
    for fact in meaning.facts:
        yield from named(fact.entity)
        attribute = " ".join(split(fact.attribute))
        kin, _ = kin_of_label(attribute) or (None, False)
        if (value := name_key(fact.value)) in declared or (
            kin and fact.value.istitle() and "," not in fact.value
        ):
            yield Named(value, fact.value.strip(), None if kin and kin.role == "pet" else PERSON)
            yield Tie(
                Reference(value), kin.role if kin else attribute, who[fact.entity], bool(fact.ended)
            )
            if kin and kin.trait:
                yield Marked(Reference(value), kin.trait)
        if attribute in ("species", "breed", "animal") and (species := species_in(fact.value)):
            yield Marked(who[fact.entity], species)
        if occasion_key(attribute) == DEATH or split(fact.value) in (["deceased"], ["dead"]):
            yield Marked(who[fact.entity], DEAD)
    for special in (*meaning.dates, *meaning.implied_dates):
        yield from named(special.entity)
        occasion = occasion_key(special.occasion)
        if occasion == DEATH:
            yield Marked(who[special.entity], DEAD)
        if (
            occasion == BIRTHDAY
            and special.year
            and exists(special.month, special.day, special.year)
        ):
            yield Born(who[special.entity], date(special.year, special.month, special.day))
    yield from (Marked(who[trait.name], trait.trait, trait.firm) for trait in meaning.traits)


def _same(one: Reference, name: str, other: Reference, alias: str) -> Iterator[Claim]:
    """Two names for one person. If one is "my sister", what it really gives is a relation."""
    if one.steps:
        one, name, other, alias = other, alias, one, name
    if one.steps or one == other:
        return
    if not other.steps:
        if other.base != FAMILY:
            yield Alias(
                one.base, other.base, alias.strip() if name_key(alias) == other.base else other.base
            )
        return
    *path, step = other.steps
    if one.base == name_key(name):
        yield Named(one.base, name.strip(), PET if step.role == "pet" else PERSON)
    if step.role == "twin" and step.plural:
        yield Marked(one, "twin")
    elif step.role in INVERSE:
        yield Tie(one, step.role, Reference(other.base, tuple(path)))
    for trait in (step.trait, step.rank):
        if trait:
            yield Marked(one, trait)
