import anyio
import pytest

from homelore.errors import HomeloreError
from homelore.operations.memories import remember
from homelore.transports.calls import call


def test_a_fault_after_a_save_neither_denies_it_nor_quotes_it(family, monkeypatch):
    def fail(memory, *_):
        raise ValueError(memory.note.text)

    monkeypatch.setattr(remember, "understood", fail)
    with pytest.raises(HomeloreError, match="may or may not have taken effect") as failed:
        anyio.run(call, family.caller(), "remember", {"text": "The present is a kayak"})
    assert "kayak" not in str(failed.value)
    assert family.call("status")["memories"] == 1
