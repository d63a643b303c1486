"""Which words are ordinary English, and which are given names."""

import csv
import gzip
import sys
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nicknames import NickNamer


def _data_file(package: str, name: str) -> Path:
    # Only the table is wanted. Loading it through lemminflect takes five times the memory.
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent / name


@cache
def _dictionary() -> dict[str, str]:
    parts: dict[str, str] = {}
    with gzip.open(_data_file("lemminflect", "resources/lemma_lu.csv.gz"), "rt") as table:
        for word, part, _ in csv.reader(table):
            if word.islower():
                parts[word] = sys.intern(f"{parts.get(word, '')} {part}")
    return parts


@cache
def _namer() -> "NickNamer":
    from nicknames import NickNamer  # Late: it takes a tenth of a second.

    return NickNamer()


@cache
def _given_names() -> dict[str, set[str]]:
    namer = _namer()
    names = (*namer.nickname_lookup, *namer.canonical_lookup)
    return {name: namer.nicknames_of(name) | namer.canonicals_of(name) for name in names}


def is_ordinary(word: str) -> bool:
    return all(part in _dictionary() for part in word.split("-"))


def can_be(part_of_speech: str, word: str) -> bool:
    """`part_of_speech` is noun, verb, adj or adv."""
    return part_of_speech in _dictionary().get(word, "")


def is_given_name(word: str) -> bool:
    return word in _given_names()


def other_forms_of(given_name: str) -> set[str]:
    """William for Bill, and Bill for William."""
    return _given_names().get(given_name, set())


@lru_cache(maxsize=20_000)
def is_short_for(short: str, name: str) -> bool:
    """Sam for Samuel, Bill for William, Josie for Josephine. Not Ann for Anna, or for Hannah."""
    cut = len(name) - len(short)
    if len(short) < 3 or cut < 2 or (is_ordinary(short) and not is_given_name(short)):
        return False
    if short in _namer().nicknames_of(name) and (short[0] == name[0] or cut > 2):
        return True
    stem = short.removesuffix("ie").removesuffix("y")
    return name.startswith(short) or (len(stem) > 2 and name.startswith(stem))
