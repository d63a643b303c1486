"""Which names are one person's. Spelling alone never decides: Anna is not Hanna."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from homelore.indexes.identity import Alias, Apart, Claim, Marked, Named, Tie
from homelore.indexes.memory import Moment
from homelore.indexes.name_forms import NameForms
from homelore.indexes.someone import Someone
from homelore.schema.kin import FAMILY_ROLES, FEMALE, INVERSE, MALE
from homelore.understanding.lexicon import is_ordinary, is_short_for
from homelore.understanding.references import (
    EPITHETS,
    FAMILY,
    FORMAL_TITLES,
    TITLES,
    is_elders_name,
    name_parts,
)
from homelore.understanding.terms import PERSON


class Names:
    def __init__(self, claims: list[tuple[Claim, Moment]]) -> None:
        self.owner: dict[str, Someone] = {}
        self.shared: dict[str, list[str]] = {}  # A name that fits several, and their own names.
        self._apart = {claim for claim, _ in claims if isinstance(claim, Apart)}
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
        self._forms = NameForms(self.owner)
        for alias, given in aliases.items():
            self._join_alias(alias, [claim.key for claim in given])
        # Titled names first, so that "Okoro" finds Sam Okoro and Mr Okoro to be one.
        for key in sorted(self.owner, key=lambda key: -len(key.split())):
            self._join_short_name(key)
        for key in self.owner:
            self._join_familiar_form(key)

    def candidates(self, key: str) -> list[Someone]:
        if key in self.shared:
            return self._distinct(self.shared[key])
        if key in self.owner:
            return [self.owner[key]]
        if plain := self._without_possessive(key) or self._without_epithet(key):
            return self.candidates(plain)
        return self._distinct(self._forms.longer(key))

    def namesakes(self, key: str) -> list[Someone]:
        """Everyone who has this given name, even if it usually means just one of them."""
        others = self._distinct(self._forms.with_given_name(key))
        return list(dict.fromkeys([*self.candidates(key), *(who for who in others if who.ties)]))

    def is_close(self, someone: Someone) -> bool:
        """Whether they write notes here, or are the family of somebody who does."""
        return someone.author or any(
            role in FAMILY_ROLES and (other == FAMILY or self.owner[other].author)
            for role, other in someone.ties
        )

    def _add(self, claim: Named, moment: Moment, *, own: bool = True) -> None:
        someone = self.owner.setdefault(claim.key, Someone(claim.key, moment))
        written = someone.names.setdefault(claim.key, claim.written)
        improves = written.islower() or (claim.declared and own and not someone.declared)
        if written.endswith("'") or (improves and not claim.written.endswith("'")):
            someone.names[claim.key] = claim.written if claim.written != claim.key else written
        if own and claim.declared and not someone.own_names:
            someone.own_names.append(claim.key)
        title, words = name_parts(claim.key)
        someone.type = someone.type or claim.type or (PERSON if title in TITLES else None)
        if words and (gender := TITLES.get(title or "")):
            someone.genders.add(gender)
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

    def _without_possessive(self, key: str) -> str | None:
        """The "Priya" of "Priyas birthday"."""
        someone = self.owner.get(key.removesuffix("s")) if key.endswith("s") else None
        return key[:-1] if someone and someone.alive and not is_ordinary(key) else None

    def _without_epithet(self, key: str) -> str | None:
        title, words = name_parts(key)
        return " ".join(words) if title in EPITHETS and " ".join(words) in self.owner else None

    def _distinct(self, keys: Iterable[str]) -> list[Someone]:
        return list(dict.fromkeys(self.owner[key] for key in keys))

    def _join_alias(self, alias: str, keys: list[str]) -> None:
        owners = self._distinct(keys)
        longer = self._distinct(self._forms.longer(alias))
        if len(longer) > 1 and all(owner in longer for owner in owners):
            # Assistants list "Sam" as an alias of any Sam, which makes it no more that Sam's.
            self.shared[alias] = self._forms.longer(alias)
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
            for longer in self._forms.longer(key)
        )

    def _join_short_name(self, key: str) -> None:
        short = self.owner[key]
        longer = self._distinct(self._forms.longer(key))
        if key in self.shared or key == FAMILY or longer in ([], [short]):
            return
        others = [other for other in longer if other is not short and not self._differ(key, other)]
        # A name that was somebody's before any namesake came along stays theirs.
        settled = self.is_close(short) or (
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

    def _join_familiar_form(self, key: str) -> None:
        """Join "Priyas", "wee Fergus" or "Josie" to the one relative whom it can mean."""
        someone = self.owner[key]
        if key in self.shared or not someone.alive:
            return
        if someone.names[key].endswith("'") and (plain := self._without_possessive(key)):
            fitting = self.candidates(plain)
        elif plain := self._without_epithet(key):
            # "Big Steve" is said in order to tell him from our own.
            fitting = [] if key.startswith("big ") else self.candidates(plain)
        elif " " in key or is_elders_name(key) or self._forms.longer(key):
            return
        else:
            fitting = self._distinct(
                name for given, name in self._close_names if is_short_for(key, given)
            )
        fitting = [other for other in fitting if other is not someone]
        if len(fitting) == 1 and self._may_be_one(someone, fitting[0]):
            self._merge(someone, fitting[0])

    @cached_property
    def _close_names(self) -> list[tuple[str, str]]:
        """The given names of the close family, each with the name that it is part of."""
        close = (key for key, someone in self.owner.items() if self.is_close(someone))
        return [(given, key) for key in close for given in name_parts(key).words[:1]]

    def _may_be_one(self, short: Someone, other: Someone) -> bool:
        """Whether nothing that is known makes two people of them."""
        keys = [(one, two) for one in short.names for two in other.names]
        if any(Apart(min(pair), max(pair)) in self._apart for pair in keys):
            return False
        if len(short.genders | other.genders) > 1 or (short.author and other.author):
            return False
        if short.type and other.type and short.type != other.type:
            return False
        if any(self.owner[key] is other for _, key in short.ties):
            return False
        if self._share_a_tie(short, other) or short.author:
            return True
        known_by = {role for role in short.roles if role in INVERSE or role.endswith("_of")}
        return len(short.names) == 1 and not known_by

    def _share_a_tie(self, one: Someone, other: Someone) -> bool:
        ours, theirs = (
            {(role.removeprefix("best_"), self.owner[key]) for role, key in someone.ties}
            for someone in (one, other)
        )
        return bool(ours & theirs)

    def _differ(self, key: str, other: Someone) -> bool:
        short = self.owner[key]
        if len(short.genders | other.genders) > 1:
            return True
        if short.type and other.type and short.type != other.type:
            return short.alive or other.alive
        if self._agree(short, other):
            return False
        roles = other.roles
        if name_parts(key).title in FORMAL_TITLES:  # Mrs Lee is the mother of a child's friend.
            return bool(roles & {"friend", "best_friend", "child"})
        return self.is_close(short) and bool(roles) and not roles & FAMILY_ROLES

    def _agree(self, one: Someone, other: Someone) -> bool:
        """Whether there is more than a name to show that two are one."""
        if self._share_a_tie(one, other) or (one.author and one.first == other.first):
            return True
        surname = other.key.split()[-1]
        family_names = {word for key in self.owner[FAMILY].names for word in key.split()}
        kin = self._distinct(self._forms.with_surname(surname))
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
        kept.absorb(gone)
        for key in gone.names:
            self.owner[key] = kept
