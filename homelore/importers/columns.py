"""What the columns of a table mean, by their headings."""

import re
from collections.abc import Sequence

from homelore.importers.people import ADDRESS, EMAIL, PHONE
from homelore.schema.members import plain
from homelore.schema.vocabulary import BIRTHDAY, DEATH, WEDDING

OCCASIONS = (BIRTHDAY, WEDDING, DEATH)
NAMES = ("name", "first name", "last name")

_HEADINGS = {
    "text": "text, note, notes, memory, memories, entry, description, comment, comments, details, "
    "what, what happened, content, body, message, remarks",
    "title": "title, subject",
    "date": "date, when, event date, start date",
    "created_at": "created at, created, timestamp, saved, written, date created",
    "author": "author, by, written by, added by",
    "tags": "tags, tag, labels, keywords",
    "category": "category",
    "priority": "priority",
    "private": "private",
    "name": "name, full name, display name, person, who, contact",
    "first name": "first name, given name, forename, first",
    "last name": "last name, surname, family name, last",
    "nickname": "nickname, nicknames, known as",
    BIRTHDAY: "birthday, birthdays, birth date, date of birth, dob, born, bday",
    WEDDING: "anniversary, wedding anniversary, wedding, wedding date, married",
    DEATH: "died, date of death, death date, death anniversary",
    "occasion": "occasion, event, type",
    "day": "day",
    "month": "month, birth month",
    "year": "year, birth year, year of birth",
    PHONE: "phone, phone number, mobile, mobile phone, telephone, phone 1 value",
    EMAIL: "email, email address, email 1 value",
    ADDRESS: "address, address 1 formatted",
    # Rows are renumbered, and two tables both have a row 1, so these say nothing of a record.
    "row number": "id, no, number, row, index, #",
}


def _key(heading: str) -> str:
    """Date_of_Birth, D.O.B. and "Birthday (dd/mm)" are all spelled as the list has them."""
    return re.sub(r"\(.*\)|\[.*\]|[^\w#]|_", "", plain(heading))


_MEANINGS = {
    _key(heading): meaning
    for meaning, headings in _HEADINGS.items()
    for heading in headings.split(",")
}


def meanings(header: Sequence[str]) -> dict[str, int]:
    """Where each known column is. Of two that mean the same, the second is just another column."""
    found: dict[str, int] = {}
    for position, heading in enumerate(header):
        if meaning := _MEANINGS.get(_key(heading[:100])):
            found.setdefault(meaning, position)
    return found


def is_header(columns: dict[str, int]) -> bool:
    named = any(name in columns for name in NAMES)
    dated = any(column in columns for column in (*OCCASIONS, "date", "month"))
    return (named and dated) or "text" in columns or {"date", "title"} <= columns.keys()
