import subprocess
import sys
from pathlib import Path

import pytest

import homelore
from homelore.errors import UsageError
from homelore.integrations import program


@pytest.fixture
def download(home, monkeypatch):
    archive = home / "Downloads/homelore.pyz"
    archive.parent.mkdir()
    archive.write_bytes(b"first")
    monkeypatch.setattr(homelore, "ARCHIVE", str(archive))
    return archive


def test_an_installed_command_is_absolute_and_runs():
    command = program.lasting_command()
    assert Path(command[0]).is_absolute()
    assert homelore.__version__ in subprocess.check_output([*command, "--version"], text=True)


def test_a_pyz_is_copied_once_replaced_by_another_and_removed(download, home):
    kept = home / ".local/share/homelore/homelore.pyz"
    python, file = program.lasting_command(dry_run=True)
    assert (file, kept.parent.exists()) == (str(kept), False)
    assert Path(python).is_relative_to(sys.base_prefix)

    assert program.lasting_command() == [python, file]
    written = kept.stat().st_ino
    program.lasting_command()
    assert (kept.stat().st_ino, program.copy_is_due()) == (written, False)

    download.write_bytes(b"later")
    program.lasting_command()
    assert kept.read_bytes() == b"later"

    assert program.remove_copy(dry_run=True) == program.remove_copy() == kept
    assert (program.remove_copy(), list(kept.parent.iterdir())) == (None, [])


@pytest.mark.parametrize(
    "place",
    [".cache/uv/archive-v0/a1", "Library/Caches/pipx/b2", "Downloads/app/.venv", "tagged/v0/c3"],
)
def test_a_temporary_environment_is_refused_with_the_cure(place, home, monkeypatch):
    (home / "tagged").mkdir()
    (home / "tagged/CACHEDIR.TAG").touch()
    monkeypatch.setattr(sys, "prefix", str(home / place))
    with pytest.raises(UsageError, match="uv tool install"):
        program.lasting_command()


def test_the_temporary_folder_is_refused_unless_the_home_is_in_it(tmp_path, monkeypatch):
    (tmp_path / "CACHEDIR.TAG").touch()  # uv marks every environment so, lasting or not.
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert program.lasting_command()
    monkeypatch.setenv("HOME", "/home/nobody-at-all")
    with pytest.raises(UsageError, match="may not last"):
        program.lasting_command()
