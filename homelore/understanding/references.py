"""Names as people write them: "Mia", "Mr Okoro", "Mum", "my husband's sister", "the twins"."""

from functools import lru_cache
from typing import NamedTuple

import regex

from homelore.schema.kin import FEMALE, KIN_WORDS, MALE
from homelore.understanding.words import fold, split, word_set

FAMILY = "family"
ELDEST, YOUNGEST, MIDDLE = "eldest", "youngest", "middle"

FORMAL_TITLES = {
    **dict.fromkeys(("mr", "sir", "monsieur", "senor", "herr", "fr"), MALE),
    **dict.fromkeys(("mrs", "ms", "miss", "madame", "mme", "senora", "frau"), FEMALE),
    **dict.fromkeys(("dr", "doctor", "prof", "professor", "coach", "nurse", "pastor", "rev")),
}
FAMILIAR_TITLES = {
    word: kin.trait
    for word, kin in KIN_WORDS.items()
    if kin.role in ("grandparent", "aunt_or_uncle", "cousin") and not kin.plural
}
TITLES = FORMAL_TITLES | FAMILIAR_TITLES

_SPEAKER = word_set("i me myself user speaker author")
_HOUSEHOLD = word_set("family household we us")
_RANKS = {
    **dict.fromkeys(("eldest", "oldest", "elder", "older", "big", "firstborn"), ELDEST),
    **dict.fromkeys(("youngest", "younger", "little", "baby", "wee"), YOUNGEST),
    "middle": MIDDLE,
}
_PADDING = word_set("own dear late new old lovely darling only twin family")
KIN_MODIFIERS = _RANKS.keys() | _PADDING


class Step(NamedTuple):
    role: str
    trait: str | None = None
    plural: bool = False
    rank: str | None = None


class Reference(NamedTuple):
    """A name, and the steps from that person to the one who is meant."""

    base: str
    steps: tuple[Step, ...] = ()


@lru_cache(maxsize=20_000)
def name_key(name: str) -> str:
    """The same for every way to spell one name: "The Akinolas" and "akinolas"."""
    words = split(regex.sub(r"['’]s\s*$", "", name))
    if len(words) > 1 and words[0] in ("the", "our"):
        del words[0]
    key = " ".join(words) or fold(name).strip()
    return FAMILY if key in _HOUSEHOLD or key in ("my family", "whole family") else key


@lru_cache(maxsize=20_000)
def parse_reference(name: str, speaker: str) -> Reference:
    owner, *owned = regex.split(r"(?:'s|(?<=s)') +", fold(name).strip().removesuffix("'s"))
    words = split(owner)
    steps = [_step(split(part)) for part in owned]
    me = name_key(speaker)
    if None in steps or not words:
        return Reference(name_key(name))
    rest = tuple(step for step in steps if step)
    if name_key(owner) in _SPEAKER:
        return Reference(me, rest)
    first = _step(words[1:] if words[0] in ("my", "our", "the") else words)
    # "Grandma" is what the whole house calls her, but each person's "Mum" is their own.
    if first and (len(words) > 1 or first.role in ("parent", "spouse", "pet") or first.plural):
        shared = first.role == "pet" or (first.role == "twin" and first.plural)
        return Reference(FAMILY if shared and words[0] != "my" else me, (first, *rest))
    return Reference(name_key(owner), rest)


def _step(words: list[str]) -> Step | None:
    phrase = " ".join(words).replace("step ", "step")
    if kin := KIN_WORDS.get(phrase):
        return Step(*kin, rank=YOUNGEST if phrase == "baby" else None)
    if phrase in (ELDEST, "oldest", "firstborn", YOUNGEST, "little one"):
        return Step("child", rank=_RANKS[words[0]])
    if len(words) > 1 and words[0] in KIN_MODIFIERS and (step := _step(words[1:])):
        return step._replace(rank=_RANKS.get(words[0], step.rank))
    return None


class NameParts(NamedTuple):
    title: str | None
    words: tuple[str, ...]


def name_parts(key: str) -> NameParts:
    first, *rest = key.split() or [key]
    return NameParts(first, tuple(rest)) if first in TITLES else NameParts(None, (first, *rest))
