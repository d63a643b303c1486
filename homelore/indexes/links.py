"""Who one memory is about, given the directory."""

from typing import NamedTuple

from homelore.indexes.directory import Directory, Meant
from homelore.indexes.memory import Memory
from homelore.schema.readings import SUBJECT
from homelore.understanding.references import FAMILY, Reference, name_key


class Links(NamedTuple):
    who: dict[str, Meant]  # By each name as it was written. Ordinary words are left out.
    about: tuple[str, ...]  # Entities, in the order in which the note brings them up.
    subjects: tuple[str, ...]  # Those it is mainly about.
    author: str

    def entities(self, name: str) -> tuple[str, ...]:
        return self.who[name].entities if name in self.who else ()


def link(memory: Memory, references: dict[str, Reference], directory: Directory) -> Links:
    note, meaning = memory.note, memory.meaning
    stated = set(meaning.stated_names)
    sure = stated | {mention.name for mention in meaning.mentions if mention.sure}
    who: dict[str, Meant] = {}
    for name, reference in references.items():
        meant = directory.meant(reference, memory.said)
        found = meant.entities + meant.candidates
        if name not in sure and not all(_is_known(entity, directory) for entity in found):
            continue
        if found and name != SUBJECT:
            who[name] = meant
    author = directory.names.owner[name_key(note.author)].key

    def entities(names: list[str]) -> list[str]:
        return [entity for name in names if name in who for entity in who[name].entities]

    in_text = entities([mention.name for mention in meaning.mentions])
    # The author of "my sister is vegan" is in its relations, but it isn't about them.
    told = entities([name for name in references if name in stated])
    beings = [entity for entity in (*in_text, *told) if directory.is_being(entity)]
    others = [entity for entity in beings if entity != author or entity in in_text]
    personal = meaning.first_person or author in told
    guessed = tuple(others[:1]) or ((author,) if personal else (FAMILY,))
    if (
        len(
            first := who.get(meaning.mentions[0].name, Meant()).entities if meaning.mentions else ()
        )
        > 1
    ):
        guessed = first
    if any(meant.candidates for meant in who.values()) and not others:
        guessed = ()
    who[SUBJECT] = Meant(guessed)

    owners = entities(meaning.owners)
    subjects = tuple(dict.fromkeys(filter(directory.is_being, owners))) or guessed
    alone = not beings and not note.entities and guessed
    about = [*in_text, *told, *owners, *([author] if personal or alone else [])]
    return Links(who, tuple(dict.fromkeys(about)), subjects, author)


def _is_known(entity: str, directory: Directory) -> bool:
    """Whether a word without a capital may be taken for this entity's name."""
    return directory.is_named(entity) and (
        directory.is_being(entity) or not directory[entity].name.islower()
    )
