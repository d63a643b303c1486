"""The real start-up code, around a stand-in for Homelore that is small enough to unpack at once."""

import os
import subprocess
import sys

import pytest

from bootstrap import targets
from bootstrap.start import MARKER
from build_zipapp import Target, require_working, this_target, write_archive

STAND_IN = """
import importlib.util, sys, homelore

def main():
    print(homelore.NAME, homelore.ARCHIVE, importlib.util.find_spec("pytest"), sep="|", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def release(tmp_path):
    def build(name, target=None):
        tree = tmp_path / name
        (tree / "homelore/cli").mkdir(parents=True, exist_ok=True)
        (tree / "homelore/__init__.py").write_text(f"NAME = {name!r}")
        (tree / "homelore/cli/main.py").write_text(STAND_IN)
        (tree / "homelored.py").write_text(STAND_IN)
        for number in range(200):  # Enough that racing starts overlap.
            (tree / f"{number}.txt").write_text(name)
        write_archive(tree, target or this_target(), tmp_path / f"{name} 100%.pyz")
        return tmp_path / f"{name} 100%.pyz"

    return build


@pytest.fixture
def unpacked(home):
    return lambda: sorted(home.glob(".cache/homelore/unpacked/*/"))


def launch(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, *arguments], text=True, **pipes)


def run(*arguments):
    process = launch(*arguments)
    output, complaint = process.communicate()
    assert (process.returncode, complaint) == (0, "")
    return output.strip().split("|")


def refusal(archive):
    process = launch(archive)
    output, complaint = process.communicate()
    assert (process.returncode, output) == (1, "")
    assert "Traceback" not in complaint
    return complaint


def test_it_knows_its_real_file_and_sees_no_other_package(release, tmp_path):
    archive = release("one")
    (tmp_path / "link").symlink_to(archive)
    assert run(tmp_path / "link") == ["one", str(archive), "None"]


def test_racing_starts_all_succeed(release, unpacked):
    archive = release("one")
    racers = [launch(archive) for _ in range(6)]
    assert {racer.communicate() for racer in racers} == {(f"one|{archive}|None\n", "")}
    [folder] = unpacked()
    assert len(list(folder.glob("*.txt"))) == 200


def test_it_unpacks_once_and_again_after_an_interruption(release, unpacked):
    archive = release("one")
    run(archive)
    [folder] = unpacked()
    (folder / "7.txt").write_text("")
    run(archive)
    assert (folder / "7.txt").read_text() == ""

    (folder / MARKER).unlink()
    run(archive)
    assert (folder / "7.txt").read_text() == "one"


def test_an_old_version_is_cleared_but_not_while_it_runs(release, unpacked, monkeypatch):
    with launch(release("old")) as old:
        assert old.stdout.readline().startswith("old")
        new = release("new")
        run(new)
        assert len(unpacked()) == 2
    monkeypatch.setenv("PYTHONPATH", str(new))
    assert run("-P", "-m", "homelored")[0] == "new"
    assert [(folder / "0.txt").read_text() for folder in unpacked()] == ["new"]

    (unpacked()[0].parent / "interrupted").mkdir()
    run(release("newer"))
    assert [(folder / "0.txt").read_text() for folder in unpacked()] == ["newer"]


def test_the_same_files_give_the_same_bytes(release, tmp_path):
    first = release("one").read_bytes()
    for path in (tmp_path / "one").rglob("*.*"):
        path.chmod(0o600)
        os.utime(path, (1e9, 1e9))
    write_archive(tmp_path / "one", this_target(), tmp_path / "again.pyz")
    assert (tmp_path / "again.pyz").read_bytes() == first


def test_a_damaged_file_says_so(release, unpacked):
    archive = release("one")
    archive.write_bytes(archive.read_bytes().replace(b"199.txt", b"xxx.txt"))
    assert "is damaged. Download it again" in refusal(archive)
    assert unpacked() == []


def test_a_cache_that_cannot_be_written_names_the_cure(release, home, tmp_path, monkeypatch):
    (home / ".cache").touch()
    assert "XDG_CACHE_HOME" in refusal(release("one"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "other cache"))
    assert run(release("one"))[0] == "one"


@pytest.mark.parametrize("other", [{"python": "3.99"}, {"platform": "linux-riscv64"}])
def test_the_wrong_file_names_the_right_one(release, unpacked, other):
    archive = release("one", Target(**this_target()._asdict() | other))
    assert f"Get homelore-{this_target()}.pyz" in refusal(archive)
    assert unpacked() == []


def test_the_wrong_file_fails_no_hook(release):
    hook = launch(release("one", this_target()._replace(python="3.99")), "hook", "codex", "Stop")
    assert "Get homelore-" in hook.communicate()[1]
    assert hook.returncode == 0


def test_the_build_keeps_no_file_that_fails_to_run(release, tmp_path):
    archive = release("one")
    require_working(archive)
    (tmp_path / "one/homelore/cli/main.py").write_text("import homelore.left_out")
    write_archive(tmp_path / "one", this_target(), archive)
    with pytest.raises(SystemExit, match="left_out"):
        require_working(archive)
    assert not archive.exists()


@pytest.mark.parametrize(
    ("running_on", "advice"),
    [
        ("macos-arm64-py3.9", "Install Python 3.14 and get homelore-macos-arm64-py3.14.pyz"),
        ("linux-x86_64-py3.13t", "Or run this one with python3.11"),
        ("win32-unknown-py3.12", "There are files only for linux-x86_64"),
    ],
)
def test_where_no_file_fits_it_says_what_would(running_on, advice):
    assert advice in targets.explain_mismatch("linux-x86_64-py3.11", running_on)
