"""What is known of each person or pet: gender, species, rank among siblings, birth and death."""

from collections import Counter, defaultdict
from datetime import date

from homelore.schema.kin import DEAD, FEMALE, MALE, SPECIES


class Traits:
    def __init__(self) -> None:
        self.born: dict[str, date] = {}
        self._votes: dict[str, Counter[str]] = defaultdict(Counter)

    def __contains__(self, entity: str) -> bool:
        return entity in self._votes or entity in self.born

    def add(self, entity: str, trait: str, votes: int) -> None:
        self._votes[entity][trait] += votes

    def has(self, entity: str, trait: str) -> bool:
        return trait in self._votes.get(entity, ())

    def is_dead(self, entity: str) -> bool:
        return self.has(entity, DEAD)

    def gender(self, entity: str) -> str | None:
        votes = self._votes.get(entity, Counter())
        lead = votes[FEMALE] - votes[MALE]
        return FEMALE if lead > 0 else MALE if lead < 0 else None

    def kind(self, entity: str, role: str) -> str | None:
        """What picks the word for them in this role: a pet's species, or anyone else's gender."""
        if role == "pet":
            return next((kind for kind in sorted(SPECIES) if self.has(entity, kind)), None)
        return self.gender(entity)
