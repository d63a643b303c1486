"""Replies say what happened, in words that read well."""

import io

import pytest

from homelore.cli.options import words_or_input
from homelore.cli.terminal import Terminal
from homelore.cli.views import change_in_words, show_saved
from homelore.schema.members import member_id


def fact(attribute, value):
    return [{"entity": "Mia", "attribute": attribute, "value": value}]


def printed(saved):
    stream = io.StringIO()
    show_saved(Terminal(stream), saved, "Saved")
    return " ".join(stream.getvalue().split())


def test_correct_names_the_structure_that_it_dropped(family):
    id = family.say("Mia verträgt keine Nüsse", facts=fact("allergy", "nuts"))
    assert "warnings" not in family.call("correct", id=id, priority=5)
    assert "warnings" not in family.call(
        "correct", id=id, text="Nein", facts=fact("allergy", "soy")
    )
    reply = family.call("correct", id=id, text="Mia verträgt kein Soja!")
    assert "dropped the old facts (Mia's allergy: soy)" in printed(reply)


def test_a_private_note_says_whose_it_is(family):
    saved = family.call("remember", text="A watch", author="Priya", private=True)
    assert "Private to the owner" in printed(saved)
    ana = family.caller(member=member_id("Ana"))
    assert family.call("list", caller=ana)["result"] == []
    saved = family.call("remember", caller=ana, text="A kite", private=True)
    assert "Private to Ana: it shows only with --as Ana." in printed(saved)
    assert "private_to" not in family.call("remember", text="Bins go out on Monday")


@pytest.mark.parametrize(
    ("attribute", "now", "words"),
    [
        ("allergy", "no longer egg", "Ben's allergy is no longer egg"),
        ("address", "4 Elm Street", "Ben's address is now 4 Elm Street"),
        ("allergies", "no longer egg", "Ben, allergies: no longer egg"),
        ("lives in", "York", "Ben, lives in: now York"),
    ],
)
def test_a_change_reads_as_english(attribute, now, words):
    assert change_in_words({"entity": "Ben", "attribute": attribute, "now": now}) == words


def test_a_profile_spells_an_attribute_one_way(family):
    family.say("Erdnüsse", facts=fact("allergies", "peanuts"))
    family.say("Kiwi auch", facts=fact("allergy", "kiwi"))
    facts = family.profile("Mia")["facts"]
    assert len(facts) == 2
    assert len({one["attribute"] for one in facts}) == 1


def test_a_dash_reads_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("Zoë swims\n".encode())))
    assert words_or_input(["a", "-", "b"]) == "a - b"
    assert words_or_input(["-"]) == "Zoë swims"


def test_reflection_keeps_to_the_person_and_leads_with_the_topic(family):
    family.say("Mia's school is Oakfield", facts=fact("school", "Oakfield"))
    family.say("Mia's shoe size is 31", facts=fact("shoe size", "31"))
    family.say("My nephew Max lost his school bag at school")
    [theme] = family.call("reflect", question="How is Mia doing at school?")["result"]
    assert theme["summary"].split(". ")[1].startswith("Mia's school: Oakfield")
    assert all("Max" not in memory["text"] for memory in theme["memories"])
