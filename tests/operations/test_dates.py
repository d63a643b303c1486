"""Dates, from saving a note to listing what is coming up. The clock starts on 4 March 2026."""

from datetime import UTC, datetime

import pytest


def birthday(name, month, day, year=None):
    return [{"entity": name, "occasion": "birthday", "month": month, "day": day, "year": year}]


def upcoming(family, days=364, **arguments):
    rows = family.call("upcoming_dates", days=days, **arguments)["result"]
    return [(row["entity"], row["date"], row.get("years")) for row in rows]


def unread(family):
    return [memory["id"] for memory in family.call("upcoming_dates").get("unread", [])]


def test_today_a_birthday_is_still_listed_at_a_minute_to_midnight(family):
    family.say("Otis was born on 4 March 2018")
    family.now = datetime(2026, 3, 4, 23, 59, tzinfo=UTC)
    assert upcoming(family, 1) == [("Otis", "2026-03-04", 8)]


def test_today_a_window_runs_over_new_year(family):
    family.say("Otis was born on 2 January 2018")
    family.say("Orla's birthday is 30 December")
    listed = upcoming(family, 3, start="2026-12-30")
    assert listed == [("Orla", "2026-12-30", None), ("Otis", "2027-01-02", 9)]


def test_no_year_a_leap_day_is_listed_every_year_with_no_age(family):
    family.say("Otis's birthday is 29 February")
    assert upcoming(family) == [("Otis", "2027-02-28", None)]
    assert upcoming(family, start="2028-01-01") == [("Otis", "2028-02-29", None)]


def test_no_year_apples_1604_gives_no_age(family):
    family.say("From the address book", dates=birthday("Orla", 6, 9, 1604))
    assert upcoming(family) == [("Orla", "2026-06-09", None)]


def test_impossible_date_in_text_is_set_aside_and_harms_no_other(family):
    family.say("Orla's birthday is 9 June")
    impossible = family.say("Otis's birthday is 31 April")
    assert upcoming(family) == [("Orla", "2026-06-09", None)]
    assert unread(family) == [impossible]


def test_impossible_date_in_structure_is_set_aside_and_harms_no_other(family):
    family.say("Orla's birthday is 9 June")
    saved = family.call("remember", text="Otis's big day", dates=birthday("Otis", 4, 31))
    assert "no day 31 in month 4" in saved["warnings"][0]
    assert upcoming(family) == [("Orla", "2026-06-09", None)]


@pytest.mark.parametrize(
    "correction",
    [
        {"text": "Sorry, it's the 13th"},
        {"text": "Otis's birthday is the 13th of March, not the 3rd"},
        {"text": "Got that wrong", "dates": birthday("Otis", 3, 13)},
    ],
)
def test_corrected_birthday_leaves_one_date_and_keeps_its_year(family, correction):
    family.say("Otis was born on 3 March 2018")
    family.say(**correction)
    assert upcoming(family) == [("Otis", "2026-03-13", 8)]


def test_corrected_birthday_returns_when_the_correction_is_forgotten(family):
    family.say("Otis's birthday is 3 May")
    family.call("forget", id=family.say("Otis's birthday is 13 May, not 3 May"))
    assert upcoming(family) == [("Otis", "2026-05-03", None)]


def test_a_bare_correction_days_later_mends_nothing(family):
    family.say("Otis's birthday is 3 May")
    family.say("Sorry, it's the 13th", on="2026-03-09")
    assert upcoming(family) == [("Otis", "2026-05-03", None)]


def test_relative_date_is_counted_from_the_notes_own_day(family):
    family.bring(
        {"text": "Otis lost a tooth last night", "created_at": "2021-06-10T09:00:00"},
        {"text": "Orla turns 8 on Friday", "created_at": "2021-06-10T09:05:00"},
    )
    family.catch_up()
    assert family.recall("tooth")[0]["date"] == "2021-06-09"
    assert upcoming(family) == [("Orla", "2026-06-11", 13)]


@pytest.mark.parametrize("first", ["Otis was born on 4 March 2018", "Otis is 8 today"])
def test_a_late_greeting_does_not_move_a_birthday(family, first):
    family.say(first)
    family.say("Happy birthday Otis!", on="2026-03-05")
    assert upcoming(family) == [("Otis", "2027-03-04", 9)]


