"""Notes and questions, put together from the cast and the wording."""

import argparse
import random
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import count
from typing import Any, TypeVar

from benchmarks.lifetime import fixed, wording
from benchmarks.lifetime.cast import AUTHORS, CIRCLE, KIN, KIN_PHRASES, Cast, Named

Note = dict[str, Any]
T = TypeVar("T")

FIRST_DAY, LAST_DAY = datetime(2006, 1, 1), datetime(2025, 12, 31)
SMALLEST = 120  # Room for the notes that every size has.
STRUCTURE = ("entities", "relations", "facts", "dates")
_SLOT = re.compile(r"\{(\w+)\}")


def size_flag(text: str) -> int:
    if int(text) < SMALLEST:
        raise argparse.ArgumentTypeError(f"a size must be at least {SMALLEST}")
    return int(text)


class Lifetime:
    """The same size and seed always give the same notes and questions."""

    def __init__(self, size: int, seed: int = 0, entities: int | None = None) -> None:
        self.size, self._seed = size, seed
        self._cast = Cast(size, self._chance("cast"), entities)

    def memories(self) -> Iterator[Note]:
        """Import records, oldest first."""
        chance = self._chance("memories")
        opening = [*_introductions(), *_fixed_birthdays()]
        about_fixed = list(self._about_the_profiled())
        places = sorted(chance.sample(range(len(opening), self.size), len(about_fixed)))
        placed = dict(enumerate(opening)) | dict(zip(places, about_fixed, strict=True))
        for number in range(self.size):
            written = FIRST_DAY + (LAST_DAY - FIRST_DAY) * ((number + chance.random()) / self.size)
            note = placed.get(number) or _Draft(self._cast, chance, written.date()).note()
            yield {**note, "created_at": written.isoformat(timespec="seconds")}

    def fresh_notes(self, batch: str = "") -> Iterator[Note]:
        """Endless arguments for `remember`. One in ten names someone new. Batches differ."""
        chance = self._chance(f"fresh {batch}")
        strangers = Cast(0, chance)
        for number in count():
            subject = strangers.newcomer() if number % 10 == 9 else None
            yield _Draft(self._cast, chance, LAST_DAY.date(), subject).note()

    def questions(self, batch: str = "") -> Iterator[Note]:
        """Endless arguments for `recall`, each kind of question in turn."""
        chance = self._chance(f"questions {batch}")
        while True:
            for question in wording.QUESTIONS:
                draft = _Draft(self._cast, chance, LAST_DAY.date())
                yield {"query": draft.fill(question), "asker": draft.author}

    def _about_the_profiled(self) -> Iterator[Note]:
        chance = self._chance("profiled")
        for _ in range(fixed.NOTES_EACH):
            for name in fixed.PROFILED:
                draft = _Draft(self._cast, chance, FIRST_DAY.date(), Named(name))
                yield {"author": draft.author, **draft.fact(), "entities": draft.entities()}

    def _chance(self, purpose: str) -> random.Random:
        return random.Random(f"{self._seed} {purpose}")


def _introductions() -> Iterator[Note]:
    for author, label, relative, text in KIN:
        relation = {"subject": author, "label": label, "object": relative}
        yield {"text": text, "author": author, "relations": [relation]}
    for name, kind, nickname in CIRCLE:
        if nickname:
            entity = {"name": name, "type": kind, "aliases": [nickname]}
            yield {"text": f"We call {name} {nickname}.", "author": "Helen", "entities": [entity]}


def _fixed_birthdays() -> Iterator[Note]:
    for name, born in fixed.BIRTHDAYS.items():
        yield {"author": "Helen", **_birthday(name, born)}


def _birthday(name: str, born: date) -> Note:
    return {
        "text": f"{name}'s birthday is {born.day} {born:%B %Y}.",
        "dates": [_special_date(name, "birthday", born)],
    }


def _special_date(name: str, occasion: str, day: date) -> Note:
    return {
        "entity": name,
        "occasion": occasion,
        "year": day.year,
        "month": day.month,
        "day": day.day,
    }


def _free_day(chance: random.Random, earliest: date, years: int) -> date:
    while fixed.is_in_a_window(day := earliest + timedelta(chance.randrange(365 * years))):
        pass
    return day


