"""Everything that follows from the memories one caller may see, and from no others.

Each part is a function of the set of memories, whatever order they came and went in. That is
why a rebuild gives the same answers, and why a hidden memory leaves no trace.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar, TypeVarTuple, cast

from homelore.indexes.columns import Columns
from homelore.indexes.dates import Dates
from homelore.indexes.directory import Directory, Meant
from homelore.indexes.edits import Made
from homelore.indexes.facts import Facts
from homelore.indexes.graph import Graph
from homelore.indexes.identity import Claims
from homelore.indexes.links import Links, link
from homelore.indexes.memory import Memory
from homelore.indexes.rulings import Rulings
from homelore.indexes.shelves import Shelves
from homelore.indexes.vectors import Vectors
from homelore.schema.categories import in_category
from homelore.schema.edits import Edit
from homelore.schema.notes import Note
from homelore.understanding.references import Reference

Keys = TypeVarTuple("Keys")
Result = TypeVar("Result")


class Scope(NamedTuple):
    member: str | None  # Whose private memories it includes.
    categories: tuple[str, ...] | None = None

    def admits(self, memory: Memory) -> bool:
        return self.admits_note(memory.note, memory.member)

    def admits_edit(self, made: Made, memories: Mapping[str, Memory]) -> bool:
        sources = map(memories.get, made.edit.sources)
        return self.admits_note(made.edit, made.member) and all(
            source and self.admits(source) for source in sources
        )

    def admits_note(self, note: Note | Edit, saved_by: str) -> bool:
        if note.private and saved_by != self.member:
            return False
        return self.categories is None or any(
            in_category(note.category, c) for c in self.categories
        )


class View:
    def __init__(
        self, scope: Scope, vectors: Vectors, edits: list[Made], memories: Mapping[str, Memory]
    ) -> None:
        """It is made anew whenever its edits change, or a memory that one of them rests on."""
        self.scope = scope
        self.edits = edits
        self.vectors = vectors
        self.memories: dict[int, Memory] = {}
        self.archived: dict[int, Memory] = {}  # The forgotten, from which nothing follows.
        self.columns = Columns()
        self.shelves = Shelves(self.memories)
        self.links: dict[int, Links] = {}
        self.facts = Facts(vectors)
        self.graph = Graph()
        self.dates = Dates()
        self.about: dict[str, set[int]] = defaultdict(set)
        self.mainly_about: dict[str, set[int]] = defaultdict(set)
        self.written_by: dict[str, set[int]] = defaultdict(set)
        self.replaced_by: dict[str, set[int]] = defaultdict(set)
        self.rulings = Rulings(edits, memories, scope.admits)
        self._claims = Claims(counts_ties=self.rulings.changes_relations)
        self.directory = Directory(self._claims, Rulings([], memories, scope.admits))
        self._users: dict[Reference, set[int]] = {}
        self._unlinked: dict[int, dict[str, Reference]] = {}
        self._kept: dict[tuple[object, ...], Any] = {}

    def kept(self, work_out: "Callable[[View, *Keys], Result]", *keys: *Keys) -> Result:
        """Worked out once, until a memory comes or goes. It is shared, so don't change it."""
        if (key := (work_out, *keys)) not in self._kept:
            self._kept[key] = work_out(self, *keys)
        return cast(Result, self._kept[key])

    def add(self, memory: Memory) -> None:
        if not self.scope.admits(memory):
            return
        if memory.forgotten:
            self.archived[memory.slot] = memory
            return
        self._kept.clear()
        self.memories[memory.slot] = memory
        self.columns.add(memory)
        self.shelves.add(memory)
        references = self._unlinked[memory.slot] = self.rulings.references(memory)
        self._claims.add(memory, references)
        for reference in references.values():
            self._users.setdefault(reference, set()).add(memory.slot)
        for replaced in memory.note.replaces:
            self.replaced_by[replaced].add(memory.slot)

    def remove(self, memory: Memory) -> None:
        self.archived.pop(memory.slot, None)
        if memory.slot not in self.memories:
            return
        self._kept.clear()
        self._unlink(memory)
        references = self._unlinked.pop(memory.slot)
        del self.memories[memory.slot]
        self.columns.remove(memory)
        self.shelves.remove(memory)
        self._claims.remove(memory, references)
        for reference in set(references.values()):
            self._users[reference].remove(memory.slot)
            if not self._users[reference]:
                del self._users[reference]
        for replaced in memory.note.replaces:
            self.replaced_by[replaced].discard(memory.slot)

    def settle(self) -> None:
        """Catch up with the changes. Only memories whose names changed meaning are redone."""
        if self._claims.changed:
            before, self.directory = self.directory, Directory(self._claims, self.rulings)
            self._claims.changed = False
            if is_amended := before.amendments != self.directory.amendments:
                self.dates.amend(self.directory.amendments)
            for reference, slots in self._users.items():
                if is_amended or _sense(reference, before) != _sense(reference, self.directory):
                    for slot in slots:
                        self._unlink(self.memories[slot])
        amendments = self.directory.amendments
        for slot, references in self._unlinked.items():
            memory = self.memories[slot]
            links = whole = link(memory, references, self.directory)
            if gone := {who for who in amendments.forgotten if amendments.forgets(who, slot)}:
                links = whole.without(gone)
            self.links[slot] = links
            for slots in self._postings(links):
                slots.add(slot)
            self.graph.add(memory, links, amendments)
            # With the forgotten in, or what is theirs would fall to the next person in the note.
            self.facts.add(memory, whole, self.directory)
            self.dates.add(memory, whole)
        self._unlinked.clear()

    def knows(self, entity: str) -> bool:
        return bool(self.about.get(entity) or self.written_by.get(entity))

    def meant_in(self, memory: Memory, written: str) -> Meant:
        """Who a name in a memory is, even in a version that has since changed."""
        links = self.links.get(memory.slot)
        if links and written in links.who:  # Its note may have told it from a namesake.
            return links.who[written]
        return self.directory.meant(memory.references()[written], memory.said)

    def has_forgotten(self, entity: str) -> bool:
        """The family tree still runs through them, but no answer names them."""
        return entity in self.directory.amendments.forgotten and not self.knows(entity)

    def _unlink(self, memory: Memory) -> None:
        if links := self.links.pop(memory.slot, None):
            for slots in self._postings(links):
                slots.discard(memory.slot)
            self.facts.remove(memory)
            self.graph.remove(memory, links)
            self.dates.remove(memory)
            self._unlinked[memory.slot] = self.rulings.references(memory)

    def _postings(self, links: Links) -> list[set[int]]:
        return [
            *(self.about[entity] for entity in links.about),
            *(self.mainly_about[entity] for entity in links.subjects),
            self.written_by[links.author],
        ]


def _sense(reference: Reference, directory: Directory) -> object:
    """All that linking takes from the directory about one reference."""
    options = directory.options(reference)
    owner = directory.names.owner.get(reference.base)
    fits = [
        (
            entity,
            span if len(options) > 1 else span.until,
            directory.is_being(entity),
            directory[entity].name.islower(),
        )
        for entity, span in options.items()
    ]
    return owner and owner.key, fits, directory.namesakes(reference)
