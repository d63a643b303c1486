"""The golden questions, with the real model. Each floor is a case or two under today's figure."""

import pytest

from tests.cli.command_line import as_json

# With the assistant's structure, and from the text alone.
FLOORS = {
    "recall hit@1": (0.75, 0.50),
    "recall hit@5": (0.88, 0.80),
    "latest hit@1": (0.85, 0.50),
    "stale marked": (0.90, 0.70),
    "current unmarked": (1.00, 0.75),
    "as_of hit@1": (1.00, 0.75),
    "unanswerable flagged": (0.30, 0.30),
    "right answers trusted": (0.85, 0.85),
    "profile right": (1.00, 0.80),
    "dates found": (1.00, 0.90),
    "dates right": (1.00, 1.00),
    "ages given": (1.00, 0.90),
    "reflect evidence": (0.75, 0.75),
}


@pytest.mark.parametrize("text_only", [False, True], ids=["told", "text"])
def test_no_figure_falls_below_its_floor(real_model, text_only):
    figures = as_json("eval", *["--text-only"] * text_only)["figures"]
    scores = {name: figures[name]["score"] for name in FLOORS}
    assert {name: score for name, score in scores.items() if score < FLOORS[name][text_only]} == {}
