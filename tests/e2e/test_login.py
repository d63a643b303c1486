"""A laptop that is logged in, with a real daemon, shim and hook."""

import json

from tests.cli.command_line import as_json, homelore
from tests.support.connecting import listening


def test_a_laptop_uses_the_familys_server_and_never_its_own_database(
    hosted, family, settings, attach
):
    named = ("--db-path", str(settings.db_path))  # As `install` writes it.

    def hook(note):
        prompt = json.dumps({"prompt": f"remember: {note}"})
        return homelore("hook", "claude-code", "UserPromptSubmit", *named, stdin=prompt).stdout

    assistant = attach(*named)
    with listening(hosted) as server:
        homelore("login", server, "--token", "-", stdin=hosted.token(hosted.member("Ben")))
        homelore("remember", "The bins go out on Tuesday")
        assistant.call("remember", text="The spare key is under the fern")
        assert "Saved" in hook("The boiler is due in May")
        assert [memory["author"] for memory in family.call("recall")["result"]] == ["Ben"] * 3
        status = as_json("status")
        assert (status["server"], status["memories"]) == (server, 3) and status["pid"]

    assert "Nothing was saved" in homelore("remember", "Lost", status=1).stderr
    assert "Can't reach" in assistant.refusal("remember", text="Lost")
    assert "did not save" in hook("Lost")
    assert as_json("status", *named)["memories"] == 0
    homelore("logout")
    assert assistant.texts() == []
