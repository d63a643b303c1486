import pytest


def tell(family, on, entity, attribute, value, *, text=None, ended=None, **arguments):
    fact = {"entity": entity, "attribute": attribute, "value": value, "ended": ended}
    text = text or f"{entity}, {attribute}: {value}"
    return family.say(text, on=on, facts=[fact], **arguments)


def ids(memories):
    return [memory["id"] for memory in memories]


def current(family, name):
    holding = (fact for fact in family.profile(name)["facts"] if "ended" not in fact)
    return sorted((fact["attribute"], fact["value"]) for fact in holding)


def superseded(family):
    listed = family.call("recall", limit=50)["result"]
    return {memory["id"]: memory["superseded_by"] for memory in listed if "superseded_by" in memory}


@pytest.fixture
def sizes(family):
    return (
        tell(family, "2025-01-10", "Mia", "shoe size", "31", text="Mia's shoe size is 31"),
        tell(family, "2025-07-02", "Mia", "shoe size", "32", text="Mia moved up to 32"),
    )


def test_stale_fact_the_current_value_comes_first_and_the_old_one_is_marked(family, sizes):
    old, new = sizes
    first, second = family.recall("What is Mia's shoe size?")
    assert (first["id"], second["id"]) == (new, old)
    assert "superseded_by" not in first
    assert second["superseded_by"] == new
    assert second["outdated"] == [{"entity": "Mia", "attribute": "shoe size", "now": "32"}]


def test_stale_fact_in_plain_text(family):
    old = family.say("Mia's shoe size is 31", on="2025-01-10")
    new = family.say("Mia moved up to size 32", on="2025-07-02")
    family.say("Leo's shoe size is 27", on="2025-08-02")
    assert ids(family.recall("What is Mia's shoe size?"))[:2] == [new, old]
    assert superseded(family) == {old: new}
    assert current(family, "Mia") == [("shoe size", "32")]


def test_late_history_does_not_replace_the_current_value(family):
    new = tell(family, "2025-07-02", "Mia", "shoe size", "32")
    old = tell(family, "2025-08-20", "Mia", "shoe size", "31", event_date="2025-01")
    assert ids(family.recall("Mia's shoe size")) == [new, old]
    assert current(family, "Mia") == [("shoe size", "32")]


def test_late_history_in_plain_text(family):
    new = family.say("Mia's shoe size is 32", on="2025-07-02")
    old = family.say("Mia's shoe size was 31 in January", on="2025-08-20")
    assert superseded(family) == {old: new}


def test_false_replacement_allergies_add_up(family):
    tell(family, "2024-01-10", "Leo", "allergy", "nuts")
    family.say("Leo is allergic to kiwi", on="2025-01-10")
    assert [value for _, value in current(family, "Leo")] == ["kiwi", "nuts"]
    assert superseded(family) == {}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("shoe size", "clothes size"),
        ("bedtime", "nap time"),
        ("doctor", "dentist"),
        ("piano teacher", "piano time"),
        ("phone number", "work phone number"),
        ("favourite food", "favourite snack"),
    ],
)
def test_false_replacement_lookalike_attributes_stay_apart(family, one, other):
    tell(family, "2024-01-10", "Mia", one, "7")
    tell(family, "2025-01-10", "Mia", other, "8")
    assert superseded(family) == {}


def test_false_replacement_a_second_medicine_is_not_a_new_dose(family):
    family.say("Grandpa takes warfarin 3 mg", on="2024-01-10")
    family.say("Grandpa is now also on bisoprolol 5 mg", on="2025-01-10")
    assert superseded(family) == {}


def test_a_value_that_is_said_again_replaces_nothing(family):
    tell(family, "2024-01-10", "Mia", "teacher", "Mr Dahl")
    tell(family, "2024-03-10", "Mia", "teacher", "Dahl")
    assert superseded(family) == {}


@pytest.mark.parametrize("drifted", ["shoes", "feet", "Shoe Size", "trainer size"])
def test_a_drifting_attribute_still_meets(family, drifted):
    old = tell(family, "2025-01-10", "Mia", "shoe size", "31")
    new = tell(family, "2025-07-02", "Mia", drifted, "32")
    assert superseded(family) == {old: new}


