import json
import os

import pytest

from homelore.importers import transcripts
from homelore.importers.transcripts import read_transcript


def user(content, **more):
    return json.dumps({"type": "user", "message": {"content": content}, **more})


@pytest.fixture
def read(tmp_path):
    def read(*lines):
        (tmp_path / "transcript").write_text("\n".join(lines))
        return [(said.role, said.text) for said in read_transcript(tmp_path / "transcript")]

    return read


def test_only_what_the_user_typed_is_read(read):
    assert read(
        user("<system-reminder>a</system-reminder>Hello<system-reminder>b</system-reminder>"),
        user("<command-name>/clear</command-name>"),
        user([{"type": "text", "text": "[Request interrupted by user]"}]),
        *(user("Not typed", **{flag: True}) for flag in ("isMeta", "isSidechain")),
    ) == [("user", "Hello")]


def test_bad_lines_cost_no_good_ones(read, monkeypatch):
    monkeypatch.setattr(transcripts, "LONGEST_RECORD_BYTES", 500)
    odd = ["5", "[]", '{"type": []}', '{"type": "event_msg"}', user([None, {"text": 5}])]
    assert read(user("huge " * 500), *odd, user("Hello"), user("Torn")[:-3]) == [("user", "Hello")]


def test_older_codex_lines(read):
    line = {"type": "event_msg", "payload": {"type": "agent_message", "message": "Hi"}}
    assert read(json.dumps(line)) == [("assistant", "Hi")]


def test_what_an_editor_puts_before_a_codex_prompt_is_dropped(read):
    sent = "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nHi\n"
    line = {"type": "event_msg", "payload": {"type": "user_message", "message": sent}}
    assert read(json.dumps(line)) == [("user", "Hi")]


def test_gemini_in_one_document_or_with_a_line_written_again(read):
    reply = {"id": "1", "type": "gemini", "content": "Hi"}
    assert read(json.dumps({"messages": [reply]}, indent=2)) == [("assistant", "Hi")]
    assert read(json.dumps(reply), json.dumps(reply | {"tokens": 9})) == [("assistant", "Hi")]


def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert list(read_transcript(tmp_path / "pipe")) == []
