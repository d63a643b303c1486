import csv
import io
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from homelore.errors import InvalidError
from tests.support.histories import seeded
from tests.support.importing import SAMPLES, dates_in, read_file

ZOE = ("Zoë Lindqvist", "birthday", 2015, 4, 3)
notes = st.text(st.sampled_from("ab ,;|\t\"'\né美"), min_size=1).map(lambda text: f"x{text}x")


def test_a_spreadsheet_reads_as_its_csv_does():
    records, problems = read_file(SAMPLES / "birthdays.xlsx")
    assert (records, problems) == read_file(SAMPLES / "birthdays.csv")
    assert dates_in(records)[0] == ZOE
    assert records[0]["entities"][0]["aliases"] == ["Zo"]


@settings(seeded, max_examples=100)
@given(
    rows=st.lists(st.tuples(st.dates(date(1990, 1, 1), date(2030, 1, 1)), notes), min_size=1),
    separator=st.sampled_from(",;\t|"),
    above=st.sampled_from([[], [["Notes"]], [["Our year, in short", ""], []], [["sep=;"]]]),
    case=st.sampled_from([str, str.upper]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_notes_come_back_unchanged_however_the_table_was_saved(
    tmp_path, rows, separator, above, case, quoting
):
    saved = io.StringIO()
    table = [*above, [case("Date"), case("Note")], ["", ""], *rows, []]
    csv.writer(saved, delimiter=separator, quoting=quoting).writerows(table)
    expected = [{"text": text, "created_at": f"{day}T00:00:00"} for day, text in rows]
    assert read_file(tmp_path / "a.csv", saved.getvalue()) == (expected, [])


@pytest.mark.parametrize(
    "table",
    [
        "First Name,Last Name,D.O.B.\nZoë,Lindqvist,3 Apr 2015",
        "Name;Surname;Birthday (dd/mm/yyyy)\nZoë;Lindqvist;03/04/2015\nAl;Berg;25/12/1950",
        'Name,Born\n"Lindqvist, Zoë",4/3/2015\nAl,12/25/1950',
        "Birthdays\nWho,Day,Month,Year\nZoë Lindqvist,3,4,2015",
        "Name,Birthday,Year of birth\nZoë Lindqvist,April 3,2015",
        "id,Name,Occasion,Date\n7,Zoë Lindqvist,Birthday,2015-04-03",
        "Name, Birthday\nZoë Lindqvist, 3-Apr-15",
    ],
)
def test_lists_of_birthdays_as_people_lay_them_out(tmp_path, table):
    records, problems = read_file(tmp_path / "a.csv", table)
    assert (dates_in(records)[0], problems) == (ZOE, [])


def test_a_doubtful_date_waits_for_a_flag_and_the_rest_go_in(tmp_path):
    table = "Name,Birthday,Anniversary\nZoë Lindqvist,03/04/2015,\nAl,05/05/1950,25/06/1975"
    records, [problem] = read_file(tmp_path / "a.csv", table)
    assert [record["entities"][0]["name"] for record in records] == ["Al"]
    assert problem.line == 2
    assert "3 April 2015 or 4 March 2015" in problem.message
    assert dates_in(read_file(tmp_path / "a.csv", day_first=True)[0])[0] == ZOE


def test_a_year_that_fits_two_living_people_is_left_out(tmp_path):
    last_year = (date.today().year - 1) % 100
    records, [problem] = read_file(tmp_path / "a.csv", f"Name,Birthday\nAl,25/12/{last_year:02}")
    assert dates_in(records) == [("Al", "birthday", None, 12, 25)]
    assert problem.is_warning


def test_dates_of_no_stated_occasion_are_not_taken_for_birthdays(tmp_path):
    with pytest.raises(InvalidError, match="Call the column Birthday"):
        read_file(tmp_path / "a.csv", "Name,Date\nAl,2015-04-03")


def test_a_bad_row_is_named_by_its_line_and_no_cell_is_lost(tmp_path):
    rows = ['"Two\nlines",Oslo,yes', "Unquoted, comma,Oslo,no", ",Oslo,", "A,,perhaps", '"Open']
    table = "\n".join(["Note,Place,Private", *rows])
    records, problems = read_file(tmp_path / "a.csv", table)
    assert records == [{"text": "Two\nlines\nPlace: Oslo", "private": True}]
    assert [problem.line for problem in problems] == [4, 5, 6, 7]
