"""A file as it is on disk and as it is to become. Nothing here writes."""

import codecs
from collections.abc import Callable
from pathlib import Path
from typing import Any

from homelore.errors import HomeloreError
from homelore.integrations.json_text import JsonText, Place
from homelore.integrations.toml_text import TomlText


class ConfigError(HomeloreError):
    """Someone else's file can't be read or safely changed, so it is left as it is."""


class Draft:
    """`text` is None for no file. Its BOM and CRLF line ends are taken off, and put back after."""

    def __init__(self, path: Path, content: bytes | None) -> None:
        self.path = path
        self.before = content
        self.purposes: list[str] = []  # What the changes are for, to tell the user.
        self._encoding = "utf-8-sig" if (content or b"").startswith(codecs.BOM_UTF8) else "utf-8"
        try:
            text = (content or b"").decode(self._encoding)
        except UnicodeError:
            raise ConfigError(f"{path} is not UTF-8. Save it as UTF-8.") from None
        self._line_end = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
        self.text = None if content is None else text.replace(self._line_end, "\n")
        self._parsed: tuple[str, JsonText | TomlText] | None = None

    @property
    def after(self) -> bytes | None:
        if self.text is None:
            return None
        try:
            return self.text.replace("\n", self._line_end).encode(self._encoding)
        except UnicodeError:
            raise ConfigError(
                f"{self.path} can't hold a path that is not UTF-8. Rename that folder."
            ) from None

    @property
    def changed(self) -> bool:
        return self.after != self.before

    def get(self, place: Place) -> Any:
        """None if nothing is there."""
        value: Any = self._document().data
        for depth, key in enumerate(place):
            if value is None:
                break
            self._require(place[:depth], value, dict if isinstance(key, str) else list)
            value = value.get(key) if isinstance(key, str) else dict(enumerate(value)).get(key)
        return value

    def members(self, place: Place) -> dict[str, Any]:
        value = self.get(place)
        return {} if value is None else dict(self._require(place, value, dict))

    def elements(self, place: Place) -> list[Any]:
        value = self.get(place)
        return [] if value is None else list(self._require(place, value, list))

    def put(self, place: Place, value: object) -> None:
        """Missing containers are made on the way."""
        if self.get(place) == value:
            return
        if self.get(place[:-1]) is None:
            self.put(place[:-1], {place[-1]: value} if isinstance(place[-1], str) else [value])
        else:
            self._edit(lambda document: document.with_value(place, value))

    def remove(self, place: Place) -> None:
        if self.get(place) is not None:
            self._edit(lambda document: document.without(place))

    def restore(self, place: Place, original: "Draft") -> None:
        if (value := original.get(place)) is None:
            self.remove(place)
        else:
            self.put(place, value)

    def remove_if_new_and_empty(self, place: Place, original: "Draft") -> None:
        if self.get(place) in ({}, []) and original.get(place) is None:
            self.remove(place)

    def revert_if_same_as(self, original: "Draft") -> None:
        """Take the original's very text, or its absence, if only the spacing differs from it."""
        if self.get(()) == original.get(()) and _substance(self) == _substance(original):
            self.text = original.text

    def _edit(self, change: Callable[[JsonText | TomlText], str]) -> None:
        document = self._document()
        try:
            self.text = change(document)
            self._document()
        except (ValueError, ConfigError):
            raise ConfigError(
                f"{self.path} is laid out in a way that can't be edited safely. Edit it by hand."
            ) from None

    def _document(self) -> JsonText | TomlText:
        text = self.text or ""
        if self._parsed is None or self._parsed[0] != text:
            name, kind = ("TOML", TomlText) if self.path.suffix == ".toml" else ("JSON", JsonText)
            try:
                self._parsed = text, kind(text)
            except (ValueError, RecursionError) as error:
                raise ConfigError(f"{self.path} is not valid {name}: {error}. Mend it.") from None
        return self._parsed[1]

    def _require(self, place: Place, value: Any, kind: type) -> Any:
        if not isinstance(value, kind):
            expected = "a list" if kind is list else "a set of named entries"
            name = ".".join(map(str, place))
            raise ConfigError(f"In {self.path}, {name} should be {expected}. Mend it.")
        return value


def _substance(draft: Draft) -> str:
    """What is left to differ between two texts with the same data: their comments."""
    return "".join((draft.text or "").split()).removesuffix("{}")


def content_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ConfigError(f"Can't read {path}: {error.strerror}. Mend it.") from None


def read_draft(path: Path) -> Draft:
    return Draft(path, content_of(path))
