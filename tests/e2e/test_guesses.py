"""What is guessed, with the real model, in a new user's few notes."""

import pytest

from homelore.models.loading import load_embedder
from homelore.settings import load_settings
from tests.support.family import Family


@pytest.fixture
def family(real_model, tmp_path):
    family = Family(tmp_path / "family.db", load_embedder(load_settings(), lambda *_: None))
    yield family
    family.household.close()


@pytest.mark.parametrize(
    ("fact", "later", "question"),
    [
        ("Asha's shoe size is 31", "Asha's birthday is 14 March 2017", "What is Asha's shoe size?"),
        ("Leo's shoe size is 28", "Leo got 19 out of 20 in spelling", "What is Leo's shoe size?"),
        ("Leo's shoe size is 28", "Leo wants size 40 clown shoes", "What is Leo's shoe size?"),
        ("The alarm code is 4412", "Parcel locker 5521", "What is the alarm code?"),
        ("Mia goes to Elm Primary school", "Mia's teacher is Mr Dahl", "Which is Mia's school?"),
    ],
)
def test_an_unrelated_note_changes_nothing(family, fact, later, question):
    stated = family.say(fact, on="2026-01-10")
    family.say(later, on="2026-02-10")
    first = family.recall(question)[0]
    assert (first["id"], first.get("superseded_by")) == (stated, None)


def test_a_guess_comes_first_says_so_and_displaces_no_stated_value(family):
    old = family.say("The garage code is 4417", on="2026-01-10")
    new = family.say("Changed it. 7351 opens the garage now.", on="2026-02-10")
    first, second = family.recall("What is the garage code?")
    assert (first["id"], second["id"], second["outdated"][0]["guessed"]) == (new, old, True)
    (fact,) = family.profile("family")["facts"]
    assert (fact["value"], fact["maybe_now"]) == ("4417", {"value": "7351", "memory_id": new})


def test_a_new_teacher_is_no_new_school(family):
    def facts(**values):
        return [{"entity": "Mia", "attribute": name, "value": v} for name, v in values.items()]

    family.say(
        "Mia's first day at Ekbackeskolan. Her teacher is Annika Sjögren. She likes school.",
        facts=facts(school="Ekbackeskolan", teacher="Annika Sjögren"),
        on="2024-08-19",
    )
    family.say(
        "Mia's teacher this year is Henrik Dahl. He keeps a stick insect in the classroom.",
        facts=facts(teacher="Henrik Dahl"),
        on="2025-08-25",
    )

    [old] = [found for found in family.recall("Mia's school") if "outdated" in found]
    assert [change["attribute"] for change in old["outdated"]] == ["teacher"]
