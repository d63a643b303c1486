import pytest

from homelore.client import wire
from homelore.client.jsonrpc import Envelope
from homelore.errors import HomeloreError, UsageError


@pytest.mark.parametrize("chunk_size", [1, 7, 1000])
def test_lines_are_the_same_however_the_stream_is_cut(chunk_size):
    stream = b"one\n\n" + b"x" * 10 + b"\n" + b"y" * 11 + b"\ntwo\nhalf"
    splitter = wire.LineSplitter(limit=10)
    lines = [
        line
        for start in range(0, len(stream), chunk_size)
        for line in splitter.feed(stream[start : start + chunk_size])
    ]
    marked = [None if isinstance(line, wire.Oversized) else line for line in lines]
    assert marked == [b"one", b"", b"x" * 10, None, b"two"]


@pytest.mark.parametrize(
    ("template", "request_id"),
    [
        (b'{"jsonrpc": "2.0", "id": 7, "params": {"id": "m1", "text": "%s"}}', 7),
        (b'{"params":{"id":"m1","text":"%s"},"id":"a\\"b","jsonrpc":"2.0"}', 'a"b'),
        (b'{"method": "note", "params": {"text": "%s", "id": "m1"}}', None),
    ],
)
def test_an_oversized_request_keeps_its_id_and_little_else(template, request_id):
    (line,) = wire.LineSplitter(limit=10_000).feed(template % (b"x" * 100_000) + b"\n")
    assert len(line) < 10_000
    assert Envelope(line).id == request_id


def test_errors_cross_the_wire_as_their_own_kind():
    with pytest.raises(UsageError, match="Mind the gap"):
        wire.decode(wire.encode(wire.error_message(UsageError("Mind the gap"))))
    with pytest.raises(HomeloreError, match="From a newer daemon"):
        wire.decode(b'{"error": {"code": "novel", "message": "From a newer daemon"}}')


def test_versions_compare_by_number():
    assert wire.is_newer("0.10.0", than="0.9.1")
    assert wire.is_newer("1.1.dev3", than="1.0")
    assert not wire.is_newer("1.0.0", than="1.0")
    assert not wire.is_newer("nonsense", than="0.1")
