"""Which names are one person's. Spelling alone never decides: Anna is not Hanna."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from homelore.indexes.identity import Alias, Claim, Marked, Named, Tie
from homelore.indexes.memory import Moment
from homelore.schema.kin import FAMILY_ROLES, FEMALE, INVERSE, MALE
from homelore.understanding.references import (
    FAMILY,
    FORMAL_TITLES,
    TITLES,
    name_parts,
)
from homelore.understanding.terms import PERSON, PET


@dataclass(eq=False)
class Someone:
    """A person, or a thing, and all the names they go by."""

    key: str
    first: Moment
    names: dict[str, str] = field(default_factory=dict)  # From key to how it is written.
    own_names: list[str] = field(default_factory=list)  # The keys that are not just aliases.
    type: str | None = None
    declared: bool = False
    author: bool = False
    ties: set[tuple[str, str]] = field(default_factory=set)  # (role, the other's name)
    genders: set[str] = field(default_factory=set)

    @property
    def name(self) -> str:
        """The first name they were given, in its fullest form."""
        keys = self.own_names or list(self.names)
        wanted = set(name_parts(keys[0]).words)
        fuller = [key for key in keys if wanted <= set(name_parts(key).words)]
        best = max(fuller, key=lambda key: len(name_parts(key).words))
        return FAMILY if self.key == FAMILY else self.names[best]

    @property
    def alive(self) -> bool:
        """Whether this can be a person or a pet."""
        return self.type in (PERSON, PET, None) and self.key != FAMILY


class Names:
    def __init__(self, claims: list[tuple[Claim, Moment]]) -> None:
        self.owner: dict[str, Someone] = {}
        self.shared: dict[str, list[str]] = {}  # A name that fits several, and their own names.
        self._add(Named(FAMILY, FAMILY, FAMILY), (0, 0))
        aliases: dict[str, list[Alias]] = defaultdict(list)
        for claim, moment in claims:
            if isinstance(claim, Named):
                self._add(claim, moment)
            elif isinstance(claim, Alias):
                self._add(Named(claim.key, claim.key, declared=False), moment, own=False)
                self._add(Named(claim.alias, claim.written), moment, own=False)
                aliases[claim.alias].append(claim)
        for claim, _ in claims:
            self._note_evidence(claim)
        self._longer = self._index_longer_names()
        for alias, given in aliases.items():
            self._join_alias(alias, [claim.key for claim in given])
        # Titled names first, so that "Okoro" finds Sam Okoro and Mr Okoro to be one.
        for key in sorted(self.owner, key=lambda key: -len(key.split())):
            self._join_short_name(key)

    def candidates(self, key: str) -> list[Someone]:
        if key in self.shared:
            return self._distinct(self.shared[key])
        if key in self.owner:
            return [self.owner[key]]
        return self._distinct(self._longer_forms(key))

    def is_close(self, someone: Someone) -> bool:
        """Whether they write notes here, or are the family of somebody who does."""
        return someone.author or any(
            role in FAMILY_ROLES and (other == FAMILY or self.owner[other].author)
            for role, other in someone.ties
        )

    def _add(self, claim: Named, moment: Moment, *, own: bool = True) -> None:
        someone = self.owner.setdefault(claim.key, Someone(claim.key, moment))
        written = someone.names.setdefault(claim.key, claim.written)
        if written.islower() or (claim.declared and own and not someone.declared):
            someone.names[claim.key] = claim.written if claim.written != claim.key else written
        if own and claim.declared and not someone.own_names:
            someone.own_names.append(claim.key)
        titled = name_parts(claim.key).title
        someone.type = someone.type or claim.type or (PERSON if titled else None)
        someone.declared |= claim.declared
        someone.author |= claim.author

    def _note_evidence(self, claim: Claim) -> None:
        if isinstance(claim, Tie):
            who, whose = self.owner.get(claim.who.base), self.owner.get(claim.whose.base)
            if who and whose and not claim.who.steps:
                who.ties.add((claim.role, whose.key))
            if who and whose and not claim.whose.steps and claim.role in INVERSE:
                whose.ties.add((INVERSE[claim.role], who.key))
        elif isinstance(claim, Marked) and claim.firm and claim.trait in (FEMALE, MALE):
            who = None if claim.who.steps else self.owner.get(claim.who.base)
            if who:
                who.genders.add(claim.trait)

    def _index_longer_names(self) -> dict[tuple[str, str], list[str]]:
        longer: dict[tuple[str, str], list[str]] = defaultdict(list)
        for key, someone in self.owner.items():
            title, words = name_parts(key)
            written = someone.names[key].split()
            if len(words) + bool(title) < 2 or (someone.type != PERSON and written[-1].islower()):
                continue
            if title:
                longer["title", title].append(key)
                someone.genders |= {gender} if (gender := TITLES[title]) else set()
            if someone.type == PERSON or (someone.alive and len(words) == 2):
                longer["first", words[0]].append(key)
            if len(words) > 1 and written[-1][0].isupper():
                longer["last", words[-1]].append(key)
        return longer

    def _longer_forms(self, key: str) -> list[str]:
        """The names that this one may be short for."""
        title, words = name_parts(key)
        if not words:
            return self._longer.get(("title", key), [])
        by_first = self._longer.get(("first", words[0]), [])
        by_last = self._longer.get(("last", words[-1]), [])
        if len(words) > 1:
            found = [other for other in by_last if name_parts(other).words[0] == words[0]]
            found = [other for other in found if set(words) <= set(name_parts(other).words)]
        elif title:
            found = (by_last if title in FORMAL_TITLES else []) or by_first
            found = [other for other in found if len(name_parts(other).words) > 1]
            found = [other for other in found if self.owner[other].alive]
        else:
            found = by_first or by_last
        return [other for other in found if other != key]

    def _distinct(self, keys: Iterable[str]) -> list[Someone]:
        return list(dict.fromkeys(self.owner[key] for key in keys))

    def _join_alias(self, alias: str, keys: list[str]) -> None:
        owners = self._distinct(keys)
        longer = self._distinct(self._longer_forms(alias))
        if len(longer) > 1 and all(owner in longer for owner in owners):
            # Assistants list "Sam" as an alias of any Sam, which makes it no more that Sam's.
            self.shared[alias] = self._longer_forms(alias)
        elif all(self._are_forms_of_one_name(owners[0], other) for other in owners[1:]):
            for key in keys:
                self._merge(self.owner[key], self.owner[alias])
        else:
            self.shared[alias] = keys

    def _are_forms_of_one_name(self, one: Someone, other: Someone) -> bool:
        return any(
            longer in second.names
            for first, second in ((one, other), (other, one))
            for key in first.names
            for longer in self._longer_forms(key)
        )

    def _join_short_name(self, key: str) -> None:
        short = self.owner[key]
        longer = self._distinct(self._longer_forms(key))
        if key in self.shared or key == FAMILY or longer in ([], [short]):
            return
        others = [other for other in longer if other is not short and not self._differ(key, other)]
        # A name that was somebody's before any namesake came along stays theirs.
        settled = short.author or (
            (len(short.names) > 1 or bool(short.ties))
            and (short in longer or all(short.first < other.first for other in others))
        )
        if settled:
            proven = [other for other in others if self._agree(short, other)]
            unopposed = not (self.is_close(short) or short in longer)
            others = proven or [other for other in others if unopposed and not other.ties]
        if len(others) == 1:
            self._merge(short, others[0])
        elif others and not settled:
            self.shared[key] = [other.key for other in others]

    def _differ(self, key: str, other: Someone) -> bool:
        short = self.owner[key]
        if len(short.genders | other.genders) > 1:
            return True
        if short.type and other.type and short.type != other.type:
            return short.alive or other.alive
        if self._agree(short, other):
            return False
        roles = {role for role, _ in other.ties}
        if name_parts(key).title in FORMAL_TITLES:  # Mrs Lee is the mother of a child's friend.
            return bool(roles & {"friend", "best_friend", "child"})
        return self.is_close(short) and bool(roles) and not roles & FAMILY_ROLES

    def _agree(self, one: Someone, other: Someone) -> bool:
        """Whether there is more than a name to show that two are one."""
        ties = [
            {(role.removeprefix("best_"), self.owner[key]) for role, key in someone.ties}
            for someone in (one, other)
        ]
        if ties[0] & ties[1] or (one.author and one.first == other.first):
            return True
        surname = other.key.split()[-1]
        family_names = {word for key in self.owner[FAMILY].names for word in key.split()}
        kin = self._distinct(self._longer.get(("last", surname), []))
        return self.is_close(one) and (
            bool({surname, f"{surname}s"} & family_names)
            or any(someone is not other and self._has_close_form(someone) for someone in kin)
        )

    def _has_close_form(self, someone: Someone) -> bool:
        given = self.owner.get(name_parts(someone.key).words[0]) if " " in someone.key else None
        return self.is_close(someone) or bool(given and self.is_close(given))

    def _merge(self, one: Someone, other: Someone) -> None:
        if one is other:
            return
        kept, gone = sorted((one, other), key=lambda who: (who.first, not who.own_names, who.key))
        kept.names |= gone.names
        kept.own_names += gone.own_names
        kept.type = kept.type or gone.type
        kept.declared |= gone.declared
        kept.author |= gone.author
        kept.ties |= gone.ties
        kept.genders |= gone.genders
        for key in gone.names:
            self.owner[key] = kept
