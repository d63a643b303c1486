"""Allergies from plain text. To end one wrongly is dangerous, so only plain words end one."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from homelore.understanding.patterns import deferred
from homelore.understanding.values import FEW_WORDS, WORD
from homelore.understanding.words import split, word_set

_CLAUSE = deferred(r".+?(?=;|\b(?:but|though|although|however|still|and (?:is|has))\b|$)", regex.I)
_ALLERGY = deferred(
    rf"\ballergic to (?P<causes>{FEW_WORDS}(?:(?:,| and|, and| or) {FEW_WORDS}){{0,8}})"
    rf"|\b(?P<causes>{WORD}) allergy\b",
    regex.I,
)
_NOT = r"(?:\bno|\bnot|n'?t|\bnever|\byet to|\bmay|\bwill)"
_OUTGROWN = r"\b(?:outgr[eo]wn?|gr[eo]wn? out of)"
_LASTS = deferred(rf"{_NOT}(?: \w+){{0,2}} {_OUTGROWN}", regex.I)
_IS_OVER = deferred(
    r"(?:\b(?:outgrew|outgrown|grew out of|grown out of)|\bno longer(?: has)?)(?: \w+)? $", regex.I
)
_DENIED = deferred(r"(?:\bno|\bnot|n't)(?: \w+){0,2} $", regex.I)
_ANY_MORE = deferred(r"\s*any ?more\b", regex.I)
_NOT_CAUSES = word_set("severe mild bad serious new known food possible suspected carries")
_ASIDE = deferred(r"(?i),? (?:says|said|according|apparently|confirmed|per)\b.*| any ?more$")


class Allergy(NamedTuple):
    start: int
    cause: str
    is_over: bool


def allergies_in(sentence: str) -> Iterator[Allergy]:
    for clause in _CLAUSE.finditer(sentence):
        for match in _ALLERGY.finditer(clause[0]):
            before = clause[0][: match.start()]
            causes = _ASIDE.sub("", match["causes"])
            after = clause[0][match.start("causes") + len(causes) :].removeprefix(" allergy")
            lasts, denied = _LASTS.search(before), _DENIED.search(before)
            is_over = not lasts and (_IS_OVER.search(before) or (denied and _ANY_MORE.match(after)))
            if denied and not (is_over or lasts):
                continue
            for cause in regex.split(r",? (?:and|or) |, ", causes):
                if len(cause.split()) <= 2 and _NOT_CAUSES.isdisjoint(split(cause)):
                    yield Allergy(clause.start() + match.start(), cause, bool(is_over))
