"""First starts: races, odd machines, stalled downloads and files that must be refused."""

import socket
import sqlite3
import subprocess
from contextlib import ExitStack, closing

import psutil
import pytest

from homelore.client import connect, is_running, socket_path, stop_daemon
from homelore.errors import HomeloreError, StorageError, UnavailableError, UsageError
from homelore.household import Household
from homelore.settings import load_settings
from tests.support.assistants import HOMELORED, Assistant
from tests.support.daemons import PATIENCE_SECONDS


def test_first_start_race_leaves_one_daemon_and_no_noise_on_stdout(settings):
    with ExitStack() as stack:
        assistants = [stack.enter_context(Assistant()) for _ in range(4)]
        for number, assistant in enumerate(assistants):
            assistant.shake_hands()
            assistant.call("remember", text=f"Runner {number} arrived")
        for assistant in assistants:
            assert len(assistant.texts("runner")) == 4
            assert not psutil.Process(assistant.process.pid).children()
            assert assistant.finish() == 0
            assert assistant.unclaimed_replies() == []
            assert assistant.stderr() == ""
    assert is_running(settings)
    assert settings.db_path.with_suffix(".db.log").read_text().count(" serves ") == 1


def test_slow_first_start_a_stalled_download_holds_up_nothing(attach, settings, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE_SECONDS)
        monkeypatch.setenv("HOMELORE_EMBEDDER_BACKEND", "builtin")
        monkeypatch.setenv(
            "HOMELORE_EMBEDDER_DOWNLOAD_URL", f"http://127.0.0.1:{server.getsockname()[1]}"
        )
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assistant = attach()
        assistant.call("remember", text="Mia's teacher is Mr Okafor")
        with server.accept()[0]:
            assert "recall" in assistant.tools()
            assistant.call("remember", text="The bins go out on Tuesday")
            assert assistant.texts("teacher")[0] == "Mia's teacher is Mr Okafor"
            with connect(settings) as daemon:
                assert daemon.call("status", {})["pending"] == 2
            assert stop_daemon(settings)
    assert settings.db_path.with_suffix(".db.log").read_text().endswith("Stopped\n")


def test_odd_machine_a_long_home_with_spaces_and_an_ascii_locale(attach, tmp_path, monkeypatch):
    home = tmp_path / "Zoë's 100% home" / ("long " * 30).strip()
    home.mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    odd = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    text = "Zoë drew 美咲 a 🦕\r\nwith\u2028two lines"
    assistant = attach(env=odd)
    assistant.call("remember", text=text)
    assert assistant.texts("drew") == [text]
    settings = load_settings()
    with connect(settings, start=False) as daemon:
        status = daemon.call("status", {})
    assert (status["memories"], status["db_path"]) == (1, str(settings.db_path))
    assert len(bytes(socket_path(settings))) <= 103


def test_every_path_to_a_file_leads_to_its_one_daemon(tmp_path, monkeypatch):
    (tmp_path / "link.db").symlink_to("real/family.db")
    monkeypatch.chdir(tmp_path)
    with connect(load_settings(db_path="link.db")) as daemon:
        pid = daemon.call("status", {})["pid"]
    with connect(load_settings(db_path=tmp_path / "real" / "family.db"), start=False) as daemon:
        assert daemon.call("status", {})["pid"] == pid
    second = subprocess.run([*HOMELORED, "--db-path", "link.db"], capture_output=True, text=True)
    assert second.returncode == 1
    assert "already serving" in second.stderr


def _write_text(path):
    path.write_text("Dear diary,\n" * 100)


def _write_other_database(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE recipes (name)")


def _write_newer_format(path):
    Household(path).close()
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 9999")


@pytest.mark.parametrize("write", [_write_text, _write_other_database, _write_newer_format])
def test_a_file_that_is_not_ours_is_refused_and_left_untouched(tmp_path, write):
    path = tmp_path / "family.db"
    write(path)
    before = path.read_bytes(), path.stat().st_mode, path.stat().st_mtime_ns
    with pytest.raises(StorageError, match=r"family\.db"):
        connect(load_settings(db_path=path))
    assert (path.read_bytes(), path.stat().st_mode, path.stat().st_mtime_ns) == before
    assert not list(tmp_path.glob("family.db-*"))


def test_a_folder_is_refused_with_the_reason_on_the_shims_stderr(tmp_path):
    with Assistant("--db-path", str(tmp_path)) as assistant:
        assert assistant.finish() == 1
        assert "is a folder" in assistant.stderr()


def test_a_setting_that_only_the_daemon_finds_wrong_reaches_the_client(settings, monkeypatch):
    monkeypatch.setenv("HOMELORE_DAEMON_IDLE_SECONDS", "soon")
    with pytest.raises(UsageError, match="HOMELORE_DAEMON_IDLE_SECONDS is 'soon'"):
        connect(settings)


def test_a_broken_installation_says_what_is_broken(settings, tmp_path, monkeypatch):
    (tmp_path / "anyio.py").write_text("raise ImportError('anyio is damaged')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(HomeloreError, match="anyio is damaged"):
        connect(settings)


def test_looking_starts_nothing_and_creates_nothing(settings, home):
    with pytest.raises(UnavailableError, match="No daemon is running"):
        connect(settings, start=False)
    assert not is_running(settings)
    assert not stop_daemon(settings)
    assert not list(home.iterdir())
