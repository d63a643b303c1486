"""What notes said beside each full name. It tells which of two namesakes a bare name means."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from homelore.indexes.memory import Memory
from homelore.understanding.lexicon import topics_of
from homelore.understanding.references import Reference, name_key

_TOPICS_KEPT = 20  # Of one note.
_SMALL_COMPANY = 4

Clue = str  # A topic, or what `beside` or `written_by` makes of a name.


def beside(key: str) -> Clue:
    return sys.intern(f"beside {key}")


def written_by(key: str) -> Clue:
    return sys.intern(f"by {key}")


class Acquaintance:
    def __init__(self) -> None:
        self._clues: dict[str, Counter[Clue]] = defaultdict(Counter)
        self.changed: dict[str, set[Clue]] = defaultdict(set)  # Those that came or went, by name.

    def add(self, memory: Memory, references: dict[str, Reference]) -> None:
        for key, clues in _clues_in(memory, references):
            self.changed[key].update(clue for clue in clues if clue not in self._clues[key])
            self._clues[key].update(clues)

    def remove(self, memory: Memory, references: dict[str, Reference]) -> None:
        for key, clues in _clues_in(memory, references):
            left = self._clues.pop(key) - Counter(clues)
            self.changed[key].update(clue for clue in clues if clue not in left)
            if left:
                self._clues[key] = left

    def shared(self, names: Iterable[str], clues: Iterable[Clue]) -> set[Clue]:
        """Those of the clues that were ever given beside one of these names."""
        known = filter(None, map(self._clues.get, names))
        return {clue for given in known for clue in clues if clue in given}


def _clues_in(memory: Memory, who: dict[str, Reference]) -> Iterator[tuple[str, list[Clue]]]:
    if full := {base for base, steps in who.values() if " " in base and not steps}:
        author = name_key(memory.note.author)
        sure = (who[mention.name] for mention in memory.meaning.mentions if mention.sure)
        named = {base for base, steps in sure if not steps} - {author}
        setting = sorted(topics_of(memory.note.text))[:_TOPICS_KEPT] if full & named else []
        if len(named) <= _SMALL_COMPANY:  # A guest list says nothing of who keeps whom company.
            setting += map(beside, named)
        for key in full:
            yield key, [written_by(author), *(setting if key in named else ())]
