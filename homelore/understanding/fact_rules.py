from collections.abc import Iterator

from homelore.schema.notes import Fact
from homelore.understanding.sketch import Sketch


def read_facts(sketch: Sketch) -> Iterator[Fact]:
    yield from ()