class _Draft:
    """One note or question in the making, which keeps track of whom it has named."""

    def __init__(
        self, cast: Cast, chance: random.Random, day: date, subject: Named | None = None
    ) -> None:
        self._cast, self._chance, self._day = cast, chance, day
        self.author = chance.choices(list(AUTHORS), list(AUTHORS.values()))[0]
        self._subject = subject
        self._named = {"who": subject} if subject else {}

    def note(self) -> Note:
        chance = self._chance
        kinds = {self._happening: 83, self.fact: 10, self._relation: 4, self._date: 3}
        note = {"author": self.author, **chance.choices(list(kinds), list(kinds.values()))[0]()}
        text = note["text"]
        asides = chance.choices(wording.ASIDES, k=chance.choices((0, 1, 3, 12), (60, 27, 11, 2))[0])
        if self._subject and self._subject.name not in text:
            asides.append("Heard this from {who}.")
        for aside in asides:
            text += (". " if text[-1].isalnum() else " ") + self.fill(aside)
        note |= {"text": text[0].upper() + text[1:], "entities": self.entities()}
        if chance.random() < 0.5:
            note = {key: value for key, value in note.items() if key not in STRUCTURE}
        if chance.random() < 0.6:
            note.pop("category", None)
        if chance.random() < 0.25:
            note["tags"] = chance.sample(wording.TAGS, chance.randint(1, 2))
        if chance.random() < 0.02:
            note["private"] = True
        return note

    def fact(self) -> Note:
        attribute, (slot, sayings) = self._chance.choice(list(wording.FACTS.items()))
        value = self._word(slot)
        return {
            "text": self.fill(self._chance.choice(sayings).replace("{value}", value)),
            "facts": [{"entity": self._word("who"), "attribute": attribute, "value": value}],
        }

    def entities(self) -> list[Note]:
        return [{"name": each.name, "type": each.type} for each in self._named.values()]

    def fill(self, template: str) -> str:
        return _SLOT.sub(lambda slot: self._word(slot[1]), template)

    def _happening(self) -> Note:
        category, sayings = self._chance.choice(list(wording.HAPPENINGS.items()))
        return {"text": self.fill(self._chance.choice(sayings)), "category": category}

    def _relation(self) -> Note:
        label, (slot, saying) = self._chance.choice(list(wording.RELATIONS.items()))
        value = self._word(slot)
        return {
            "text": self.fill(saying.replace("{value}", value)),
            "relations": [{"subject": self._word("who"), "label": label, "object": value}],
        }

    def _date(self) -> Note:
        if self._chance.random() < 0.6:
            anyone = self._chance.choice([*CIRCLE, *self._cast.tail["person"]])
            name = self._named.setdefault("who", anyone).name
            # Seeded by the name, so that a birthday told twice is the same day.
            return _birthday(name, _free_day(random.Random(name), date(1940, 1, 1), years=65))
        name, paper = self._word("who"), self._word("paper")
        due = _free_day(self._chance, self._day + timedelta(30), years=5)
        return {
            "text": f"{name}'s {paper} expires on {due.day} {due:%B %Y}.",
            "dates": [_special_date(name, f"{paper} expiry", due) | {"once": True}],
        }

    def _word(self, slot: str) -> str:
        if slot in wording.WORDS:
            return self._favouring_the_first(wording.WORDS[slot])
        if slot not in self._named:
            self._named[slot] = self._someone(slot)
        return self._named[slot].name

    def _someone(self, slot: str) -> Named:
        if slot in self._cast.tail:
            return self._favouring_the_first(self._cast.tail[slot])
        is_close = self._chance.random() < (0.8 if slot == "who" else 0.35)
        person = self._favouring_the_first(CIRCLE if is_close else self._cast.tail["person"])
        if self._chance.random() > 0.2:
            return person
        if not is_close:
            return Named(person.name.split()[0])
        return Named(person.nickname or self._chance.choice(KIN_PHRASES[self.author]))

    def _favouring_the_first(self, choices: Sequence[T]) -> T:
        return choices[int(len(choices) * self._chance.random() ** 2)]
