"""What the property test of privacy can't reach: refusals, old versions and cursors."""

import json

import pytest

from homelore.errors import ForbiddenError, HomeloreError
from homelore.schema.members import member_id


@pytest.fixture
def erik(family):
    return family.caller(name="Erik", member=member_id("Erik"))


def test_a_members_id_ignores_case_accents_and_spacing():
    assert member_id(" Zoë  ØST ") == "member:zoe ost"
    assert member_id(None) == "owner" != member_id("owner")


@pytest.mark.parametrize(
    ("operation", "argument", "more"),
    [
        ("show", "id", {}),
        ("forget", "id", {}),
        ("correct", "id", {"private": False}),
        ("list", "cursor", {}),
    ],
)
def test_a_hidden_id_is_refused_like_one_that_never_was(family, erik, operation, argument, more):
    def refusal(memory_id):
        with pytest.raises(HomeloreError) as refused:
            family.call(operation, **{argument: memory_id}, **more)
        return refused.type, str(refused.value).replace(memory_id, "")

    assert refusal(family.say("A kayak", private=True, caller=erik)) == refusal("nosuchid")


def test_author_and_asker_grant_nothing(family, erik):
    family.say("The present is a kayak", private=True, caller=erik)
    assert family.recall("present", asker="Erik", caller=family.caller(name="Erik")) == []


def test_a_version_that_was_private_stays_hidden(family, erik):
    saved = family.say("A kayak for Tove", entities=["Tove"], private=True, caller=erik)
    tove = family.profile("Tove", caller=erik)["id"]
    family.call("correct", id=saved, text="A present is ordered", private=False, caller=erik)
    assert "kayak" in json.dumps(family.call("show", id=saved, caller=erik))
    assert "kayak" not in json.dumps(family.call("show", id=saved))
    assert "Tove" not in json.dumps(family.profile(tove))


def test_only_whoever_saved_a_memory_can_make_it_private(family, erik):
    with pytest.raises(ForbiddenError):
        family.call("correct", id=family.say("Bins go out on Monday"), private=True, caller=erik)


def test_an_import_does_not_tell_what_another_imported_in_private(family, erik):
    line = {"text": "The present is a kayak", "author": "Erik", "private": True}
    family.bring(line, caller=erik)
    assert family.bring(line)["imported"] == 1


def test_a_confined_caller_saves_only_inside_its_categories(family):
    tutor = family.caller(categories=("school",))
    saved = family.say("Spelling is on Friday", caller=tutor)
    assert family.call("show", id=saved)["category"] == "school"
    family.say("The trip is in May", category="School::trips", caller=tutor)
    with pytest.raises(ForbiddenError):
        family.say("A note", category="schooling", caller=tutor)
    with pytest.raises(ForbiddenError):
        family.call("correct", id=saved, category="health", caller=tutor)
    with pytest.raises(ForbiddenError):
        family.call("reindex", caller=tutor)
