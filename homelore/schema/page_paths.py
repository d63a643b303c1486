"""A page's path: `profile`, or a folder and one name. It is never a path on a disk."""

import re
import unicodedata

from homelore.errors import InvalidError
from homelore.schema import limits
from homelore.schema.members import plain

PROFILE, PEOPLE, TOPICS, AREAS = "profile", "people", "topics", "areas"
FOLDERS = (PEOPLE, TOPICS, AREAS)

# What would make a folder of a name, end a link early, or drive a terminal.
_NOT_IN_A_NAME = re.compile(r"[/\\|\[\]<>\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BETWEEN_WORDS = re.compile(r"[\s_-]+")


def split_path(path: str) -> tuple[str, str]:
    """Its folder and its name. The profile has no name."""
    written = unicodedata.normalize("NFC", path).strip().removesuffix(".md")
    folder, slash, name = written.partition("/")
    folder = folder.lower()
    if folder == PROFILE and not slash:
        return PROFILE, ""
    if folder not in FOLDERS or not name:
        raise InvalidError(
            f"{path[:80]!r} is no page's path. Use profile, people/NAME, topics/NAME or areas/NAME."
        )
    return folder, checked_name(name)


def checked_name(name: str) -> str:
    if _NOT_IN_A_NAME.search(name) or not name_of(name) or name.lstrip().startswith(".."):
        raise InvalidError(
            f"{name[:80]!r} can't name a page. Leave out leading dots, control characters "
            "and / \\ | [ ] < >."
        )
    if len(name) > limits.NAME_CHARACTERS:
        raise InvalidError(f"A page's name may have {limits.NAME_CHARACTERS} characters. Cut it.")
    return name_of(name)


def name_of(text: str) -> str:
    """Any text, such as a tag, as a name that a path can hold. It may come out empty."""
    name = " ".join(_NOT_IN_A_NAME.sub(" ", text).split())[: limits.NAME_CHARACTERS]
    return name.lstrip(". ").rstrip().removesuffix(".md")


def page_key(name: str) -> str:
    """The same for Tree House, tree-house and the_tree_house."""
    words = _BETWEEN_WORDS.sub(" ", plain(name_of(name))).strip()
    return words.removeprefix("the ") or name_of(name)
