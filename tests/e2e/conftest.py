import os
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack

import pytest

from homelore.client import connect
from homelore.settings import Settings, load_settings
from tests.support.assistants import HOMELORED, Assistant


@pytest.fixture
def settings() -> Settings:
    """This test's default database. Its daemon starts with the environment of that moment."""
    return load_settings()


@pytest.fixture(scope="module")
def shared(tmp_path_factory: pytest.TempPathFactory) -> Settings:
    """A running daemon for the tests of one module that don't disturb it."""
    settings = load_settings(db_path=tmp_path_factory.mktemp("shared") / "family.db")
    connect(settings).close()
    return settings


@pytest.fixture
def attach() -> Iterator[Callable[..., Assistant]]:
    """Launch `homelore serve` with these flags and shake hands with it."""
    with ExitStack() as launched:

        def launch(*flags: str, env: Mapping[str, str] | None = None) -> Assistant:
            assistant = launched.enter_context(Assistant(*flags, env=env))
            assistant.shake_hands()
            return assistant

        yield launch


@pytest.fixture
def foreground() -> Iterator[Callable[..., subprocess.Popen[str]]]:
    """Run `homelored` as a service would, and wait until it says that it serves."""
    with ExitStack() as launched:

        def launch(**env: str) -> subprocess.Popen[str]:
            daemon = subprocess.Popen(
                HOMELORED, env={**os.environ, **env}, stderr=subprocess.PIPE, text=True
            )
            launched.enter_context(daemon)
            launched.callback(daemon.kill)
            assert daemon.stderr
            assert any(" serves " in line for line in daemon.stderr)
            return daemon

        yield launch
