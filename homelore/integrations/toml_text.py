"""Editing TOML in place.

tomlkit counts a comment as part of the table above it, though it is mostly about the one below.
So a whole table is added or cut as plain lines wherever that gives the same data.
"""

import re
import tomllib
from typing import Any

import tomlkit

from homelore.integrations.json_text import Place

_SETTING_LINE = r"[ \t]*[^\s\[\#].*\n?"
_OTHER_LINE = r"[ \t]*(?:\#.*)?\r?\n"


class TomlText:
    """TOML as text. Raises ValueError if it is anything else. An edit returns new text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.data: dict[str, Any] = tomllib.loads(text)

    def with_value(self, place: Place, value: object) -> str:
        """The container must exist."""
        document = tomlkit.parse(self._text)
        _container(document, place)[place[-1]] = value
        for key in reversed(place):
            value = {key: value}
        assert isinstance(value, dict)
        appended = self._text + ("\n" if self._text else "") + tomlkit.dumps(value)
        return _plainer(appended, document)

    def without(self, place: Place) -> str:
        document = tomlkit.parse(self._text)
        del _container(document, place)[place[-1]]
        name = r"\.".join(re.escape(str(key)) for key in place)
        table = rf"""
            (?: (?<=\n)\n )?                           # the blank line above
            ^ \[ {name} (?:\.[^\]\n]+)? \] .* \n?      # its header, or that of a table within it
            (?: (?:{_OTHER_LINE})* {_SETTING_LINE} )*  # its lines, up to the last setting
        """
        return _plainer(re.sub(table, "", self._text, flags=re.VERBOSE | re.MULTILINE), document)


def _container(document: tomlkit.TOMLDocument, place: Place) -> Any:
    container: Any = document
    for key in place[:-1]:
        container = container[key]
    return container


def _plainer(text: str, document: tomlkit.TOMLDocument) -> str:
    """This text if it says what the document says, else the document's own."""
    edited = document.as_string()
    try:
        return text if tomllib.loads(text) == tomllib.loads(edited) else edited
    except ValueError:
        return edited
