import time

from homelore.client import connect
from tests.cli.command_line import as_json, homelore
from tests.support.chats import write_claude_code, write_codex

TURNS = ["My son Leo is allergic to quince. What can we plant?", "Plums."]


def test_from_a_backfill_to_a_purge(home, attach):
    assert "No conversation" in homelore("backfill", status=1).stderr
    homelore("sync", "--stop")
    write_claude_code(home, TURNS)
    write_codex(home, ["A client's business"], cwd="/code/office")
    assert "2 messages of 1 conversation" in homelore("backfill", "--root", "/code/garden").stdout
    write_claude_code(home, [*TURNS, "Plums it is"])
    assert as_json("sync")["messages"] == 1

    assert "from conversation" in homelore("consolidate").stdout
    assistant = attach("--tools", "conversations")
    prompt = assistant.reply(assistant.send("prompts/get", {"name": "consolidate"}))["result"]
    assert "next_conversation" in prompt["messages"][0]["content"]["text"]
    source = assistant.call("next_conversation")["id"]

    assert source in homelore("conversation", "search", "quince", "tree").stdout
    homelore("conversation", "purge", source, status=2)
    assert "1 memory" in homelore("conversation", "purge", source, "--yes").stdout


def test_the_daemon_syncs_and_consolidates_by_itself(home, settings, monkeypatch):
    write_claude_code(home, ["Hello"])
    homelore("backfill")
    homelore("stop")
    write_codex(home, TURNS)
    monkeypatch.setenv("HOMELORE_SYNC_MINUTES", "10")
    monkeypatch.setenv("HOMELORE_CONSOLIDATION_QUIET_MINUTES", "0")
    deadline = time.monotonic() + 60
    with connect(settings) as daemon:
        while not (memories := daemon.call("list")["result"]) and time.monotonic() < deadline:
            time.sleep(0.05)
    assert [memory["text"] for memory in memories] == ["My son Leo is allergic to quince."]
