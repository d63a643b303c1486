"""Two installations, one newer than the other, sharing a database."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import homelore
from homelore.client import connect, stop_daemon

NEWER = "99.0.0"


@pytest.fixture
def newer(tmp_path):
    """The environment of a copy of this installation that calls itself a later release."""
    source, root = Path(homelore.__file__).parents[1], tmp_path / "newer"
    shutil.copytree(source / "homelore", root / "homelore")
    for module in ("homelored.py", "shim.py"):
        shutil.copy(source / module, root)
    package = root / "homelore" / "__init__.py"
    package.write_text(package.read_text().replace(homelore.__version__, NEWER))
    return {"PYTHONPATH": str(root)}


def serving_version(settings):
    with connect(settings) as daemon:
        return daemon.call("status", {})["version"]


def test_a_newer_client_replaces_the_daemon_without_losing_a_call(attach, settings, newer):
    old = attach()
    assert serving_version(settings) == homelore.__version__
    saves = 0
    with ThreadPoolExecutor() as pool, connect(settings) as command:
        upgrade = pool.submit(attach, env=newer)
        while not upgrade.done():
            requests = [old.start("remember", text=f"Box {saves + n}") for n in range(5)]
            replies = [command.call("remember", {"text": f"Crate {saves}"})]
            replies += map(old.result, requests)
            assert not any(reply.get("duplicate") for reply in replies)
            saves += len(replies)
        status = command.call("status", {})
    assert (status["version"], status["memories"]) == (NEWER, saves)
    assert upgrade.result().texts("crate")


def test_old_clients_and_services_start_the_newest_code(foreground, settings, newer):
    foreground(**newer)
    stop_daemon(settings)
    assert serving_version(settings) == NEWER

    stop_daemon(settings)
    service = foreground()
    with connect(settings) as daemon:
        status = daemon.call("status", {})
    assert (status["version"], status["pid"]) == (NEWER, service.pid)

    stop_daemon(settings)
    shutil.rmtree(newer["PYTHONPATH"])
    assert serving_version(settings) == homelore.__version__
