"""A text with its people and times picked out, so that rules about the rest stay simple.

"My sister Bea turns 40 on Friday" becomes "@0 @1 turns 40 on #0".
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

import regex

from homelore.schema.kin import KIN_WORDS
from homelore.understanding.lexicon import can_be, is_given_name, is_ordinary
from homelore.understanding.references import (
    FORMAL_TITLES,
    KIN_MODIFIERS,
    TITLES,
    Step,
    parse_reference,
)
from homelore.understanding.when import MONTHS, WEEKDAYS, When, find_times, with_digits
from homelore.understanding.words import STOP_WORDS, fold, word_set

PERSON, TIME = "\ue000", "\ue001"  # Private-use characters, which are removed from the text.

_LETTERS = r"[\p{L}\p{M}]"
_TOKEN = regex.compile(
    rf"(?<![\w'])(?:{_LETTERS}+(?:(?:-|'(?!s\b)){_LETTERS}+)*)(?![\p{{N}}_])|'s\b|\n|[^\s\w]|\w+"
)
_SENTENCE_END = word_set(". ! ? :") | {"\n"}
_NEVER_NAMES = (
    STOP_WORDS - {"will", "may", "don"}
    | word_set("""
    ok okay oh hey hi hello wow yes yeah yep nope thanks please sorry bday xmas christmas easter
    mon tue tues wed thu thur thurs fri sat sun mondays tuesdays wednesdays thursdays fridays
    saturdays sundays bc lol omg btw fyi til till etc via per plus since without within towards
    across behind beside near around along among unless although though everyone everybody
    everything someone somebody something nobody nothing none another many several one
    cant wont didnt doesnt isnt hes shes thats theres whats theyre gonna wanna
""")
    | set(WEEKDAYS)
)
_PLACE_MARKERS = word_set("the a an at in on near")
_PARTICLES = word_set("de del da van von bin al")
_KIN = "|".join(sorted((word.replace(" ", "[ -]") for word in KIN_WORDS), key=len, reverse=True))
_MODIFIERS = rf"(?:(?:{'|'.join(sorted(KIN_MODIFIERS))}|step)[ -]){{0,2}}"
_RELATIVE = rf"{_MODIFIERS}(?:{_KIN}|eldest|oldest|youngest)(?![\w-])"
_STEPS = regex.compile(rf"(?:(?:'s|(?<=s)') {_RELATIVE}){{1,4}}", regex.I)
_OWN_RELATIVE = regex.compile(rf"(?:my|our|the) {_RELATIVE}", regex.I)
_THEIR_RELATIVE = regex.compile(rf"(?:his|her|their|whose) ({_RELATIVE})", regex.I)
_BARE_RELATIVE = regex.compile(_RELATIVE, regex.I)


class Person(NamedTuple):
    """Words that may name somebody."""

    name: str
    start: int
    end: int
    sure: bool  # It is a name, even if the family has not heard it before.
    likely: bool  # It reads like someone's name, not like a place or an ordinary word.

    @property
    def step(self) -> Step | None:
        """What they are to someone else, if they are named by that: the "sister" of "my sister"."""
        steps = parse_reference(self.name, "speaker").steps
        return steps[-1] if steps else None


@dataclass
class Sketch:
    text: str  # With numbers as digits.
    people: list[Person]
    times: list[When]
    today: date

    @cached_property
    def marked(self) -> list[Person]:
        return [person for person in self.people if person.sure or person.likely]

    @cached_property
    def outline(self) -> str:
        """The text with a marker for each likely person and each time."""
        spans = [(who.start, who.end, f"{PERSON}{n}") for n, who in enumerate(self.marked)]
        spans += [(when.start, when.end, f"{TIME}{n}") for n, when in enumerate(self.times)]
        pieces, position = [], 0
        for start, end, marker in sorted(spans):
            pieces += [self.text[position:start], marker]
            position = end
        return "".join([*pieces, self.text[position:]])

    @cached_property
    def sentences(self) -> list[str]:
        return regex.split(r"(?<=[.!?])(?<!\b\p{L}\.)\s+|\n+", self.outline)

    def person(self, marker: str) -> Person:
        return self.marked[int(marker[1:])]

    def time(self, marker: str) -> When:
        return self.times[int(marker[1:])]

    def times_in(self, outline: str) -> list[When]:
        return [self.time(marker) for marker in regex.findall(rf"{TIME}\d+", outline)]

    def people_in(self, outline: str) -> list[Person]:
        return [self.person(marker) for marker in regex.findall(rf"{PERSON}\d+", outline)]

    def words_of(self, outline: str) -> str:
        """A piece of the outline with its people and times written out again."""

        def written(match: regex.Match[str]) -> str:
            span = self.person(match[0]) if match[0][0] == PERSON else self.time(match[0])
            return self.text[span.start : span.end]

        return regex.sub(rf"[{PERSON}{TIME}]\d+", written, outline)


def rule(pattern: str) -> regex.Pattern[str]:
    """A pattern over outlines, in which @ stands for a person and # for a time."""
    spelled = pattern.replace("@", rf"(?:{PERSON}\d++)").replace("#", rf"(?:{TIME}\d++)")
    return regex.compile(spelled, regex.I)


