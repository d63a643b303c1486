"""The files that hold tables: CSV with any usual separator, and spreadsheets' own."""

import csv
from collections.abc import Iterator
from functools import partial
from itertools import islice

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from homelore.errors import InvalidError
from homelore.importers.records import Format, Item, Problem, Source
from homelore.importers.tables import NO_HEADER, Header, Row, find_header, read_table, tidy_row

_SEPARATORS = ",;\t|"
_ROWS_LOOKED_AT = 200


def read_csv(source: Source) -> Iterator[Item]:
    if not source.head:
        return
    if not (found := _layout(source)):
        raise InvalidError(NO_HEADER)
    separator, header = found
    rows = partial(_csv_rows, source, separator)
    yield from read_table(rows, header, source.path.stem, source.conventions.day_first)


def _layout(source: Source) -> tuple[str, Header] | None:
    """The separator is the one that makes the best header, since notes are full of commas."""
    found = [
        (separator, header)
        for separator in _SEPARATORS
        if (header := find_header(islice(_csv_rows(source, separator), _ROWS_LOOKED_AT)))
    ]
    return max(found, key=lambda layout: layout[1].fit, default=None)


def _csv_rows(source: Source, separator: str) -> Iterator[Row | Problem]:
    with source.text() as text:
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
        while True:
            line = reader.line_num + 1
            try:
                yield tidy_row(line, next(reader))
            except StopIteration:
                return
            except csv.Error as error:
                rows = "row" if reader.line_num == line else f"rows up to line {reader.line_num}"
                yield Problem(line, f"The {rows} can't be read: {error}. Check the quotes.")


def _is_a_table(source: Source) -> bool:
    """Prose may have a line that says "Notes", so it takes two known columns."""
    found = _layout(source)
    return bool(found and len(found[1].columns) > 1)


def read_workbook(source: Source) -> Iterator[Item]:
    sheets = _sheets(source)
    headers = {name: find_header(rows) for name, rows in sheets.items()}
    if sheets and not any(headers.values()):
        raise InvalidError(NO_HEADER)
    for name, header in headers.items():
        if header is None:
            yield Problem(0, f"The sheet {name!r} was left out. {NO_HEADER}", is_warning=True)
            continue
        title = name if len(sheets) > 1 else f"{source.path.stem} {name}"
        try:
            for item in read_table(sheets[name].copy, header, title, source.conventions.day_first):
                if isinstance(item, Problem) and len(sheets) > 1:
                    item = Problem(item.line, f"Sheet {name!r}: {item.message}", item.is_warning)
                yield item
        except InvalidError as error:
            yield Problem(0, f"Sheet {name!r}: {error}")


def _sheets(source: Source) -> dict[str, list[Row]]:
    """Those that show and hold anything."""
    try:
        with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            cells = {
                sheet.name: workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                for sheet in workbook.sheets_metadata
                if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            }
    except CalamineError as error:
        raise InvalidError(
            f"The spreadsheet can't be read: {error}. Save it again with no password, or as CSV."
        ) from None
    return {
        name: [tidy_row(line, map(_as_text, row)) for line, row in enumerate(rows, start=1)]
        for name, rows in cells.items()
        if rows
    }


def _as_text(cell: object) -> str:
    """A date cell comes out year first, and so is never in doubt."""
    is_whole_number = isinstance(cell, float) and cell.is_integer()
    return f"{cell:.0f}" if is_whole_number else str(cell).replace("\r\n", "\n")


CSV = Format(name="CSV", suffixes=(".csv", ".tsv", ".tab"), recognises=_is_a_table, read=read_csv)
WORKBOOK = Format(
    name="a spreadsheet",
    suffixes=(".xlsx", ".xlsm", ".xls", ".ods"),
    read=read_workbook,
    place="row",
)
