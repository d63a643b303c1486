import pytest

from homelore.errors import InvalidError
from homelore.importers.formats import open_source
from homelore.importers.records import Record


@pytest.mark.parametrize(
    ("name", "start"), [("notes.txt", b"\xef\xbb\xbf\n"), ("NOTES.JSONL", b"a bad first line\n")]
)
def test_json_lines_is_known_by_content_or_by_suffix(tmp_path, name, start):
    (tmp_path / name).write_bytes(start + b'{"text": "fine"}')
    with open_source(str(tmp_path / name)) as (file, format):
        assert Record(2, {"text": "fine"}) in list(format.read(file))


@pytest.mark.parametrize(
    ("name", "cause"), [("a.csv", "file's format"), ("gone.jsonl", "No such file"), (".", "folder")]
)
def test_what_cannot_be_read_is_refused_with_the_cause(tmp_path, name, cause):
    (tmp_path / "a.csv").write_text("name,birthday\nMia,2018-06-12\n")
    with pytest.raises(InvalidError, match=cause), open_source(str(tmp_path / name)):
        pass
