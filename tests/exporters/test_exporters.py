import html
import re
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icalendar import Calendar
from markdown_it import MarkdownIt

from homelore.cli.daemon_calls import Calls
from homelore.cli.main import main
from homelore.exporters.calendar import as_icalendar
from homelore.exporters.files import FileNames, write_file
from homelore.operations.transfer import exporting
from homelore.schema.exports import FamilyDate
from homelore.schema.markup import as_text
from tests.support.histories import new_family, seeded
from tests.support.importing import SAMPLES, Direct, import_file

PIECES = [*'\\,;:\r\n\0/.#*_[]()<>&!`|=+-~ 1a"é美\u202e', "END:VEVENT", "..", "CON", "<b>", "\\N"]
awkward = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
often = settings(seeded, max_examples=200)


@pytest.fixture
def run(family, monkeypatch):
    monkeypatch.setattr(Calls, "call", Direct(family).call)
    import_file(family, SAMPLES / "contacts.vcf")
    return lambda *arguments: main(["export", *map(str, arguments)])


@often
@given(awkward)
def test_a_name_stays_text_in_a_calendar(name):
    special = FamilyDate("uid", f"A{name}", "birthday", 4, 3, "2026-01-01T00:00:00+00:00")
    [event] = Calendar.from_ical(as_icalendar([special])).subcomponents
    assert set(event) == {"UID", "DTSTAMP", "SUMMARY", "DTSTART", "DURATION", "TRANSP", "RRULE"}
    shown, said = (re.sub(r"[\s\0\u2060]", "", text) for text in (event["SUMMARY"], name))
    assert shown == f"A{said}'sbirthday"


@often
@given(st.lists(awkward | st.just("美" * 200), max_size=6))
def test_any_names_make_as_many_plain_files_in_one_folder(people):
    names = FileNames()
    files = [f"{names.claim(name)}.md" for name in people]
    assert len({file.casefold() for file in files}) == len(people)
    for file in files:
        assert PurePosixPath(file).name == file
        assert file.isprintable() and file[0] not in ".-" and len(file.encode()) < 255
        assert not re.search(r'^con\.|[\\:*?"<>|]', file, re.I)


@often
@given(awkward.map(lambda text: text.replace("\0", "")))
def test_a_note_stays_text_in_markdown(text):
    rendered = re.sub(r"</?p>|<br />", "", MarkdownIt().render(as_text(text)))
    assert "<" not in rendered
    assert html.unescape(rendered).split() == text.split()


def test_a_calendar_comes_back_as_the_same_dates(family, run, tmp_path):
    passport = {"entity": "Zo", "occasion": "passport expiry", "month": 5, "day": 1, "year": 2030}
    family.say("Renew it", dates=[passport | {"once": True}])
    assert run("-o", tmp_path / "dates.ics") == 0
    written = (tmp_path / "dates.ics").read_bytes()
    assert b"RRULE:FREQ=YEARLY;BYMONTHDAY=-1;BYMONTH=2\r\n" in written
    assert written.count(b"BEGIN:VEVENT") == written.count(b"RRULE") + 1 == 6

    def dates(family):
        found = family.call("upcoming_dates", days=730)["result"]
        return [(d["entity"], d["occasion"], d["date"], d.get("years")) for d in found]

    with new_family() as other:
        import_file(other, tmp_path / "dates.ics")
        assert dates(other) == dates(family)


def test_markdown_has_the_dates_each_person_and_each_year(family, run, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "PAGE_ROWS", 2)
    monkeypatch.setattr("homelore.schema.limits.LIST_ITEMS", 1)
    family.say("Zoë Lindqvist learnt to swim", event_date="2021-07")
    family.call("forget", id=family.say("A mistake"))
    family.call("remember", caller=family.caller(member="member:erik"), text="A gift", private=True)
    book = tmp_path / "book"
    assert run("--format", "markdown", "-o", book) == 0
    pages = {str(page.relative_to(book)): page.read_text("utf-8") for page in book.rglob("*.md")}
    assert "- 3 April: Zoë Lindqvist's birthday (born 2015)" in pages["Dates.md"]
    assert all(word in pages["People/Zoë Lindqvist.md"] for word in ("swim", "also called Zo"))
    assert "swim" in pages["Years/2021.md"]
    assert sum(text.count("\n## ") for name, text in pages.items() if "Years" in name) == 4
    assert not re.search("mistake|gift", "".join(pages.values()))
    assert {page.stat().st_mode & 0o077 for page in [book, *book.rglob("*")]} == {0}
    assert import_file(family, book).imported == 0


def test_an_export_replaces_nothing_and_leaves_no_half_file(family, run, tmp_path, capsys):
    assert run("-o", family.path) == run("--format", "markdown", "-o", tmp_path) == 1
    assert capsys.readouterr().err.count("left alone") == 2

    def failing():
        yield "half"
        raise OSError

    (folder := tmp_path / "out").mkdir()
    with pytest.raises(OSError):
        write_file(folder / "a.jsonl", failing())
    assert not any(folder.iterdir())