def test_what_adds_up_can_end(family):
    milk = tell(family, "2022-01-10", "Leo", "allergy", "milk")
    tell(family, "2022-05-10", "Leo", "allergy", "nuts")
    over = family.say("Leo has outgrown his milk allergy", on="2025-01-10")
    assert current(family, "Leo") == [("allergy", "nuts")]
    assert superseded(family) == {milk: over}


def test_as_of_gives_the_value_that_held_then_unmarked(family, sizes):
    first = family.recall("Mia's shoe size", as_of="2025-03-01")[0]
    assert first["id"] == sizes[0]
    assert "superseded_by" not in first


@pytest.mark.parametrize(
    "question",
    [
        "What shoe size was Mia in March 2025?",
        "What shoe size was Mia last spring?",
        "What was Mia's previous shoe size?",
    ],
)
def test_a_question_about_the_past_gets_the_old_value(family, sizes, question):
    assert family.recall(question)[0]["id"] == sizes[0]


def test_a_value_that_has_not_begun_is_not_current(family):
    now = tell(family, "2026-01-10", "Mia", "school", "Elm Primary")
    tell(family, "2026-02-10", "Mia", "school", "Oak High", event_date="2026-09")
    assert current(family, "Mia") == [("school", "Elm Primary")]
    assert family.recall("Mia's school")[0]["id"] == now


def test_forgetting_the_newest_value_brings_back_the_one_before(family, sizes):
    family.call("forget", id=sizes[1])
    assert current(family, "Mia") == [("shoe size", "31")]


def test_a_profile_shows_a_value_with_its_history(family, sizes):
    (fact,) = family.profile("Mia")["facts"]
    assert (fact["value"], [earlier["value"] for earlier in fact["history"]]) == ("32", ["31"])


def test_similar_offers_what_a_note_may_outdate_and_replaces_settles_it(family):
    old = family.say("The spare key hangs behind the boiler", on="2025-01-10")
    family.say("Pancakes every Sunday")
    saved = family.call("remember", text="The spare key hangs behind the shed door")
    assert ids(saved["similar"]) == [old]
    family.call("correct", id=saved["id"], replaces=[old])
    assert ids(family.recall("What hangs behind the boiler?"))[:2] == [saved["id"], old]
    assert superseded(family) == {old: saved["id"]}


def test_a_question_about_what_adds_up_gets_every_value_first(family):
    nuts = tell(family, "2022-01-10", "Leo", "allergy", "nuts", text="Hospital after satay")
    kiwi = family.say("Leo is allergic to kiwi", on="2025-01-10")
    family.say("The new swimming coach is allergic too, and showed Leo's class her pen")
    assert ids(family.recall("Is Leo allergic to kiwi?", limit=2)) == [kiwi, nuts]


@pytest.mark.parametrize(
    ("attribute", "text"),
    [("medication", "Leo is on cetirizine"), ("cream", "Leo now also uses cetirizine")],
)
def test_false_replacement_a_value_may_come_on_top(family, attribute, text):
    tell(family, "2024-01-10", "Leo", attribute, "salbutamol")
    tell(family, "2025-01-10", "Leo", attribute, "cetirizine", text=text)
    assert [value for _, value in current(family, "Leo")] == ["cetirizine", "salbutamol"]
    assert superseded(family) == {}


def test_a_switch_of_medicine_replaces_it(family):
    old = tell(family, "2024-01-10", "Leo", "medication", "loratadine")
    new = tell(family, "2025-01-10", "Leo", "medication", "cetirizine", text="Switched Leo over")
    assert superseded(family) == {old: new}


def test_a_question_about_a_stranger_is_not_answered_with_confidence(family):
    family.say("Mia is allergic to peanuts")
    assert family.call("recall", query="What is Mia allergic to?")["confident"]
    assert not family.call("recall", query="What is Zara allergic to?")["confident"]


def test_similar_offers_no_note_that_only_looks_alike(family):
    family.say("Leo is badly allergic to peanuts")
    assert "similar" not in family.call("remember", text="Leo is badly allergic to eggs")
