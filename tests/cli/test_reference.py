import runpy
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("name", ["commands.md", "tools.md"])
def test_the_reference_pages_are_current(name):
    generate = runpy.run_path(str(DOCS / "generate.py"))["PAGES"][name]
    current = (DOCS / name).read_text(encoding="utf-8") == generate()
    assert current, f"docs/{name} is stale. Run: uv run python docs/generate.py"
