import socket

import pytest

from tests.cli.command_line import as_json, homelore, write_lines


def stored():
    return sorted(memory["text"] for memory in as_json("list", "--limit", "200")["result"])


def test_bad_lines_are_named_and_the_mended_file_doubles_nothing(tmp_path):
    fed, last = {"text": "Fed the cat"}, {"text": "Last"}
    file = write_lines(
        tmp_path / "notes.jsonl",
        fed,
        '{"text": "Fed',
        "",
        {"text": "Vet", "priority": 9},
        fed,
        last,
    )
    done = homelore("import", file, status=1)
    assert f"{file}, line 2: Not valid JSON" in done.stderr
    assert "priority" in done.stderr.partition(f"{file}, line 4: ")[2]
    assert stored() == ["Fed the cat", "Fed the cat", "Last"]

    mended = write_lines(tmp_path / "mended.jsonl", fed, fed, {"text": "Vet"}, fed, last)
    report = as_json("import", mended)
    assert (report["imported"], report["skipped"], report["failed"]) == (2, 3, 0)
    assert stored() == ["Fed the cat"] * 3 + ["Last", "Vet"]


def test_dry_run_author_and_again(tmp_path):
    file = write_lines(tmp_path / "notes.jsonl", {"text": "One"}, {"text": "Two", "author": "Ana"})
    assert "Would import 2 memories" in homelore("import", file, "--dry-run").stdout
    assert stored() == []
    homelore("import", file, "--author", "Erik")
    authors = {memory["text"]: memory["author"] for memory in as_json("list")["result"]}
    assert authors == {"One": "Erik", "Two": "Ana"}
    assert as_json("import", file, "--author", "Erik", "--again")["imported"] == 2


def test_standard_input_may_hold_many_batches():
    lines = "".join(f'{{"text": "Note {number}"}}\r\n' for number in range(450))
    report = as_json("import", "-", stdin=f"\ufeff{lines}oops", status=1)
    assert report["imported"] == as_json("status")["memories"] == 450
    assert [(e["file"], e["line"]) for e in report["errors"]] == [("standard input", 451)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.pdf", "%PDF-1.7", "format"), ("a.jsonl", " ", "no memories")],
)
def test_a_file_that_yields_nothing_is_an_error_but_others_go_in(tmp_path, name, content, cause):
    bad = write_lines(tmp_path / name, content)
    assert cause in homelore("import", bad, status=1).stderr
    assert not as_json("status")["running"]
    homelore("import", bad, write_lines(tmp_path / "good.jsonl", {"text": "Fine"}), status=1)
    assert stored() == ["Fine"]


def test_with_no_model_to_be_had_all_is_saved_and_the_backlog_shows(tmp_path, monkeypatch):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        monkeypatch.delenv("HOMELORE_EMBEDDER_BACKEND")
        address = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        monkeypatch.setenv("HOMELORE_EMBEDDER_DOWNLOAD_URL", address)
        done = homelore("import", write_lines(tmp_path / "a.jsonl", {"text": "A red kayak"}))
        assert "word search works" in done.stderr
        assert "red kayak" in homelore("recall", "kayak").stdout
        assert "failing" in homelore("status").stdout
        homelore("stop")
    assert as_json("status")["pending"] == 1


def test_an_export_piped_into_another_database_keeps_its_ids(tmp_path):
    table = tmp_path / "list.csv"
    table.write_bytes("Name;Birthday\r\nZoë;03/04/2015\r\n".encode("windows-1252"))
    assert "--day-first" in homelore("import", table, status=1).stderr
    homelore("import", table, "--day-first", "--encoding", "windows-1252")
    other = ("--db-path", str(tmp_path / "other.db"))
    homelore("import", "-", *other, stdin=homelore("export").stdout)
    assert as_json("list", *other) == as_json("list")
    assert stored() == ["Zoë's birthday: 3 April 2015."]
