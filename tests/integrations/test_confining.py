"""`install` confines a client's server and its hooks alike."""

import json
import subprocess

import pytest

from homelore.client import connect
from homelore.settings import load_settings


def limits_of_hooks(machine, client):
    handlers = (words for event in machine.hooks(client).values() for words in event)
    return {tuple(word for word in words if word.startswith("HOMELORE_")) for words in handlers}


def test_a_silo_is_set_for_one_client_kept_changed_and_lifted(machine):
    machine.run("install", "codex", "cursor", "--yes", "--record")
    before = machine.snapshot()
    told = machine.run("install", "cursor", "--yes", "--categories", "work, a :: b", "--read-only")
    assert "can't be recorded" in told
    machine.run("install", "--yes")
    assert machine.server("cursor")["args"][-2:] == ["--categories=work,a::b", "--read-only"]
    both = ("HOMELORE_CATEGORIES=work,a::b", "HOMELORE_READ_ONLY=true")
    assert limits_of_hooks(machine, "cursor") == {both}
    assert "sessionEnd" not in machine.hooks("cursor")
    assert limits_of_hooks(machine, "codex") == {()}
    machine.run("install", "cursor", "--yes", "--no-read-only")
    assert limits_of_hooks(machine, "cursor") == {both[:1]}
    machine.run("install", "cursor", "--yes", "--all-categories")
    assert (
        machine.server("cursor") == json.loads(before[".cursor/mcp.json"])["mcpServers"]["homelore"]
    )
    assert limits_of_hooks(machine, "cursor") == {()}


@pytest.mark.parametrize(
    ("flags", "variables", "expected"),
    [
        (["--categories", "work"], {}, "work"),
        (["--categories="], {}, ","),
        ([], {"HOMELORE_CATEGORIES": "."}, "."),
    ],
)
def test_a_silo_written_by_hand_binds_the_hooks_until_it_is_lifted(
    machine, flags, variables, expected
):
    entry = {"command": "homelore", "args": ["serve", *flags], "env": variables}
    machine.write(".cursor/mcp.json", json.dumps({"mcpServers": {"homelore": entry}}))
    machine.run("install", "cursor", "--yes")
    assert limits_of_hooks(machine, "cursor") == {(f"HOMELORE_CATEGORIES={expected}",)}
    machine.run("install", "cursor", "--yes", "--all-categories")
    assert "categories" not in json.dumps(machine.server("cursor")).lower()
    machine.run("uninstall", "cursor")
    assert machine.server("cursor") == entry


def test_the_registered_hooks_keep_to_the_silo(machine, monkeypatch):
    machine.run("install", "codex", "--yes", "--categories", "work")
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    hooks = machine.read(".codex/hooks.json")["hooks"]

    def run(event, **payload):
        line = hooks[event][0]["hooks"][0]["command"]
        sent = json.dumps(payload)
        return subprocess.run(line, shell=True, input=sent, capture_output=True, text=True).stdout

    with connect(load_settings()) as daemon:
        daemon.call("remember", {"text": "Mia is allergic to kiwi", "priority": 5})
        run("UserPromptSubmit", prompt="remember: the standup is at nine")
        assert daemon.call("list", {})["result"][0]["category"] == "work"
    context = run("SessionStart")
    assert ("standup" in context, "Mia" in context) == (True, False)