def sketch(text: str, today: date, *, careless: bool = False) -> Sketch:
    """A `careless` writer skips capitals on names. One who starts without a capital is so too."""
    text = with_digits(regex.sub(r"[^\S\n]+", " ", regex.sub(f"[{PERSON}{TIME}]", "", text)))
    times = find_times(text, today)
    characters = list(text)
    for when in times:
        characters[when.start : when.end] = "0" * (when.end - when.start)
    finder = _PeopleFinder("".join(characters), careless or text.lstrip()[:1].islower())
    return Sketch(text, list(finder), times, today)


class _PeopleFinder:
    def __init__(self, text: str, careless: bool) -> None:
        self._text = text
        self._tokens = list(_TOKEN.finditer(text))
        self._words = [fold(token[0]) for token in self._tokens]
        self._careless = careless

    def __iter__(self) -> Iterator[Person]:
        position = 0
        last_named: Person | None = None
        for index, token in enumerate(self._tokens):
            if token.start() < position:
                continue
            person = self._relative(index, last_named) or self._name(index)
            if person is None:
                continue
            if steps := _STEPS.match(self._text, person.end):
                person = Person(person.name + steps[0], person.start, steps.end(), True, True)
            yield person
            position = person.end
            if person.likely and not _THEIR_RELATIVE.match(self._text, person.start):
                last_named = person

    def _word(self, index: int) -> str:
        return self._words[index] if 0 <= index < len(self._words) else ""

    def _relative(self, index: int, last_named: Person | None) -> Person | None:
        start = self._tokens[index].start()
        if last_named and (match := _THEIR_RELATIVE.match(self._text, start)):
            return Person(f"{last_named.name}'s {match[1]}", *match.span(), False, True)
        if match := _OWN_RELATIVE.match(self._text, start):
            step = parse_reference(match[0], "speaker").steps[-1:]
            # "The dog" and "the twins" are ours. "The father" could be anyone's.
            if step and (self._word(index) != "the" or step[0].role in ("pet", "child", "twin")):
                return Person(match[0], *match.span(), True, True)
        match = _BARE_RELATIVE.match(self._text, start)
        kin = KIN_WORDS.get(fold(match[0])) if match else None
        if match and kin and kin.role == "parent" and kin.trait and not kin.plural:
            owned = self._word(index - 1) in word_set("a the his her their your whose 's of")
            if not owned and self._word(index) not in ("mother", "father", "ma", "pa", "da"):
                return Person(match[0], *match.span(), True, True)
        return None

    def _name(self, index: int) -> Person | None:
        word, written = self._word(index), self._tokens[index][0]
        if not word[:1].isalpha() or word.split("'")[0] in _NEVER_NAMES:
            return None
        capital = written[0].isupper()
        opens = index == 0 or self._word(index - 1) in _SENTENCE_END | {'"', "(", "-"}
        titled = word in TITLES and self._continues(self._after_title(index), titled=True)
        unusual = not is_ordinary(word) and word not in MONTHS
        if titled or (word in TITLES and word not in FORMAL_TITLES):
            sure = likely = self._word(index - 1) not in ("a", "an") or titled
        elif capital and opens:
            acts = self._word(index + 1) == "'s" or can_be("verb", self._word(index + 1))
            named = is_given_name(word) or word in MONTHS
            sure = likely = unusual or (named and (acts or self._continues(index + 1)))
        elif capital:
            sure, likely = True, not written.isupper()
        else:
            sure, likely = False, self._careless and unusual and len(word) > 2
        if not (sure or likely or capital or unusual or self._careless):
            return None
        last = self._after_title(index) if titled else index
        while (sure or likely) and last - index < 4:
            particle = self._word(last + 1) in _PARTICLES
            if not self._continues(last + 1 + particle, lower=not capital):
                break
            last += 1 + particle
        start, end = self._tokens[index].start(), self._tokens[last].end()
        likely &= titled or self._word(index - 1) not in _PLACE_MARKERS
        return Person(self._text[start:end], start, end, sure, likely)

    def _after_title(self, index: int) -> int:
        shortened = self._word(index + 1) == "." and len(self._word(index)) <= 4
        return index + 1 + (shortened and self._word(index) in FORMAL_TITLES)

    def _continues(self, index: int, *, titled: bool = False, lower: bool = False) -> bool:
        """Whether this token goes on with the name before it."""
        word = self._word(index)
        if not word[:1].isalpha() or (word.split("'")[0] in _NEVER_NAMES and word != "o"):
            return False
        if self._tokens[index][0][0].isupper():
            return not lower and (titled or word not in TITLES)
        return self._careless and (titled or lower) and not is_ordinary(word)
