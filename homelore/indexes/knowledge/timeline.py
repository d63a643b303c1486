"""The values of one attribute over time, and which of them hold on a given day."""

from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from homelore.indexes.memory import Memory, Moment
from homelore.schema.periods import Period
from homelore.understanding.words import key_terms, terms


@dataclass(slots=True, eq=False)
class Statement:
    """One fact or relation, as one memory states it."""

    memory: Memory
    position: int  # Among that memory's statements.
    entity: str
    attribute: str
    value: str
    ended: str | None = None
    inferred: bool = False  # The note reads as a new value, and doesn't say of what.
    adds: bool = False  # It comes on top of the values before it: "is also on cetirizine".
    details: tuple[tuple[str, str], ...] = ()  # What a relation was given by hand.

    ends: date = field(init=False)
    # By when it held. Something that has ended held before then, whenever it was typed.
    order: tuple[date, Moment, int] = field(init=False)

    def __post_init__(self) -> None:
        self.ends = Period.from_iso(self.ended).first if self.ended else date.max
        self.order = min(self.memory.period.first, self.ends), self.memory.said, self.position

    def repeats(self, other: "Statement") -> bool:
        if self.inferred or other.inferred:
            return self.value == other.value
        return same_value(self.value, other.value)

    def has_begun(self, moment: "AsOf") -> bool:
        begins = self.order[0]
        # Today, a note from a time zone that is already in tomorrow counts too.
        return begins <= moment.day or (moment.is_today and begins <= self.memory.said_on)


class AsOf(NamedTuple):
    day: date
    is_today: bool = True


@lru_cache(maxsize=2_000)
def value_key(value: str) -> frozenset[str]:
    return frozenset(terms(value) or [value])


@lru_cache(maxsize=2_000)
def same_value(one: str, other: str) -> bool:
    """ "Mr Dhillon" says again what "Dhillon" said. "32" and "32.5" differ."""
    words = [set(key_terms(value) or terms(value)) for value in (one, other)]
    if one == other or not all(words):
        return one == other
    extra = words[0] ^ words[1]
    nested = words[0] <= words[1] or words[1] <= words[0]
    negated = [
        "no" in value.lower().split() or "not" in value.lower().split() for value in (one, other)
    ]
    return nested and negated[0] == negated[1] and not any(word[0].isdigit() for word in extra)


class Timeline:
    def __init__(self, statements: list[Statement], *, many: bool) -> None:
        self.statements = sorted(statements, key=lambda statement: statement.order)
        self.many = many
        self.attributes = list(dict.fromkeys(s.attribute for s in self.statements))
        self._endings = [statement for statement in self.statements if statement.ended]

    def without_guesses(self) -> "Timeline":
        stated = [statement for statement in self.statements if not statement.inferred]
        return self if len(stated) == len(self.statements) else Timeline(stated, many=self.many)

    def successor(self, statement: Statement, moment: AsOf) -> Statement | None:
        """What has taken this one's place by then: a newer value, or word that it ended."""
        latest = None if self.many else self.latest(moment)
        if latest and self._is_replaced(statement, latest) and not latest.repeats(statement):
            return latest
        return self.ending(statement, moment)

    def latest(self, moment: AsOf) -> Statement | None:
        begun = (s for s in reversed(self.statements) if s.has_begun(moment))
        newest = None
        for statement in begun:
            # "We left Oak Road on 1 May" doesn't outrank the address that began that day.
            if statement.ends > moment.day:
                return statement
            newest = newest or statement
        return newest

    def ending(self, statement: Statement, moment: AsOf) -> Statement | None:
        for ending in self._endings:
            memory = statement.memory
            undated_before = memory.said <= ending.memory.said and not memory.meaning.event_date
            covered = statement.order[0] <= ending.ends or undated_before
            if ending.ends <= moment.day and covered and self._is_about(ending, statement):
                return ending
        return None

    def holding(self, moment: AsOf) -> list[Statement]:
        """The newest statement of each value that holds."""
        latest = self.latest(moment)
        held: dict[frozenset[str], Statement] = {}
        for statement in reversed(self.statements):
            newest = self.many or (latest and not self._is_replaced(statement, latest))
            if newest and statement.has_begun(moment) and not self.ending(statement, moment):
                held.setdefault(value_key(statement.value), statement)
        return list(held.values())[::-1]

    def _is_replaced(self, statement: Statement, latest: Statement) -> bool:
        if latest.memory is statement.memory or not latest.adds:
            return latest.memory is not statement.memory and latest.order > statement.order
        since = (s for s in self.statements if statement.order < s.order <= latest.order)
        thing = terms(statement.value)[:1]  # A new dose of the same medicine does replace it.
        return any(not later.adds or terms(later.value)[:1] == thing for later in since)

    def _is_about(self, ending: Statement, statement: Statement) -> bool:
        return ending is statement or same_value(ending.value, statement.value)
