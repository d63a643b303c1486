import json

from hypothesis import given
from hypothesis import strategies as st

from homelore.schema.members import member_id
from tests.support.histories import VIEWERS, answers, histories, live, new_family, seeded, take


def may_see(viewer, memory):
    """The rule as the manual gives it, apart from the code that enforces it."""
    if memory.note.private and memory.member != member_id(viewer.name):
        return False
    top_category = (memory.note.category or "").split("::")[0]
    return viewer.categories is None or top_category in viewer.categories


def without_scores(replies):
    return json.loads(json.dumps(replies), object_hook=lambda fields: fields | {"score": None})


@seeded
@given(histories, st.sampled_from(VIEWERS))
def test_what_is_purged_or_hidden_from_a_caller_might_never_have_been_saved(history, viewer):
    with new_family() as whole, new_family() as censored:
        taken = [(*outcome, whole.now) for outcome in live(whole, history)]
        visible = [m.id for m in whole.household.memories.values() if may_see(viewer, m)]

        twins = {}
        for step, target, touched, censored.now in taken:
            if touched in visible:
                twins[touched] = take(censored, step._replace(minutes_later=0), twins.get(target))

        expected = answers(censored, viewer, [twins[memory_id] for memory_id in visible])
        assert without_scores(answers(whole, viewer, visible)) == without_scores(expected)
