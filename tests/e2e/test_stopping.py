"""Daemons and clients that go away: killed, signalled, idle or deleted."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from homelore.client import connect, is_running, socket_path, stop_daemon
from homelore.settings import load_settings
from tests.support.assistants import HOMELORE
from tests.support.daemons import PATIENCE_SECONDS, has_exited, wait_until


def daemon_pid(settings):
    with connect(settings, start=False) as daemon:
        return daemon.call("status", {})["pid"]


def test_the_call_after_a_kill_succeeds(attach, settings):
    assistant = attach()
    with connect(settings) as command:
        assistant.call("remember", text="The spare key is with Nadia")
        os.kill(daemon_pid(settings), signal.SIGKILL)
        assert assistant.texts("spare key") == ["The spare key is with Nadia"]
        assert command.call("status", {})["memories"] == 1
    assert assistant.finish() == 0
    assert assistant.unclaimed_replies() == []


def test_a_kill_among_calls_answers_each_and_keeps_what_it_acknowledged(attach, settings):
    assistant = attach()
    pid = daemon_pid(settings)
    first, *rest = [assistant.start("remember", text=f"Box {number}") for number in range(100)]
    saved = {assistant.result(first)["id"]}
    os.kill(pid, signal.SIGKILL)
    for reply in map(assistant.reply, rest):
        if "error" in reply:
            assert "Try it again" in reply["error"]["message"]
        else:
            saved.add(reply["result"]["structuredContent"]["id"])
    assert saved <= {memory["id"] for memory in assistant.call("recall", limit=200)["result"]}


def test_a_daemon_that_cannot_return_fails_calls_until_it_can(attach, settings):
    assistant = attach()
    assistant.call("remember", text="Gran takes her tea black")
    pid = daemon_pid(settings)
    assert stop_daemon(settings)
    assert has_exited(pid)
    database = settings.db_path.read_bytes()
    settings.db_path.write_text("Not a database, " * 100)
    assert "homelore.db" in assistant.reply(assistant.start("recall"))["error"]["message"]
    settings.db_path.write_bytes(database)
    assert assistant.texts("tea") == ["Gran takes her tea black"]


def test_sigterm_loses_no_call_and_leaves_one_database_file(foreground, attach, settings):
    service = foreground()
    assistant = attach()
    first, *rest = [assistant.start("remember", text=f"Box {number}") for number in range(100)]
    assistant.result(first)
    service.terminate()
    assert service.wait(PATIENCE_SECONDS) == 0
    assert not any(assistant.result(request).get("duplicate") for request in rest)
    assert len(assistant.texts(limit=200)) == 100

    os.kill(pid := daemon_pid(settings), signal.SIGTERM)
    wait_until(lambda: has_exited(pid))
    assert not socket_path(settings).exists()
    assert not list(settings.db_path.parent.glob("*.db-*"))


def test_a_started_daemon_idles_out_but_not_under_a_client():
    settings = load_settings(daemon_idle_seconds=0.3)
    with connect(settings) as daemon:
        pid = daemon.call("status", {})["pid"]
        time.sleep(1)
        assert daemon.call("status", {})["pid"] == pid
    wait_until(lambda: not is_running(settings))
    assert "it was idle" in settings.db_path.with_suffix(".db.log").read_text()


def test_a_foreground_daemon_never_idles_out_but_leaves_if_unreachable(foreground, settings):
    service = foreground(HOMELORE_DAEMON_IDLE_SECONDS="0.1")
    time.sleep(2.5)
    assert daemon_pid(settings) == service.pid
    socket_path(settings).unlink()
    with connect(settings) as daemon:
        assert daemon.call("status", {})["pid"] != service.pid
    assert "socket was deleted" in service.stderr.read()


@pytest.mark.parametrize("stdin", ["subprocess.PIPE", "None"], ids=["closed", "held open"])
def test_orphans_a_shim_exits_when_its_client_is_killed(shared, stdin):
    script = f"""
import subprocess, sys, time
shim = subprocess.Popen(sys.argv[1:], stdin={stdin})
if shim.stdin:
    shim.stdin.write(sys.stdin.buffer.readline())
    shim.stdin.flush()
time.sleep(600)
"""
    command = [sys.executable, "-c", script, *HOMELORE, "serve", "--db-path", str(shared.db_path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        try:
            client.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
            client.stdin.flush()
            assert b'"result"' in client.stdout.readline()
            (shim,) = psutil.Process(client.pid).children()
        finally:
            client.kill()
        wait_until(lambda: has_exited(shim.pid))
    assert is_running(shared)
