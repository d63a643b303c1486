from itertools import islice

from benchmarks.lifetime import PROFILED, WINDOWS, Lifetime
from benchmarks.lifetime.notes import SMALLEST
from tests.support.family import Family


def test_a_seed_always_gives_the_same_notes_and_another_gives_others() -> None:
    notes = list(Lifetime(300).memories())

    assert len(notes) == 300
    assert notes == list(Lifetime(300).memories()) != list(Lifetime(300, seed=1).memories())


def test_the_cast_grows_with_the_notes() -> None:
    def names(size: int) -> int:
        notes = Lifetime(size).memories()
        return len({each["name"] for note in notes for each in note.get("entities", ())})

    assert names(3_000) > 2 * names(300)


def test_more_notes_leave_the_fixed_answers_the_same_size(family: Family) -> None:
    def sizes() -> list[dict[str, int]]:
        answers = [
            *(family.call("profile", name=name) for name in PROFILED),
            *(family.call("upcoming_dates", **window) for window in WINDOWS),
        ]
        return [
            {key: len(part) for key, part in each.items() if type(part) is list} for each in answers
        ]

    lifetime = Lifetime(SMALLEST)
    records = [{"line": line, "fields": note} for line, note in enumerate(lifetime.memories(), 1)]
    family.call("import", records=records)
    before = sizes()
    dated = (
        note
        for note in lifetime.fresh_notes()
        if "birthday" in note["text"] or "expires" in note["text"]
    )
    for note in islice(dated, 60):
        family.call("remember", **note)

    assert [each.get("memories") or each["result"] for each in before] == [20] * 4 + [4] * 2
    assert sizes() == before
