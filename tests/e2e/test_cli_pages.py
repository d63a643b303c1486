"""Pages and projects from the command line, as real processes against a real daemon."""

import json
import re
import shlex
from pathlib import Path

from tests.cli.command_line import HOMELORE, as_json, homelore


def test_a_page_is_edited_found_by_a_hook_and_exported_for_obsidian(tmp_path):
    homelore("remember", "My daughter Mia is allergic to kiwi", "--tag", "con")
    homelore("project", "add", "Tree: house", str(tmp_path))
    path = "areas/tree: house"
    homelore("page", "write", path, stdin="For [[people/mia]], not [[../x]]\n")
    homelore("page", "edit", path, VISUAL="echo 'Buy larch' >>")

    meanwhile = shlex.join([HOMELORE, "page", "append", path, "And nails"])
    editor = {"VISUAL": f"{meanwhile}; echo Mine >", "TMPDIR": str(tmp_path)}
    refused = homelore("page", "edit", path, status=1, **editor)
    assert Path(re.search(r"is in (\S+)\.", refused.stderr)[1]).read_text() == "Mine\n"
    assert as_json("page", "read", path)["written"].endswith("Buy larch\n\nAnd nails")

    event = json.dumps({"cwd": str(tmp_path / "roof")})
    assert "Buy larch" in homelore("hook", "codex", "SessionStart", stdin=event).stdout

    homelore("page", "export", str(vault := tmp_path / "vault"))
    files = {str(file.relative_to(vault)): file.read_text() for file in vault.rglob("*.md")}
    assert "For [[people/Mia|mia]], not [[../x]]" in files["areas/Tree house.md"]
    assert re.search(r"^\[\^\w{8}\]: .*allergic to kiwi", files["topics/_con.md"], re.MULTILINE)
    links = {link for text in files.values() for link in re.findall(r"\[\[([^\]|]+)\|", text)}
    assert {f"{link}.md" for link in links} == files.keys() - {"Home.md"}
