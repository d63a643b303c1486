"""Setting a family server up from the command line, with a real daemon."""

import json
import socket
import subprocess

import httpx2

from tests.cli import command_line
from tests.support.assistants import HOMELORE
from tests.support.hosting import bearer


def homelore(*words):
    done = subprocess.run([*HOMELORE, *map(str, words)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_two_households_are_served_backed_up_and_restored(monkeypatch, tmp_path):
    monkeypatch.setenv("HOMELORE_HTTP_LISTEN", "127.0.0.1:0")
    monkeypatch.setenv("HOMELORE_HTTP_ALLOWED_HOSTS", "one.example,two.example")
    homelore("household", "add", "okafor")
    homelore(
        "user", "add", "Dayo", "--person", "Adedayo", "--role", "owner", "--household", "okafor"
    )
    ours = homelore("token", "create", "laptop")
    theirs = homelore("token", "create", "phone", "--user", "Dayo", "--household", "okafor")
    [address] = json.loads(homelore("status", "--json"))["listening"]

    with httpx2.Client(base_url=f"{address}/api/v1/", timeout=60, trust_env=False) as http:
        headers = bearer(theirs) | {"Host": "two.example"}
        http.post("remember", json={"text": "Tolu likes crows"}, headers=headers).raise_for_status()
        assert http.get("list", headers=bearer(ours)).json() == {"result": []}
        homelore("backup", tmp_path / "drive")
        homelore("token", "revoke", "phone", "--household", "okafor")
        assert "Household okafor" in homelore("restore", tmp_path / "drive", "--force")
        assert http.get("list", headers=bearer(theirs)).status_code == 401
        assert "Adedayo" in homelore("call", "whoami", "--as", "dayo", "--household", "okafor")
        assert "homelore restart" in homelore("stop")  # With this connection still open.

    assert "family server is down" in homelore("status")
    assert json.loads(homelore("status", "--json", "--household", "okafor"))["memories"] == 1


def test_a_newcomer_is_led_from_a_token_to_a_server_that_takes_it(monkeypatch):
    made = command_line.homelore("token", "create", "laptop")
    assert "set http.listen" in made.stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setenv("HOMELORE_HTTP_LISTEN", f"127.0.0.1:{taken.getsockname()[1]}")
        assert "Can't listen" in command_line.homelore("restart", status=1).stderr
    address = homelore("restart").split()[-1]
    headers = bearer(made.stdout.strip())
    assert httpx2.get(f"{address}/api/v1/whoami", headers=headers, trust_env=False).is_success
