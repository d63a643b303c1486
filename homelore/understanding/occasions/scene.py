"""A cue, with the words around it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice

import regex

from homelore.schema import limits
from homelore.understanding.occasions.anniversary_cues import ANNIVERSARY_CUES, OWN_DAYS
from homelore.understanding.occasions.birthday_cues import BIRTHDAY_CUES
from homelore.understanding.occasions.cues import OWN_DAY, Cue
from homelore.understanding.sketch import Sketch

_CUES = [*ANNIVERSARY_CUES, *BIRTHDAY_CUES]  # Where two share a word, the earlier one has it.
_REACH = 200  # Characters. A cue has no hold on words that are further away.
_SENTENCES_REMEMBERED = 6


@dataclass
class Scene:
    sketch: Sketch
    index: int  # Of the sentence.
    cue: Cue
    match: regex.Match[str]

    def group(self, name: str) -> str:
        return self.match.groupdict().get(name) or ""

    @cached_property
    def before(self) -> str:
        return _tail(self.match.string[: self.match.start()])

    @cached_property
    def after(self) -> str:
        return _head(self.match.string[self.match.end() :])

    @property
    def sentence(self) -> str:
        return f"{self.before}{self.match[0]}{self.after}"

    @property
    def earlier(self) -> list[str]:
        """The sentences before this one."""
        first = max(0, self.index - _SENTENCES_REMEMBERED)
        return [_head(sentence) for sentence in self.sketch.sentences[first : self.index]]

    @property
    def next_sentence(self) -> str:
        return _head("".join(self.sketch.sentences[self.index + 1 : self.index + 2]))

    @property
    def rest(self) -> str:
        """All that follows the cue, a sentence to a line."""
        later = self.sketch.sentences[self.index + 1 :]
        return "\n".join([self.match.string[self.match.end() :], *later])


def find_scenes(sketch: Sketch) -> Iterator[Scene]:
    yield from _scenes_of(_CUES, sketch) or map(_named_by_its_deed, _scenes_of(OWN_DAYS, sketch))


def _named_by_its_deed(scene: Scene) -> Scene:
    occasion = f"{OWN_DAY} ({scene.sketch.words_of(scene.group('deed'))})"
    return replace(scene, cue=scene.cue._replace(occasion=occasion))


def _scenes_of(cues: list[Cue], sketch: Sketch) -> list[Scene]:
    # Asked only of the cues that match, which few do.
    has_its_sense = cache(lambda cue: _has_its_sense(cue, sketch))
    scenes = (
        scene
        for index in range(len(sketch.sentences))
        for scene in _scenes_in(sketch, index, cues, has_its_sense)
    )
    return list(islice(scenes, limits.LIST_ITEMS))


def _has_its_sense(cue: Cue, sketch: Sketch) -> bool:
    def said(words: regex.Pattern[str]) -> bool:
        return bool(words.search(sketch.outline) or words.search(sketch.text))

    return (not cue.needs or said(cue.needs)) and not (cue.unless and said(cue.unless))


def _scenes_in(
    sketch: Sketch, index: int, cues: list[Cue], has_its_sense: Callable[[Cue], bool]
) -> list[Scene]:
    sentence = sketch.sentences[index]
    taken: set[int] = set()
    scenes = []
    for cue in cues:
        for match in cue.pattern.finditer(sentence):
            if has_its_sense(cue) and taken.isdisjoint(range(*match.span())):
                taken.update(range(*match.span()))
                scenes.append(Scene(sketch, index, cue, match))
    return sorted(scenes, key=lambda scene: scene.match.start())


def _head(text: str) -> str:
    return text if len(text) <= _REACH else text[:_REACH].rpartition(" ")[0]


def _tail(text: str) -> str:
    return text if len(text) <= _REACH else text[-_REACH:].partition(" ")[2]
