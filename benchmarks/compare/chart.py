"""The README's chart: a panel of bars for each figure, each on a linear scale from zero."""

from collections.abc import Iterator
from html import escape

from benchmarks.compare.figures import OURS, PEER, Figures, shown

_PANELS = {
    "launch to tools/list, ms": "Launch to tools/list, daemon warm",
    "cold start to first recall, ms": "Launch to first answer, nothing running",
    "memory with five clients, MB": "Memory with five assistants",
    "recall p50, ms": "Recall, median",
}
_MARGIN, _PANEL_WIDTH, _PANEL_HEIGHT = 24, 396, 104
_LABEL_WIDTH, _LONGEST_BAR, _ROW = 116, 186, 24
# It brings its own background, so it can be read even where the page's theme isn't the system's.
_STYLE = """
text { font: 13px system-ui, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.title { font-size: 14px; font-weight: 600 } .quiet { fill: #59636e }
.card { fill: #ffffff; stroke: #d1d9e0 } .ours { fill: #1a7f64 } .peer { fill: #8c959f }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .quiet { fill: #9198a1 }
  .card { fill: #0d1117; stroke: #3d444d } .ours { fill: #3fc79a } .peer { fill: #656c76 }
}
"""


def chart(figures: Figures, size: int, peer_name: str) -> str:
    panels = [figure for figure in _PANELS if figures.get(figure, OURS, size) is not None]
    width = 2 * _PANEL_WIDTH + _MARGIN
    height = (len(panels) + 1) // 2 * _PANEL_HEIGHT + 2 * _MARGIN + 16
    caption = f"With {size:,} memories, over stdio MCP. Shorter is better."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width}" height="{height}" role="img">',
        f"<title>Homelore beside {escape(peer_name)}. {caption}</title>",
        f"<style>{_STYLE}</style>",
        f'<rect class="card" x="0.5" y="0.5" width="{width - 1}" height="{height - 1}" rx="8"/>',
    ]
    for number, figure in enumerate(panels):
        row, column = divmod(number, 2)
        left, top = _MARGIN + column * _PANEL_WIDTH, _MARGIN + row * _PANEL_HEIGHT
        parts += [
            f'<g transform="translate({left} {top})">',
            *_panel(figures, figure, size, {OURS: OURS, PEER: peer_name}),
            "</g>",
        ]
    parts += [_text(_MARGIN, height - _MARGIN, caption, "quiet"), "</svg>\n"]
    return "\n".join(parts)


def _panel(figures: Figures, figure: str, size: int, names: dict[str, str]) -> Iterator[str]:
    unit = figure.rpartition(", ")[2]
    bars = {each: value for each in names if (value := figures.get(figure, each, size))}
    yield _text(0, 14, _PANELS[figure], "title")
    for number, (product, value) in enumerate(bars.items()):
        top, length = 28 + number * _ROW, max(2, _LONGEST_BAR * value / max(bars.values()))
        yield _text(0, top + 13, names[product], "quiet")
        yield (
            f'<rect class="{"ours" if product == OURS else "peer"}" x="{_LABEL_WIDTH}" y="{top}" '
            f'width="{length:.1f}" height="17" rx="2"/>'
        )
        yield _text(_LABEL_WIDTH + length + 6, top + 13, f"{shown(value)} {unit}", "value")


def _text(x: float, y: float, words: str, style: str) -> str:
    return f'<text class="{style}" x="{x:.0f}" y="{y:.0f}">{escape(words)}</text>'
