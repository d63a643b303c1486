"""The distinct claims of a view's memories, kept up as memories come and go."""

from typing import NamedTuple

from homelore.indexes.memory import Memory, Moment
from homelore.indexes.people.identity import Claim, Marked, Ordered, Tie, claims_in
from homelore.understanding.references import Reference

_VOTES_COUNTED = 5
_FIRM_VOTES = 100


class Tally(NamedTuple):
    """Some claims as they stood at one moment. Later changes leave it alone."""

    ordered: Ordered
    votes: dict[Marked, int]
    last_slots: dict[Tie, int]

    def votes_for(self, claim: Marked) -> int:
        return _FIRM_VOTES if claim.firm else self.votes.get(claim, 1)

    def last_slot(self, claim: Tie, first: Moment) -> int:
        return self.last_slots.get(claim, first[1])


class Claims:
    def __init__(self) -> None:
        self.counts_ties = False  # To say a relation again may overrule an edit.
        self.changes = 0  # Most notes repeat what is known, and leave this alone.
        self.gained: Ordered | None = None  # Since it was last emptied. None if any was lost.
        self._moments: dict[Claim, set[Moment]] = {}
        self._first: dict[Claim, Moment] = {}

    def __len__(self) -> int:
        return len(self._first)

    def add(self, memory: Memory, references: dict[str, Reference]) -> None:
        said = memory.said
        for claim in dict.fromkeys(claims_in(memory, references)):
            first = self._first.get(claim)
            if first is None:
                self._moments[claim] = set()
            self._moments[claim].add(said)
            if is_earliest := first is None or said < first:
                self._first[claim] = said
            if is_earliest or self._is_counted(claim):
                self.changes += 1
                if self.gained is not None:
                    self.gained.append((claim, said))

    def remove(self, memory: Memory, references: dict[str, Reference]) -> None:
        for claim in set(claims_in(memory, references)):
            if self._is_counted(claim) or self._first[claim] == memory.said:
                self.unsettle()
            moments = self._moments[claim]
            moments.remove(memory.said)
            if not moments:
                del self._moments[claim], self._first[claim]
            elif self._first[claim] == memory.said:
                self._first[claim] = min(moments)

    def unsettle(self) -> None:
        """What was worked out from the claims can't just be added to."""
        self.changes += 1
        self.gained = None

    def tally(self) -> Tally:
        made = self._moments.items()
        return Tally(
            sorted(self._first.items(), key=lambda item: (item[1], repr(item[0]))),
            {c: min(len(at), _VOTES_COUNTED) for c, at in made if isinstance(c, Marked)},
            {c: max(slot for _, slot in at) for c, at in made if isinstance(c, Tie)},
        )

    def _is_counted(self, claim: Claim) -> bool:
        if isinstance(claim, Tie):
            return self.counts_ties
        voting = isinstance(claim, Marked) and not claim.firm
        return voting and len(self._moments[claim]) <= _VOTES_COUNTED
