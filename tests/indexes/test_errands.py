"""Work that a save would like done first."""

from homelore.indexes.pacing.errands import MOST_AT_ONCE, Errands


def test_only_so_many_run_at_once_and_a_failure_frees_its_place():
    errands, begun = Errands(), []
    errands.patience_seconds = 60

    def begin_another_and_fail():
        begun.append(True)
        errands.run(begin_another_and_fail)
        raise OSError

    for round_ in (1, 2):
        errands.run(begin_another_and_fail)
        assert len(begun) == round_ * MOST_AT_ONCE