def test_a_year_from_another_note_gives_the_age(family):
    family.say("Maeve's birthday is 9 June")
    family.say("Maeve was born in 1951")
    assert upcoming(family) == [("Maeve", "2026-06-09", 75)]


def test_an_unread_note_is_settled_by_a_later_date(family):
    vague = family.say("Orla's birthday is sometime in June")
    assert unread(family) == [vague]
    family.say("Orla's birthday is 9 June")
    assert unread(family) == []


def test_after_a_death_a_birthday_would_have_been(family):
    family.say("Arthur was born on 2 April 1936")
    family.say("Arthur died on 11 July 2019")
    rows = family.call("upcoming_dates", days=364)["result"]
    assert [(row["occasion"], row["years"], row.get("note")) for row in rows] == [
        ("birthday", 90, "would have been 90"),
        ("death anniversary", 7, None),
    ]


def test_a_one_off_date_falls_once(family):
    family.say("Otis's passport expires on 3 May 2027")
    listed = [upcoming(family, start=f"{year}-01-01") for year in (2026, 2027, 2028)]
    assert listed == [[], [("Otis", "2027-05-03", None)], []]


@pytest.mark.parametrize(
    ("others", "listed"),
    [
        ([("Ana", "The fete is on 25/12/2025")], [("Otis", "2026-05-06", 8)]),
        ([("Ana", "The fete is Sat 12/27")], [("Otis", "2026-06-05", 8)]),
        ([("Bo", "The fete is on 25/12/2025")], []),
        ([("Ana", "The fete is on 25/12/2025"), ("Ana", "Flight on 12/27/2025")], []),
    ],
)
def test_a_date_in_numbers_is_read_the_way_its_author_writes_them(family, others, listed):
    note = family.say("Otis was born on 06/05/2018", author="Ana")
    for author, text in others:
        family.say(text, author=author)
    assert upcoming(family) == listed
    assert unread(family) == ([] if listed else [note])


def test_a_baby_does_not_take_over_the_birthday_of_her_namesake(family):
    family.say("My mother Agnes was born on 9 June 1950", on="2024-01-01")
    news = family.say("A girl for Orla! Born today. They're calling her Agnes.", on="2026-03-04")
    assert upcoming(family) == [("Agnes", "2026-06-09", 76)]
    assert unread(family) == [news]


def test_a_baby_whose_alias_is_an_elders_name_stays_apart(family):
    family.say("My mother Agnes was born on 9 June 1950", on="2024-01-01")
    baby = {"name": "Nessa", "type": "person", "aliases": ["Agnes"]}
    family.say("She's here", on="2026-03-03", entities=[baby], dates=birthday("Nessa", 3, 3, 2026))
    assert upcoming(family) == [("Nessa", "2026-03-03", 0), ("Agnes", "2026-06-09", 76)]


@pytest.mark.parametrize(
    "correction",
    [
        "Maeve's birthday is not 6 June after all",
        "I've had Maeve's birthday wrong for years, must ask her",
        "Her birthday is the 16th of June, not the 6th",
    ],
)
def test_a_birthday_that_is_called_wrong_is_unread_until_it_is_given_again(family, correction):
    family.say("Maeve's birthday is 6 June")
    (first,) = (row["memory_id"] for row in family.call("upcoming_dates", days=364)["result"])
    family.say(correction)
    assert upcoming(family) == []
    assert first in unread(family)
    family.say("Maeve's birthday is 16 June")
    assert upcoming(family) == [("Maeve", "2026-06-16", None)]
    assert first not in unread(family)


@pytest.mark.parametrize(
    "later",
    [
        "Otis's birthday is 16 June, not 6 June, that's Maeve's",
        "Maeve's birthday party is on 7 June, not 6 June",
        "Maeve's birthday is not 9 June, whatever Otis says",
        "Maeve got the wrong birthday card",
    ],
)
def test_a_birthday_outlasts_the_correction_of_something_else(family, later):
    family.say("Maeve's birthday is 6 June")
    family.say(later)
    assert ("Maeve", "2026-06-06", None) in upcoming(family)
