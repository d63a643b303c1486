"""The operations behind the pages keep what they work out, and must still follow every change."""

import pytest


def texts(family, **filters):
    return [memory["text"] for memory in family.call("timeline", **filters)["result"]]


@pytest.fixture
def notes(family):
    return [
        family.say("Mia swam", on="2024-03-04", entities=["Mia"], category="sport::pool"),
        family.say("Leo ran", on="2025-03-04", entities=["Leo"], category="Sport", author="Erik"),
        family.say("Mia sang", on="2026-01-02", entities=["Mia"], tags=["Music"], author="Erik"),
        family.say("Mia was small", on="2026-03-04", event_date="2019", entities=["Mia"]),
    ]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, ["Mia sang", "Leo ran", "Mia swam", "Mia was small"]),
        ({"about": "Mia", "author": "Erik"}, ["Mia sang"]),
        ({"category": "sport"}, ["Leo ran", "Mia swam"]),
        ({"tags": ["music"]}, ["Mia sang"]),
        ({"tags": ["music", "other"]}, []),
        ({"on_day": "03-04"}, ["Leo ran", "Mia swam"]),
        ({"on_day": "01-01"}, []),
        ({"since": "2019-06", "until": "2024"}, ["Mia swam", "Mia was small"]),
    ],
)
def test_the_timeline_is_narrowed(family, notes, filters, expected):
    assert texts(family, **filters) == expected


def test_the_next_page_follows_even_if_the_last_note_shown_was_forgotten(family, notes):
    first = family.call("timeline", limit=2)
    assert (first["total"], first["cursor"]) == (4, notes[1])
    family.call("forget", id=notes[1])
    assert texts(family, cursor=first["cursor"]) == ["Mia swam", "Mia was small"]


def test_what_was_kept_follows_saves_corrections_and_purges(family, notes):
    def seen():
        return (
            family.call("portrait", name="Mia")["memories"],
            family.call("calendar", days=366)["total"],
            family.call("timeline_filters")["tags"],
            len(family.call("archive_list")["result"]),
        )

    assert seen() == (3, 0, ["Music"], 0)
    born = family.say("Mia's birthday is 12 June")
    assert seen() == (4, 1, ["Music"], 0)
    family.call("correct", id=notes[2], tags=["choir"])
    family.call("forget", id=born)
    assert seen() == (3, 0, ["choir"], 1)
    family.call("archive_purge", ids=[born])
    assert seen() == (3, 0, ["choir"], 0)


def test_the_calendar_runs_over_new_year_a_page_at_a_time(family):
    for name, day in (("Ben", "30 December"), ("Cy", "2 January"), ("Di", "3 January")):
        family.say(f"{name}'s birthday is {day}", entities=[name])
    found = family.call("calendar", start="2027-12-30", days=3, limit=1, offset=1)
    assert [one["entity"] for one in found["result"]] == ["Cy"]
    assert (found["total"], found["days"]) == (2, ["2027-12-30", "2028-01-02"])
