import pytest

from homelore.errors import UnavailableError
from homelore.workers import indexing
from tests.support.daemons import wait_until
from tests.support.fake_embedder import FakeEmbedder
from tests.support.model_servers import failure
from tests.support.working import finish, vectorizer

NOTES = ["The spare key is under the pot", "Leo swam a length", "Bins go out on Monday"]


def tell(family):
    family.bring(*({"text": text} for text in NOTES))


def status(family):
    return family.call("status")


def test_changed_model_all_is_embedded_again_and_search_works_meanwhile(
    family, embedding_server, monkeypatch
):
    tell(family)
    finish(vectorizer(family))
    before = family.rows("SELECT model, vector FROM vectors")

    monkeypatch.setenv("HOMELORE_EMBEDDER_MODEL", "another-of-the-same-size")
    family.reopen()
    worker = vectorizer(family)
    embedding_server.script(failure(503))
    with pytest.raises(UnavailableError):
        worker.step()
    assert status(family)["pending"] == len(NOTES)
    assert family.recall("spare key")[0]["text"] == NOTES[0]
    assert family.rows("SELECT model, vector FROM vectors") == before

    finish(worker)
    after = family.rows("SELECT model, vector FROM vectors")
    assert {model for model, _ in after} == {status(family)["embedder"]["model"]}
    assert {vector for _, vector in after}.isdisjoint(vector for _, vector in before)
    assert status(family)["pending"] == 0
    assert family.recall("spare key")[0]["text"] == NOTES[0]


def test_the_same_model_embeds_nothing_twice(family, embedding_server):
    tell(family)
    finish(vectorizer(family))
    embedding_server.requests.clear()
    family.reopen()
    family.call("reindex", full=True)
    family.catch_up()
    finish(vectorizer(family))
    assert (status(family)["pending"], embedding_server.requests) == (0, [])


def test_in_an_outage_saves_are_kept_words_answer_and_it_is_retried(
    family, embedding_server, start
):
    embedding_server.outage = failure(503)
    start(vectorizer(family))
    saved = family.say(NOTES[0])
    wait_until(lambda: status(family)["embedder"]["state"] == "failing")
    reply = family.call("recall", query="spare key")
    assert (reply["result"][0]["id"], status(family)["pending"]) == (saved, 1)
    assert "Only words" in reply["notice"]

    embedding_server.outage = None
    wait_until(lambda: not status(family)["pending"])


def test_a_note_that_keeps_failing_holds_up_no_other(family, embedding_server, start):
    answer = embedding_server.answer
    embedding_server.answer = lambda r: failure(500) if b"cursed" in r.body else answer(r)
    family.bring({"text": "A cursed note"})
    tell(family)
    start(vectorizer(family))
    wait_until(lambda: status(family)["pending"] == 1)
    assert family.rows("SELECT count(*) FROM vectors")[0][0] >= len(NOTES)


def test_a_save_does_not_wait_for_a_stalled_server(family, embedding_server):
    worker = vectorizer(family)
    finish(worker)
    embedding_server.stall()
    for text in NOTES:
        family.say(text)
    embedding_server.wait_for_requests(1)
    assert (status(family)["pending"], len(embedding_server.requests)) == (len(NOTES), 1)

    embedding_server.resume()
    finish(worker)
    assert status(family)["pending"] == 0


def test_a_fault_in_the_embedder_does_not_fail_a_save(family):
    family.embedder.embed = lambda *_: 1 / 0
    assert family.call("remember", text=NOTES[0])["saved"]
    assert status(family)["pending"] == 1


def test_a_private_memory_never_reaches_a_remote_embedder_and_is_found_by_words(family):
    family.embedder = FakeEmbedder(remote=True)
    family.reopen()
    tell(family)
    present = {"entity": "Mia", "attribute": "present", "value": "kayak"}
    secret = family.say("It is in the shed", facts=[present], private=True)
    family.call("reindex")
    family.catch_up()
    assert not any("kayak" in text or "shed" in text for text in family.embedder.seen)
    assert status(family)["pending"] == 0
    assert family.recall("shed")[0]["id"] == secret


def test_a_name_known_only_in_private_does_not_shape_what_a_remote_embedder_is_asked(family):
    family.embedder = FakeEmbedder(remote=True)
    family.reopen()
    tell(family)

    def sent():
        family.embedder.seen.clear()
        family.recall("Where does Tove swim?")
        return list(family.embedder.seen)

    before = sent()
    family.say("Tove is a secret", entities=[{"name": "Tove", "type": "person"}], private=True)
    assert sent() == before


def test_a_note_made_private_while_it_waits_its_turn_is_not_sent(family, monkeypatch):
    family.embedder = None
    family.reopen()
    tell(family)
    waiting = list(family.household.memories)[1:]
    remote = FakeEmbedder(remote=True)
    embed = remote.embed

    def embed_and_hide_the_others(text, role):
        while waiting:
            family.call("correct", id=waiting.pop(), private=True)
        return embed(text, role)

    remote.embed = embed_and_hide_the_others
    monkeypatch.setattr(indexing, "load_embedder", lambda *_: remote)
    finish(vectorizer(family))
    assert remote.seen
    assert not any("swam" in text or "Bins" in text for text in remote.seen)
