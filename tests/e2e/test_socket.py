"""The daemon's socket, used well and badly."""

import json
import stat
import subprocess
import sys
from contextlib import suppress

import pytest

from homelore.client import connect, socket_path, stop_daemon
from homelore.errors import ForbiddenError, InvalidError, NotFoundError
from homelore.settings import load_settings
from tests.support.assistants import RawClient

STATUS = b'{"operation": "status"}'


def test_errors_keep_their_kind(shared):
    with connect(load_settings(db_path=shared.db_path, read_only=True)) as daemon:
        with pytest.raises(NotFoundError):
            daemon.call("levitate", {})
        with pytest.raises(ForbiddenError):
            daemon.call("remember", {"text": "Hello"})
        with pytest.raises(InvalidError, match="4 MiB"):
            daemon.call("recall", {"query": "x" * 5 * 2**20})
        with pytest.raises(InvalidError, match="UTF-8"):
            daemon.call("recall", {"query": "caf\udce9"})
        assert daemon.call("status", {})["socket"] == str(socket_path(shared))


def test_only_settings_that_were_chosen_and_differ_are_warned_of(shared):
    def warnings(**flags):
        with connect(load_settings(db_path=shared.db_path, **flags)) as daemon:
            return daemon.warnings

    assert warnings(embedder_backend="none", user="Kemi", timezone="Africa/Lagos") == []
    (warning,) = warnings(embedder_backend="builtin")
    assert "embedder.backend = 'none'" in warning and "homelore restart" in warning


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (b"nonsense", "can't be read"),
        (b'{"operation": "\xff"}', "can't be read"),
        (b"[1]", "not a JSON object"),
        (b'{"arguments": {}}', "operation"),
        (b'{"operation": "status", "arguments": 5}', "arguments"),
        (b"[" * 100_000, "32 levels"),
        (b"x" * 9 * 2**20, "4 MiB"),
    ],
    ids=["text", "bytes", "list", "unnamed", "mistyped", "deep", "huge"],
)
def test_a_bad_request_is_refused_and_the_next_is_served(shared, line, complaint):
    with RawClient(socket_path(shared)) as client:
        client.greet()
        assert complaint in client.ask(line)["error"]["message"]
        assert client.ask(STATUS)["result"]["running"]


def test_a_hello_may_hold_new_fields_but_must_come_first(shared):
    with RawClient(socket_path(shared)) as client:
        assert {"version", "pid", "settings"} <= client.greet(from_the_future=1).keys()
    with RawClient(socket_path(shared)) as client:
        assert "hello" in client.ask(STATUS)["error"]["message"]
        assert client.lines.read() == b""


def test_only_a_strictly_newer_version_may_replace_the_daemon(shared):
    with connect(shared) as daemon:
        before = daemon.call("status", {})
        with RawClient(socket_path(shared)) as rival:
            rival.greet(mode="replace", version=before["version"])
            assert rival.lines.read() == b""
        assert daemon.call("status", {})["pid"] == before["pid"]


def test_a_half_sent_request_is_not_performed(shared):
    with RawClient(socket_path(shared)) as client:
        client.greet()
        client.channel.sendall(b'{"operation": "remember", "arguments": {"text": "A quokka"}}')
    with connect(shared) as daemon:
        assert "quokka" not in json.dumps(daemon.call("recall", {"query": "quokka"})["result"])


def test_stalled_clients_hold_up_neither_others_nor_a_stop(settings):
    with connect(settings) as daemon:
        path = socket_path(settings)
        with RawClient(path), RawClient(path) as halfway, RawClient(path) as deaf:
            halfway.greet()
            halfway.channel.sendall(b'{"operation": "sta')
            deaf.greet()
            deaf.channel.settimeout(0.5)
            with suppress(TimeoutError):
                while True:  # Until the daemon, whose replies go unread, stops reading too.
                    deaf.channel.sendall((STATUS + b"\n") * 100)
            assert daemon.call("remember", {"text": "Life goes on"})["saved"]
            assert stop_daemon(settings)
    assert settings.db_path.with_suffix(".db.log").read_text().endswith("Stopped\n")


def test_every_file_is_owner_only_and_the_log_holds_no_text(shared):
    with connect(shared) as daemon:
        daemon.call("remember", {"text": "The safe's code is xylophone"})
        with pytest.raises(InvalidError):
            daemon.call("remember", {"text": "xylophone", "event_date": "xylophone"})
    files = {*shared.db_path.parent.iterdir(), socket_path(shared)}
    assert {file.suffix for file in files} >= {".db", ".lock", ".log", ".launcher", ".sock"}
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}
    assert "xylophone" not in shared.db_path.with_suffix(".db.log").read_text()


def test_a_warm_shim_imports_nothing_slow(tmp_path_factory):
    short = load_settings(db_path=tmp_path_factory.mktemp("s") / "f.db")
    connect(short).close()
    script = (
        "import sys; before = set(sys.modules); import shim; "
        "from homelore.settings import load_settings; "
        "assert shim.run(load_settings(db_path=sys.argv[1]), None) == 0; "
        "print(*set(sys.modules) - before)"
    )
    command = [sys.executable, "-c", script, str(short.db_path)]
    loaded = subprocess.run(command, input="", capture_output=True, text=True, check=True).stdout
    packages = {name.partition(".")[0] for name in loaded.split()}
    assert packages - sys.stdlib_module_names == {"shim", "homelore"}
    assert not packages & {"asyncio", "dataclasses", "logging", "subprocess", "tomllib", "typing"}
    stop_daemon(short)
