"""The rows of a table, as notes or as people with their dates. Its header says which."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from homelore.errors import InvalidError
from homelore.importers.columns import NAMES, OCCASIONS, is_header, meanings
from homelore.importers.people import ADDRESS, EMAIL, PHONE, Person, occasion_called
from homelore.importers.records import Item, Problem, Record
from homelore.importers.written_dates import MONTH_NAMES, Written, order_of, read_date
from homelore.schema.vocabulary import BIRTHDAY

NO_HEADER = (
    "No row names the columns. Add a header: Note (and Date, Author or Tags if you like) for a "
    "table of notes, or Name and Birthday for a list of birthdays."
)
_ROWS_ABOVE_HEADER = 20
_DATED = (*OCCASIONS, "date", "created_at")
_NOTHING = ("", "-", "–", "—", "?", "n/a", "#n/a", "na", "none", "null", "unknown", "0/0/00")
_YES, _NO = ("yes", "y", "true", "1", "x", "✓"), ("no", "n", "false", "0")
_LIST_SEPARATOR = re.compile(r"\s*(?:[,;|]|:::)\s*")
_UNSEEN = "\N{BYTE ORDER MARK}\N{ZERO WIDTH SPACE}"


class Row(NamedTuple):
    line: int
    cells: list[str]


class Header(NamedTuple):
    row: Row
    columns: dict[str, int]
    title: str  # Whatever stands above it.

    @property
    def fit(self) -> tuple[int, int]:
        return len(self.columns), sum(map(bool, self.row.cells))


def tidy_row(line: int, cells: Iterable[str]) -> Row:
    return Row(line, [cell.strip(_UNSEEN).strip() for cell in cells])


def find_header(rows: Iterable[Row | Problem]) -> Header | None:
    """The row that names the most columns, since a title above it may be "Notes" too."""
    filled = (row for row in rows if isinstance(row, Row) and any(row.cells))
    title, found = "", []
    for row in islice(filled, _ROWS_ABOVE_HEADER):
        if is_header(columns := meanings(row.cells)):
            found.append(Header(row, columns, title))
        title += f" {' '.join(row.cells)}"
    return max(found, key=lambda header: len(header.columns), default=None)


def read_table(
    rows: Callable[[], Iterable[Row | Problem]], header: Header, name: str, day_first: bool | None
) -> Iterator[Item]:
    """The rows are gone through first for the order of their dates, and then for themselves."""

    def body() -> Iterator[Row | Problem]:
        for row in rows():
            if row.line > header.row.line and (isinstance(row, Problem) or _is_data(row, header)):
                yield row

    def column(position: int) -> Iterator[str]:
        return (_cell(row, position) for row in body() if isinstance(row, Row))

    columns = header.columns
    orders = {c: order_of(column(columns[c]), day_first) for c in _DATED if c in columns}
    occasion = BIRTHDAY if re.search("birthday|bday", f"{name} {header.title}", re.I) else None
    of_people = _lists_people(columns, occasion)
    for row in body():
        if isinstance(row, Problem):
            yield row
            continue
        try:
            cells = _Cells(row, header, orders)
            yield from _person(cells, occasion) if of_people else [Record(row.line, _note(cells))]
        except InvalidError as error:
            yield Problem(row.line, str(error))


def _cell(row: Row, position: int) -> str:
    return row.cells[position] if position < len(row.cells) else ""


def _is_data(row: Row, header: Header) -> bool:
    """Not an empty row, nor the header again at the top of another page."""
    return any(row.cells) and row.cells != header.row.cells


def _lists_people(columns: dict[str, int], occasion: str | None) -> bool:
    if not any(name in columns for name in NAMES):
        return False
    if any(column in columns for column in OCCASIONS):
        return True
    if "text" in columns or "title" in columns:
        return bool(occasion) and ("date" in columns or "month" in columns)
    if occasion or "occasion" in columns:
        return True
    raise InvalidError(
        "The table has names and dates, but doesn't say what the dates are. "
        "Call the column Birthday or Anniversary, or add a column Occasion."
    )


class _Cells:
    """One row, whose cells are taken by their meaning until only the unknown ones are left."""

    def __init__(self, row: Row, header: Header, orders: dict[str, bool | None]) -> None:
        if any(row.cells[len(header.row.cells) :]):
            raise InvalidError(
                "The row has more cells than the header. Put quotes around a cell that holds the "
                "separator, or name the extra column."
            )
        self.line = row.line
        self._header, self._orders = header, orders
        self._left = dict(enumerate(row.cells))
        self.take("row number")

    def has(self, meaning: str) -> bool:
        return meaning in self._header.columns

    def take(self, meaning: str) -> str:
        cell = self._left.pop(self._header.columns.get(meaning, -1), "")
        is_words = meaning in ("text", "author", *NAMES)  # Someone may be called Na.
        return cell if is_words or cell.lower() not in _NOTHING else ""

    def take_list(self, meaning: str) -> list[str]:
        return [item for item in _LIST_SEPARATOR.split(self.take(meaning)) if item]

    def take_date(self, meaning: str) -> Written | None:
        cell = self.take(meaning)
        if meaning == "date" and not cell and self.has("day") and self.has("month"):
            cell = _joined_date(self.take("day"), self.take("month"), self.take("year"))
        return read_date(cell, self._orders.get(meaning)) if cell else None

    def take_details(self) -> dict[str, Any]:
        private = self.take("private").lower()
        if private not in ("", *_YES, *_NO):
            raise InvalidError(f"Private is {private[:80]!r}. Write yes or no.")
        details = {name: self.take(name) for name in ("author", "category", "priority")}
        details_given = details | {"tags": self.take_list("tags"), "private": private in _YES}
        return {name: value for name, value in details_given.items() if value}

    def rest(self) -> list[str]:
        """No cell is lost: one of an unknown column joins the text, under its heading."""
        lines = []
        for position, cell in self._left.items():
            heading = " ".join(_cell(self._header.row, position).replace("_", " ").split())
            if cell and heading:
                lines.append(f"{heading.capitalize()}: {cell}")
            elif cell and not (position == 0 and cell.isdecimal()):
                lines.append(cell)
        return lines


def _joined_date(day: str, month: str, year: str) -> str:
    if month.isdecimal() and 1 <= int(month[:3]) <= 12:
        month = MONTH_NAMES[int(month) - 1]
    return f"{day} {month} {year}".strip()


def _note(cells: _Cells) -> dict[str, Any]:
    said = [part for part in (cells.take("title"), cells.take("text")) if part]
    if not said:
        raise InvalidError("The row has no text. Write its note, or remove the row.")
    fields = cells.take_details()
    happened, written = cells.take_date("date"), cells.take_date("created_at")
    for when in filter(None, (happened, written)):
        if not when.year:
            raise InvalidError(f"The date {when.in_words()} has no year. Add it.")
    if happened and written:
        fields |= written.as_fields() | {"event_date": happened.period()}
    elif only := happened or written:
        fields |= only.as_fields()
    return {"text": "\n".join([*said, *cells.rest()]), **fields}


def _person(cells: _Cells, usual_occasion: str | None) -> Iterator[Item]:
    whole, first, last = (" ".join(cells.take(name).split()) for name in NAMES)
    if last and not first and last not in whole:  # Beside a surname, Name is the first name.
        whole = f"{whole} {last}".strip()
    surname, comma, given = whole.partition(", ")
    if comma and " " not in surname and not given.endswith("."):
        whole = f"{given} {surname}"
    person = Person(whole or f"{first} {last}".strip(), nicknames=cells.take_list("nickname"))
    if not person.name:
        raise InvalidError("The row has no name. Write whose it is, or remove the row.")
    for occasion in OCCASIONS:
        if when := cells.take_date(occasion):
            if occasion == BIRTHDAY and not when.year and (year := cells.take("year")):
                when = read_date(f"{when.in_words()} {year}")
            person.add_date(occasion, when)
    # Beside a column of birthdays, one called Date is more likely when the row was added.
    if not any(map(cells.has, OCCASIONS)) and (when := cells.take_date("date")):
        if not (called := occasion_called(cells.take("occasion")) or usual_occasion):
            raise InvalidError("The row doesn't say what its date is. Write its occasion.")
        person.add_date(called, when)
    for attribute in (PHONE, EMAIL, ADDRESS):
        person.add_fact(attribute, cells.take(attribute))
    details = cells.take_details()
    person.remarks += filter(None, [cells.take("text"), *cells.rest()])
    if person.is_only_a_name:
        person.warnings.append(f"The row holds only {person.name[:80]!r}, and was left out.")
    else:
        yield Record(cells.line, person.as_fields() | details)
    yield from (Problem(cells.line, warning, is_warning=True) for warning in person.warnings)
