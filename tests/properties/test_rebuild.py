from hypothesis import given
from hypothesis import strategies as st

from tests.support.histories import VIEWERS, answers, histories, live, new_family, seeded

DERIVED = ["words", "readings", "vectors", "extractions", "summaries", "models"]


@seeded
@given(histories, st.sampled_from(VIEWERS), st.booleans())
def test_a_rebuild_answers_as_the_saves_one_by_one_did(history, viewer, remote):
    with new_family(remote=remote) as family:
        ids = list(dict.fromkeys(touched for *_, touched in live(family, history) if touched))
        expected = answers(family, viewer, ids)

        family.call("reindex", full=True)
        family.catch_up()
        assert answers(family, viewer, ids) == expected, "after reindex"

        family.reopen()
        assert answers(family, viewer, ids) == expected, "after reopening"

        family.reopen(*(f"DROP TABLE {table}" for table in DERIVED))
        family.catch_up()
        assert answers(family, viewer, ids) == expected, "from the log alone"
