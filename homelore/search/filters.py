"""Narrowing comes before ranking, so that a match inside the filters is never crowded out."""

from typing import NamedTuple

import numpy as np

from homelore.indexes.view import View
from homelore.schema.categories import in_category, is_same
from homelore.schema.periods import ALWAYS, Period
from homelore.search.signals import Mask
from homelore.understanding.words import fold


class Filters(NamedTuple):
    period: Period = ALWAYS
    category: str | None = None
    tags: tuple[str, ...] = ()  # A memory must have them all.
    descendants: bool = True  # Of the category.

    def mask(self, view: View) -> Mask:
        table = view.columns.table()
        allowed: Mask = table.columns["last_day"] >= self.period.first.toordinal()
        allowed &= table.columns["first_day"] <= self.period.last.toordinal()
        if self.category or self.tags:
            is_filed = in_category if self.descendants else is_same
            for position in np.flatnonzero(allowed):
                memory = view.memories[table.slots[position]]
                wanted = set(map(fold, memory.glossary.tags(self.tags)))
                filed = not self.category or is_filed(memory.note.category, self.category)
                allowed[position] = filed and wanted <= set(map(fold, memory.tags))
        return allowed
