import pytest

from homelore.errors import ForbiddenError, NotFoundError
from homelore.log import migrations
from tests.support.family import Family


def record(family, *texts, source_id="one", **arguments):
    messages = [{"role": "user", "text": text} for text in texts]
    return family.call(
        "ingest", client="codex", source_id=source_id, messages=messages, **arguments
    )


def test_records_change_no_answer(family):
    def answers():
        return [
            family.recall("What size is Mia?"),
            family.profile("Mia"),
            family.call("upcoming_dates", days=366),
            family.call("get_context"),
            family.call("status")["memories"],
        ]

    family.say("Mia's shoe size is 31")
    before = answers()
    record(family, "Mia's birthday is 9 March", *(f"Mia's shoe size is {n}" for n in range(150)))
    family.reopen()
    family.catch_up()
    assert answers() == before


def test_a_record_is_its_members_alone(family):
    erik = family.caller(member="member:erik")
    ours = record(family, "A surprise for Erik")["id"]
    assert family.call("list_conversations", caller=erik) == {"result": []}
    assert record(family, "Hello", caller=erik)["id"] != ours
    for operation in ("show_conversation", "erase_conversation"):
        with pytest.raises(NotFoundError):
            family.call(operation, id=ours, caller=erik)
        with pytest.raises(ForbiddenError):
            family.call(operation, id=ours, caller=family.caller(categories=("school",)))


def test_an_erased_record_is_gone_and_does_not_come_back(family):
    erased = record(family, "About the xylophone")["id"]
    family.call("erase_conversation", id=erased)
    assert record(family, "About the xylophone", "More") == {"id": erased, "added": 0}
    assert family.call("list_conversations") == {"result": []}
    family.reopen()
    assert b"xylophone" not in family.path.read_bytes()


def test_records_and_their_messages_are_paged(family):
    saved = [record(family, "a " * 6_000, "b " * 6_000, source_id=n)["id"] for n in "xyz"]
    first = family.call("list_conversations", limit=2)
    rest = family.call("list_conversations", cursor=first["cursor"])
    assert [each["id"] for each in first["result"] + rest["result"]] == saved[::-1]
    assert "skip 1" in family.call("show_conversation", id=saved[0])["more"]
    [last] = family.call("show_conversation", id=saved[0], skip=1)["result"]
    assert last["text"].startswith("b b")


def test_a_message_keeps_its_own_time_if_that_can_be_read(family):
    times = ["2025-01-02T03:04:05+01:00", "soon"]
    messages = [{"role": "user", "text": at, "at": at} for at in times]
    saved = family.call("ingest", client="codex", source_id="one", messages=messages)["id"]
    shown = [message["at"] for message in family.call("show_conversation", id=saved)["result"]]
    assert shown == ["2025-01-02T02:04:05+00:00", "2026-03-04T12:00:00+00:00"]


def test_a_file_from_before_conversations_keeps_its_memories(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "MIGRATIONS", migrations.MIGRATIONS[:1])
        family = Family(tmp_path / "old.db")
        family.say("The boat is blue")
    family.reopen()
    assert (record(family, "Hello")["added"], len(family.recall("boat"))) == (1, 1)
    family.household.close()
