import tomllib

from hypothesis import given, settings
from hypothesis import strategies as st

from homelore.integrations.own_config import example_config
from homelore.schema.plain_toml import read_plain

KEYS = ["a", "b-1", "a.b", '"a"', "A", "a b", ""]
VALUES = [
    *('"x"', '""', '"', '"a\\n"', '"a" # "b"', '"Zoë = #"', '"\x7f"', '"""', "'x'", '"a\tb"'),
    *("true", "True", "0", "07", "12", "1.5", "٣", ""),
    *("[]", '["a", "b"]', '["a,b"]', '["a",]', '["a" "b"]', "[1]"),
]
keys = st.sampled_from(KEYS)
lines = st.one_of(
    st.builds("{} = {}".format, keys, st.sampled_from(VALUES)),
    st.builds("[{}]".format, keys),
    st.sampled_from(["", "# note", " \t", "#\x01", "a", "[[a]]", "\r", "\xa0"]),
)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(lines, max_size=4).map("\n".join))
def test_whatever_it_reads_it_reads_as_tomllib_does(text):
    if (document := read_plain(text)) is not None:
        assert repr(document) == repr(tomllib.loads(text))


def test_it_reads_what_install_writes():
    text = example_config({"user": "Zoë", "hooks.record": ["codex", "cursor"]})
    assert read_plain(text) == tomllib.loads(text)
