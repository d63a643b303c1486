"""A prompt that a hook has saved, and the assistant's own save of it."""

from datetime import timedelta

import pytest

from homelore.errors import InvalidError

KIWI = "Mia is allergic to kiwi"


@pytest.fixture
def family(family):
    children = [{"subject": "Ana", "label": "parent_of", "object": name} for name in ("Mia", "Leo")]
    family.say("My daughter Mia and my son Leo", relations=children)
    return family


def is_echo(family, prompt, text, **arguments):
    typed = family.call("save_prompt", text=prompt)["id"]
    return family.say(text, **arguments) == typed


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        (KIWI, f"remember: {KIWI}"),
        (KIWI, "Mia has a kiwi allergy."),
        (KIWI, "The user's daughter Mia is allergic to kiwis"),
        ("my son loves trains", "Ana's son Leo enjoys trains."),
        (KIWI, "Ana says that Ana's daughter Mia is allergic to kiwi"),
        ("Leo is six. He hates peas", "Leo hates peas"),
        ("my son loves trains", "Leo likes trains"),
        ("I take my coffee black", "Ana takes her coffee black."),
        ("spare key's under the blue pot", "The spare key is kept under the blue pot."),
        ("Leo's birthday is June 3rd", "Leo's birthday is on 3 June."),
        ("Leo has the dentist tomorrow", "Leo has the dentist on Thursday 5 March 2026"),
        ("Mia doesn't eat fish", "Mia does not eat fish."),
        ("mia's shoe size is 32 now", "Mia wears size 32 shoes"),
        (f"{KIWI}. Now plan this week's dinners for us", KIWI),
        (f"{KIWI} and Leo wears size 30", "Leo wears size 30"),
        ("美咲はピーナッツアレルギーです", "美咲はピーナッツアレルギーです。"),
    ],
)
def test_a_rewording_is_not_saved_again(family, prompt, text):
    assert is_echo(family, prompt, text)


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        (KIWI, "Leo is allergic to kiwi"),
        (KIWI, "Ana is allergic to kiwi"),
        (KIWI, "My son is allergic to kiwi"),
        (KIWI, "Mia's mother is allergic to kiwi"),
        (KIWI, "Mia is allergic to peanuts"),
        (KIWI, "Mia is allergic to kiwi and peanuts"),
        (KIWI, "Mia and Ana are allergic to kiwi"),
        ("Mia's mother is allergic to kiwi", KIWI),
        (f"{KIWI} and Leo likes plums", "Mia and Leo are allergic to kiwi"),
        (KIWI, "Mia is not allergic to kiwi"),
        (KIWI, "Mia is no longer allergic to kiwi"),
        ("Mia wears size 31", "Mia wears size 32"),
        ("Mia wears size 31", "Mia wears size 3"),
        ("Mia loves trains", "Mia hates trains"),
        ("my son loves trains", "my daughter loves trains"),
        ("The key is under the mat", "The key is on the mat"),
        ("The key is on the mat", "The key is under the mat"),
        ("Leo has the dentist today", "Leo has the dentist tomorrow"),
        ("Mia is size 32 and Leo is size 30", "Mia is size 30 and Leo is size 32"),
        (f"{KIWI} and Leo likes plums", "Mia likes plums"),
        ("Mia's cello lesson is on Monday", "Mia's cello lesson is on Wednesday"),
    ],
)
def test_false_repeat_a_note_that_says_something_else_is_stored(family, prompt, text):
    assert not is_echo(family, prompt, text)


def test_an_echo_keeps_the_users_words_and_adds_what_the_assistant_knows(family):
    typed = family.call("save_prompt", text="Mia is a 32")["id"]
    family.reopen()
    size = {"entity": "Mia", "attribute": "shoe size", "value": "32"}
    known = {"author": "Erik", "event_date": "2026-02", "priority": 4, "private": True}
    assert family.call("remember", text="Mia is now a 32.", facts=[size], **known)["duplicate"]
    memory = family.call("show", id=typed)
    assert (memory["text"], memory["author"], memory["date"]) == ("Mia is a 32", "Erik", "2026-02")
    assert (memory["private"], memory["understood"]["facts"]) == (True, [size])
    assert family.call("save_prompt", text="Mia is a 32")["id"] == typed


def test_only_a_members_own_recent_unforgotten_prompt_is_echoed(family):
    assert not is_echo(family, KIWI, f"{KIWI}.", caller=family.caller(member="member:erik"))
    typed = family.call("save_prompt", text="The boat is blue")["id"]
    family.call("forget", id=typed)
    assert family.say("The boat is blue.") != typed
    typed = family.call("save_prompt", text="The car is red")["id"]
    family.now += timedelta(minutes=10)
    assert family.say("The car is red.") != typed


@pytest.mark.parametrize("operation", ["remember", "save_prompt"])
def test_repeats_context_that_is_fed_back_is_refused(family, operation):
    with pytest.raises(InvalidError, match="own context"):
        family.call(operation, text=family.call("briefing")["text"])


def test_a_value_that_is_changed_back_is_current_again(family):
    first, _, back, again = (
        family.call("save_prompt", text=f"Mia's shoe size is {size}")["id"]
        for size in (31, 32, 31, 31)
    )
    assert first != back == again
    assert not family.call("show", id=back).get("superseded_by")


def test_a_private_save_warns_of_the_prompts_shared_copy(family):
    unrelated = family.call("save_prompt", text="Erik is allergic to kiwi")["id"]
    typed = family.call("save_prompt", text="don't tell Erik: I bought him a watch")["id"]
    saved = family.call("remember", text="Ana got Erik a watch as a gift", private=True)
    [warning] = saved["warnings"]
    assert typed in warning
    assert unrelated not in warning
