"""Who a name means, for whoever says it. A name that fits two people is flagged, not assigned."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import product
from typing import NamedTuple

from homelore.indexes.identity import Alias, Born, Claim, Claims, Marked, Nickname, Tie, Used
from homelore.indexes.kinship import NEVER, Kinship, Relatives, Span
from homelore.indexes.memory import Moment
from homelore.indexes.names import Names
from homelore.indexes.namesakes import Namesake
from homelore.indexes.someone import Someone
from homelore.schema.kin import (
    DEAD,
    EITHER_GENERATION,
    FAMILY_ROLES,
    FEMALE,
    GRANDPARENT_NAMES,
    KIN_WORDS,
    MALE,
    SPECIES,
    word_for,
)
from homelore.understanding.references import (
    ELDEST,
    FAMILY,
    MIDDLE,
    Reference,
    Step,
    is_elders_name,
)
from homelore.understanding.terms import PERSON, PET

NOW: Moment = (1e18, 0)


# What is said of named people is learnt first, since "my son" is found through it.
_NAMED, _CALLED, _RELATIVE = range(3)


class Meant(NamedTuple):
    entities: tuple[str, ...] = ()  # More than one only for "the twins" and the like.
    candidates: tuple[str, ...] = ()  # Who it may be, when that can't be told.


class Directory:
    def __init__(self, claims: Claims) -> None:
        ordered = claims.in_order()
        self._learn(ordered, claims)
        # Who "my sister" is takes the family tree to tell, and then changes the tree.
        if nicknames := list(self._nicknames(ordered)):
            self._learn(ordered + nicknames, claims)

    def _learn(self, ordered: list[tuple[Claim, Moment]], claims: Claims) -> None:
        self.names = Names(ordered)
        self.kinship = Kinship()
        self._unnamed: dict[str, Someone] = {}
        self._votes: dict[str, Counter[str]] = defaultdict(Counter)
        self._born: dict[str, date] = {}
        self._options: dict[Reference, Relatives] = {}
        self._company: dict[str, set[str]] = defaultdict(set)
        self._called: dict[str, dict[str, list[str]]] = defaultdict(dict)  # By word, by speaker.
        self._used = [claim for claim, _ in ordered if isinstance(claim, Used)]
        for stage in (_NAMED, _CALLED, _RELATIVE):
            for claim, moment in ordered:
                if isinstance(claim, Tie) and _stage(claim) == stage:
                    self._add_tie(claim, moment)
                elif isinstance(claim, Marked | Born) and _stage(claim) == stage:
                    self._add_trait(claim, moment, claims)
            self._options.clear()
        self._known_to: dict[str, set[str]] = defaultdict(set)
        for used in self._used:
            if not used.who.steps and (someone := self.names.owner.get(used.who.base)):
                self._known_to[someone.key].add(self.names.owner[used.author].key)

    def __getitem__(self, entity: str) -> Someone:
        return self.names.owner.get(entity) or self._unnamed[entity]

    def name(self, entity: str) -> str:
        known = entity in self.names.owner or entity in self._unnamed
        return self[entity].name if known else entity

    def everyone(self) -> list[Someone]:
        shared = self.names.shared
        return [who for key, who in self.names.owner.items() if key == who.key not in shared]

    def meant(self, reference: Reference, at: Moment = NOW) -> Meant:
        """A namesake or a sibling who comes along later doesn't unsettle earlier notes."""
        options = self.options(reference)
        open_ = [entity for entity, span in options.items() if at < span.until] or (
            [] if at == NOW else list(options)
        )
        known = [entity for entity in open_ if options[entity].since <= at] or open_
        if len(known) == 1 or any(step.plural for step in reference.steps):
            return Meant(tuple(known))
        return Meant(candidates=tuple(known))

    def options(self, reference: Reference) -> Relatives:
        """Everyone that a reference has ever fitted."""
        if reference in self._options:
            return self._options[reference]
        options = self._relatives(reference) if reference.steps else self._named(reference.base)
        if options:  # Not misses, or every word that is ever asked about would stay.
            self._options[reference] = options
        return options

    def namesakes(self, reference: Reference) -> list[Namesake]:
        """Those among whom a note's context may choose, if there is more than one."""
        people = [] if reference.steps else self.names.namesakes(reference.base)
        return [
            Namesake(
                who.key,
                who.first,
                self.names.is_close(who),
                frozenset(who.roles),
                frozenset(self._company.get(who.key, ())).union(
                    self.kinship.relatives(who.key, "sibling")
                ),
                frozenset(self._known_to.get(who.key, ())),
            )
            for who in (people if len(people) > 1 else ())
        ]

    def called(self, word: str) -> list[str]:
        """Everyone whom somebody calls by this word for a parent."""
        given = [who for people in self._called.get(word, {}).values() for who in people]
        uses = (used.who for used in self._used if used.who.steps)
        said = [who for use in uses if use.steps[0].called == word for who in self.options(use)]
        return list(dict.fromkeys(given or said))

    def gender(self, entity: str) -> str | None:
        votes = self._votes.get(entity, Counter())
        lead = votes[FEMALE] - votes[MALE]
        titled = self[entity].genders
        return (
            FEMALE if lead > 0 else MALE if lead < 0 else min(titled) if len(titled) == 1 else None
        )

    def kind(self, entity: str, role: str) -> str | None:
        """What picks the word for them in this role: a pet's species, or anyone else's gender."""
        if role == "pet":
            return next((kind for kind in sorted(SPECIES) if self._has(entity, kind)), None)
        return self.gender(entity)

    def is_dead(self, entity: str) -> bool:
        return self._has(entity, DEAD)

    def is_being(self, entity: str) -> bool:
        """Whether this is known to be a person or a pet."""
        return self[entity].type in (PERSON, PET) or entity in self._votes or entity in self._born

    def is_named(self, entity: str) -> bool:
        return entity in self.names.owner

    def _has(self, entity: str, trait: str) -> bool:
        return trait in self._votes.get(entity, ())

    def _add_trait(self, claim: Marked | Born, moment: Moment, claims: Claims) -> None:
        for who in self.meant(claim.who, moment).entities:
            if isinstance(claim, Born):
                self._born[who] = claim.day
            elif claim.firm or not claim.who.steps:
                self._votes[who][claim.trait] += claims.votes(claim)

    def _add_tie(self, tie: Tie, moment: Moment) -> None:
        ends = [self.meant(end, moment).entities for end in (tie.who, tie.whose)]
        for who, whose in product(*ends):
            # "I am my son's parent" doesn't make "my son" one more child.
            if who.startswith(f"{whose}>") or whose.startswith(f"{who}>"):
                continue
            if tie.called:
                self._called[tie.called].setdefault(whose, []).append(who)
                if not self._may_be_parent(who, whose, tie.called):
                    continue
            self.kinship.add(who, tie.role, whose, moment, ended=tie.ended)
            if all(self[end].type in (PERSON, PET) for end in (who, whose)):
                self._company[who].add(whose)
                self._company[whose].add(who)
        if tie.who.steps or tie.whose.steps:
            self._options.clear()

    def _may_be_parent(self, who: str, whose: str, word: str) -> bool:
        """Parents call each other Mum and Dad, and their in-laws too."""
        if any(who in self.kinship.relatives(whose, role) for role in FAMILY_ROLES - {"parent"}):
            return False
        parents = self.kinship.told(whose, "parent")
        return all(self.gender(parent) != KIN_WORDS[word].trait for parent in parents)

    def _nicknames(self, ordered: list[tuple[Claim, Moment]]) -> Iterator[tuple[Claim, Moment]]:
        """Aliases for those known only by a nickname, or as Nonna, whom one relative fits."""
        for claim, moment in ordered:
            if isinstance(claim, Tie) and claim.role == "parent" and not claim.who.steps:
                kin = KIN_WORDS.get(claim.who.base) if is_elders_name(claim.who.base) else None
                if kin:
                    steps = (*claim.whose.steps, Step("parent", kin.trait))
                    claim = Nickname(claim.who.base, Reference(claim.whose.base, steps))
            if isinstance(claim, Nickname) and (bearer := self._bearer(claim, moment)):
                yield Alias(bearer, claim.key, self[claim.key].names[claim.key]), moment

    def _bearer(self, nickname: Nickname, moment: Moment) -> str | None:
        base, (*path, step) = nickname.relative
        someone = self.names.owner.get(nickname.key)
        owners = self.meant(Reference(base, tuple(path)), moment).entities
        if not someone or len(owners) != 1:
            return None
        if any(key != nickname.key and not is_elders_name(key) for key in someone.names):
            return None
        relatives = self.kinship.relatives(owners[0], step.role)
        kinds = {who: self.kind(who, step.role) for who in relatives if who != someone.key}
        fitting = [who for who, kind in kinds.items() if step.trait in (kind, None)]
        if len(fitting) != 1 or not self.is_named(fitting[0]):
            return None
        return fitting[0] if not step.rank or self._has(fitting[0], step.rank) else None

    def _named(self, key: str) -> Relatives:
        people = self.names.candidates(key)
        close = [someone for someone in people if self.names.is_close(someone)]
        return {
            someone.key: Span(someone.first) for someone in (close if len(close) == 1 else people)
        }

    def _relatives(self, reference: Reference) -> Relatives:
        *path, step = reference.steps
        found: Relatives = {}
        owners = self.options(Reference(reference.base, tuple(path)))
        for owner, reach in owners.items():
            for relative, span in self._follow(owner, step).items():
                found.setdefault(
                    relative, Span(max(reach.since, span.since), min(reach.until, span.until))
                )
        if len(owners) == 1 and not found:
            return {self._stand_in(next(iter(owners)), step): Span()}
        return found

    def _follow(self, owner: str, step: Step) -> Relatives:
        if step.role == "pet":
            found = self.kinship.told(owner, "pet") or self._household_pets(owner)
        elif step.role == "twin" and step.plural:
            return self._twins()
        else:
            found = self.kinship.relatives(FAMILY if step.role == "neighbour" else owner, step.role)
            found = self.kinship.relatives(owner, step.role) or found
        if step.trait:
            kinds = SPECIES if step.role == "pet" else (FEMALE, MALE)
            kind = {who: self.kind(who, step.role) for who in found}
            fitting = {who: span for who, span in found.items() if kind[who] == step.trait}
            found = fitting or {who: span for who, span in found.items() if kind[who] not in kinds}
        if step.called:
            return self._so_called(owner, step.called, found)
        return self._by_age(found, step.rank) if step.rank and not step.plural else found

    def _so_called(self, owner: str, word: str, relatives: Relatives) -> Relatives:
        """Who "Papa" or "my nonna" is to this speaker, given the relatives it could describe."""
        if word in GRANDPARENT_NAMES:
            named = self._named(word)
            fitting = {who: span for who, span in relatives.items() if who in named}
            return fitting or relatives or named
        by_speaker = self._called.get(word, {})
        if own := by_speaker.get(owner):
            parents = {who: relatives[who] for who in own if who in relatives}
            return parents or dict.fromkeys(own, Span())
        if word not in EITHER_GENERATION:
            return relatives
        elders = self.kinship.relatives(owner, "grandparent")
        given = (who for people in by_speaker.values() for who in people)
        return relatives | {who: Span() for who in given if who in elders}

    def _household_pets(self, owner: str) -> Relatives:
        if owner != FAMILY and not self.names.is_close(self[owner]):
            return {}
        pets = self.kinship.told(FAMILY, "pet")
        return pets or {who.key: Span(who.first) for who in self.everyone() if who.type == PET}

    def _twins(self) -> Relatives:
        birthdays = Counter(self._born.values())
        return {
            who.key: Span()
            for who in self.everyone()
            if self._has(who.key, "twin")
            or self.kinship.told(who.key, "twin")
            or (
                who.key in self._born
                and birthdays[self._born[who.key]] > 1
                and self.names.is_close(who)
            )
        } or {self._stand_in(FAMILY, Step("twin", plural=True)): Span()}

    def _by_age(self, found: Relatives, rank: str) -> Relatives:
        if not all(who in self._born for who in found):
            return {who: span for who, span in found.items() if self._has(who, rank)} or found
        by_age = sorted(found, key=self._born.__getitem__)
        if rank in (ELDEST, MIDDLE):
            chosen = by_age[:1] if rank == ELDEST else by_age[1:-1]
            return {who: found[who] for who in chosen} or found
        # Each child is the youngest until the next is known.
        ends = [found[who].since for who in by_age[1:]] + [NEVER]
        return {
            who: Span(found[who].since, until)
            for who, until in zip(by_age, ends, strict=False)
            if found[who].since < until
        }

    def _stand_in(self, owner: str, step: Step) -> str:
        """Somebody known only as a relative. They give way as soon as the name is learnt."""
        word = word_for(step.role, step.trait)
        if step.plural:
            word = next(w for w, kin in KIN_WORDS.items() if kin == (step.role, step.trait, True))
        word = f"{step.rank} {word}" if step.rank else word
        key = f"{owner}>{word}"
        name = f"the {word}" if owner == FAMILY else f"{self[owner].name}'s {word}"
        type_ = PET if step.role == "pet" else PERSON
        self._unnamed.setdefault(key, Someone(key, NOW, {key: name}, type=type_, declared=True))
        return key


def _stage(claim: Tie | Marked | Born) -> int:
    if claim.who.steps or (isinstance(claim, Tie) and claim.whose.steps):
        return _RELATIVE
    return _CALLED if isinstance(claim, Tie) and claim.called else _NAMED
