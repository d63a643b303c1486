import json

from homelore.cli.daemon_calls import Calls
from homelore.cli.main import main
from homelore.errors import StorageError
from homelore.schema.limits import LIST_ITEMS


def test_an_import_that_stops_partway_says_what_was_kept(tmp_path, monkeypatch, capsys):
    replies = [{"imported": LIST_ITEMS, "skipped": 0}]

    def fill_the_disk(*_):
        if replies:
            return replies.pop()
        raise StorageError("The disk is full.")

    monkeypatch.setattr(Calls, "call", fill_the_disk)
    file = tmp_path / "notes.jsonl"
    file.write_text("\n".join(json.dumps({"text": f"Note {n}"}) for n in range(LIST_ITEMS + 1)))
    assert main(["import", str(file)]) == 1
    said = capsys.readouterr().err
    assert "after saving 200 memories" in said
    assert "disk is full" in said
