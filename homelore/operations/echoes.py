"""Whether an assistant's save only says again what a hook has just saved from the prompt.

A doubled note is a nuisance, but a lost one is a failure. So an echo may leave words out, but may
bring in nothing that the prompt did not say or imply.
"""

from collections.abc import Iterator
from datetime import date

import regex

from homelore.indexes.memory import Memory
from homelore.indexes.view import View
from homelore.schema.kin import KIN_WORDS, word_for
from homelore.understanding.redaction import without_tokens
from homelore.understanding.terms import concepts
from homelore.understanding.times.base import MONTHS, WEEKDAYS
from homelore.understanding.words import STOP_WORDS, split, word_set

_NEGATIONS = word_set("no not never t cannot dont without")
# Search passes over these, but "under the mat" is not "on the mat".
_TELLING = word_set("above after before below down may off out over under until up")
# What an assistant adds or drops as it turns a remark into a note.
_FRAMING = word_set("""
    remember save note user family household please fyi says said mentioned asked wants now
    currently still usually always really named called known keep keeps kept located stored wear
    wears takes uses falls happens scheduled held per years old
""")
_LIKING = word_set("like likes love loves enjoy enjoys adore adores fond")
_RELATIVE_TIMES = word_set("today tonight tomorrow yesterday next last")
_UNSAID = (STOP_WORDS - _TELLING) | _FRAMING | _NEGATIONS | _RELATIVE_TIMES
_CLAUSE_END = regex.compile(r"[.;!?]\s+|\n+|,?\s+(?:and|but)\s+")
_SENTENCE_END = regex.compile(r"[.;!?]\s+|\n+")
_ORDINAL = regex.compile(r"0*([0-9]+)(?:st|nd|rd|th)?")
_LEFT_OUT_AT_MOST = 1 / 3


class Echo:
    def __init__(self, text: str, prompt: Memory, view: View) -> None:
        self._text = without_tokens(text)  # As the prompt was, when it was saved.
        self._ideas = _ideas(self._text)
        self._prompt = prompt.note.text
        self._implied = {*_ideas(self._prompt), *_ideas(" ".join(_implied(prompt, view)))}
        self._relatives = set(_ideas(" ".join(_words_for_relatives(prompt, view))))

    def is_of_whole(self) -> bool:
        return self._repeats(self._prompt)

    def is_of_part(self) -> bool:
        """Assistants are told to keep to one topic a note, so they split a prompt that has two."""
        parts = {*_SENTENCE_END.split(self._prompt), *_CLAUSE_END.split(self._prompt)}
        return any(self._repeats(part) for part in parts if len(_ideas(part)) > 1)

    def _repeats(self, original: str) -> bool:
        ideas = _ideas(original)
        if not ideas or not self._ideas:
            return split(original) == split(self._text)
        added = set(self._ideas) - set(ideas) - self._relatives
        dropped = set(ideas) - set(self._ideas) - self._relatives
        # One word for another is how "Mia likes kiwi" differs from "Leo likes kiwi".
        may_drop = 0 if added else len(set(ideas)) * _LEFT_OUT_AT_MOST
        return (
            added <= self._implied
            and len(dropped) <= may_drop
            and not any(map(str.isdigit, dropped))
            and _is_denial(original) == _is_denial(self._text)
            and (bool(added) or not _are_swapped(ideas, self._ideas))
        )


def _ideas(text: str) -> list[str]:
    return [_idea(word) for word in split(text) if word not in _UNSAID]


def _idea(word: str) -> str:
    if number := _ORDINAL.fullmatch(word):
        return number[1]
    if kin := KIN_WORDS.get(word):
        return f"{kin.role} {kin.trait}"
    if word in _LIKING:
        return "like"
    idea = " ".join(sorted(concepts(word))) or word
    return idea.removesuffix("i") if len(idea) > 5 else idea  # Stems: "allergi" and "allerg".


def _is_denial(text: str) -> bool:
    return not _NEGATIONS.isdisjoint(split(text))


def _are_swapped(one: list[str], other: list[str]) -> bool:
    """Whether two words have changed places and all else stands, as two children's sizes might."""
    moved = [(a, b) for a, b in zip(one, other, strict=False) if a != b]
    if len(one) != len(other) or len(moved) != 2 or moved[0] != moved[1][::-1]:
        return False
    return abs(one.index(moved[0][0]) - one.index(moved[1][0])) > 1  # Not "3 June" and "June 3".


def _implied(prompt: Memory, view: View) -> Iterator[str]:
    """The names and dates that an assistant spells out for "my son" and "tomorrow"."""
    links = view.links[prompt.slot]
    for entity in (*links.about, links.author):
        yield view.directory.name(entity)
    days = [prompt.period.first, *(date.fromordinal(first) for first, _ in prompt.meaning.periods)]
    for day in days:
        yield f"{day} {MONTHS[day.month - 1]} {WEEKDAYS[day.weekday()]}"


def _words_for_relatives(prompt: Memory, view: View) -> Iterator[str]:
    """What the author may call those whom the prompt is about: "Mia" is "my daughter Mia"."""
    links, directory = view.links[prompt.slot], view.directory
    for role in directory.kinship.roles(links.author):
        for relative in directory.kinship.told(links.author, role).keys() & set(links.about):
            yield word_for(role, directory.kind(relative, role))
