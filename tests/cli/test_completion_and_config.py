import re
import shutil
import subprocess

import pytest

from homelore.settings import SETTINGS, load_settings
from tests.cli.command_line import homelore

ASK_BASH = """
    source "$1"; COMP_WORDS=(homelore "${@:2}"); COMP_CWORD=$(($# - 1))
    _shtab_homelore 2>/dev/null; echo "${COMPREPLY[@]}"
"""


def script_for(shell, folder):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    script = folder / "script"
    script.write_text(homelore("completion", shell).stdout, encoding="utf-8")
    return script


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_shell_accepts_its_script(shell, tmp_path):
    subprocess.run([shell, "-n", script_for(shell, tmp_path)], check=True)


def test_bash_completes_commands_flags_and_clients(tmp_path):
    script = script_for("bash", tmp_path)
    if subprocess.run(["bash", "-c", "type mapfile"], capture_output=True).returncode:
        pytest.skip("this bash is older than version 4")
    for words, expected in [
        (["unin"], "uninstall"),
        (["recall", "--thr"], "--threshold"),
        (["install", "cursor", "wind"], "windsurf"),
    ]:
        offered = subprocess.check_output(["bash", "-c", ASK_BASH, "-", script, *words], text=True)
        assert offered.split() == [expected]


def test_the_example_config_changes_nothing_and_shows_the_true_defaults(machine, monkeypatch):
    monkeypatch.delenv("HOMELORE_EMBEDDER_BACKEND")
    example, defaults = machine.run("config"), vars(load_settings())
    assert all(setting.variable in example for setting in SETTINGS if setting.key != "config")
    machine.write(".config/homelore/config.toml", example)
    assert vars(load_settings()) == defaults

    machine.write(".config/homelore/config.toml", re.sub(r'(?m)^#(?=\w+ = (?!""))', "", example))
    switched_on = load_settings()
    assert {"db_path", "read_only", "daemon_idle_seconds"} <= switched_on.chosen
    assert vars(switched_on) | {"chosen": set()} == defaults


def test_fish_does_not_describe_each_client_by_the_list_of_all(machine):
    assert "claude-code, " not in machine.run("completion", "fish")
