"""Who and what the notes are about: a close circle, and a long tail that grows with the notes."""

import random
from typing import NamedTuple

from faker.providers.person.en_US import Provider as Names

from benchmarks.lifetime.fixed import FIXED_NAMES


class Named(NamedTuple):
    name: str
    type: str = "person"
    nickname: str | None = None


AUTHORS = {"Helen": 9, "Marcus": 6, "Josephine": 2, "Theodore": 1}  # And how much each writes.
CIRCLE = [
    Named("Josephine", nickname="Josie"),
    Named("Theodore", nickname="Teddy"),
    Named("Amara"),
    Named("Marcus"),
    Named("Helen"),
    Named("Margaret", nickname="Peggy"),
    Named("Winston"),
    Named("Ruth"),
    Named("Daniel", nickname="Danny"),
    Named("Priya"),
]
KIN = [
    ("Helen", "married_to", "Marcus", "Marcus is my husband."),
    ("Helen", "parent_of", "Josephine", "Josephine is my daughter."),
    ("Helen", "parent_of", "Theodore", "Theodore is my son."),
    ("Helen", "parent_of", "Amara", "Amara is my daughter."),
    ("Marcus", "parent_of", "Josephine", "Josephine is my eldest daughter."),
    ("Marcus", "parent_of", "Theodore", "Theodore is my son."),
    ("Marcus", "parent_of", "Amara", "Amara is my youngest daughter."),
    ("Helen", "child_of", "Margaret", "Margaret is my mum."),
    ("Marcus", "child_of", "Winston", "Winston is my dad."),
    ("Marcus", "sibling_of", "Ruth", "Ruth is my sister."),
    ("Helen", "sibling_of", "Daniel", "Daniel is my brother."),
]
KIN_PHRASES = {
    "Helen": ["my husband", "my son", "my mum", "my brother", "Mum"],
    "Marcus": ["my wife", "my son", "my dad", "my sister"],
    "Josephine": ["Mum", "Dad", "my brother", "my sister"],
    "Theodore": ["Mum", "Dad", "my sister"],
}
_TAKEN = {word for name in FIXED_NAMES for word in name.split()}
_FIRST_NAMES = sorted(set(Names.first_names) - _TAKEN)
_LAST_NAMES = sorted(set(Names.last_names) - _TAKEN)
_PLACES = ("Park", "Clinic", "Farm", "Library", "Beach", "Cafe", "Academy", "Museum", "Market")
_THINGS = ("boiler", "bike", "dishwasher", "laptop", "mower", "van", "piano", "freezer")
_TYPE_SHARES = {"person": 13, "place": 4, "thing": 2, "pet": 1}


class Cast:
    def __init__(self, memories: int, chance: random.Random, entities: int | None = None) -> None:
        self._chance = chance
        self._names = {each.name for each in CIRCLE}
        # As with words in a text, new names keep coming, but ever more slowly: 500 at 10,000.
        count = entities or 500 * (memories / 10_000) ** 0.8
        self.tail = {
            kind: [self.newcomer(kind) for _ in range(max(1, round(count * share / 20)))]
            for kind, share in _TYPE_SHARES.items()
        }

    def newcomer(self, kind: str = "person") -> Named:
        """Whole names differ. First names repeat by chance, which makes the namesakes."""
        while True:
            first, last = self._chance.choice(_FIRST_NAMES), self._chance.choice(_LAST_NAMES)
            name = {
                "person": f"{first} {last}",
                "place": f"{last} {self._chance.choice(_PLACES)}",
                "thing": f"the {last} {self._chance.choice(_THINGS)}",
                "pet": first,
            }[kind]
            if name not in self._names:
                self._names.add(name)
                return Named(name, kind)
