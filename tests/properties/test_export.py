from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.histories import VIEWERS, answers, histories, live, new_family, seeded
from tests.support.importing import export_to, import_file


@settings(seeded, max_examples=8)
@given(histories, st.sampled_from(VIEWERS[:2]), st.integers(0, 30))
def test_an_export_gives_its_member_the_same_answers_in_an_empty_file(
    tmp_path, history, viewer, cut
):
    with new_family() as old, new_family() as new:
        ids = list(dict.fromkeys(touched for *_, touched in live(old, history) if touched))
        whole = export_to(tmp_path / "whole.jsonl", old, viewer.caller(old))
        lines = whole.read_text().splitlines(keepends=True)
        (tmp_path / "cut.jsonl").write_text("".join(lines[: min(cut + 1, len(lines) - 1)]))

        assert import_file(new, tmp_path / "cut.jsonl").failed == 1, "an interrupted import"
        assert not import_file(new, whole).errors
        new.now = old.now
        new.catch_up()
        expected = answers(old, viewer, ids)
        assert answers(new, viewer, ids) == expected
        assert import_file(new, whole).imported == 0
        new.reopen()
        assert answers(new, viewer, ids) == expected, "after reopening"
        again = export_to(tmp_path / "again.jsonl", new, viewer.caller(new))
        assert again.read_text().splitlines(keepends=True)[1:] == lines[1:]
