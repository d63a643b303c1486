"""A page's Markdown as HTML. Raw HTML stays text, and no picture is fetched from anywhere."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markupsafe import Markup

from homelore.web.wording import address

_REFERENCE = re.compile(
    r"""
    \[\[ (?P<page> [^][|\n]{1,300} ) (?: \| (?P<words> [^][\n]{1,300} ) )? \]\]
    | \[\^ (?P<memory> [a-z][a-z0-9]{7} ) \]
    """,
    re.VERBOSE,
)


def _reference(state: StateInline, silent: bool) -> bool:
    """[[people/Mia|Mia]] links a page, and [^id] the note that a line came from."""
    found = _REFERENCE.match(state.src, state.pos, state.posMax)
    if not found or state.linkLevel:
        return False
    if not silent:
        link = state.push("link_open", "a", 1)
        if found["memory"]:
            link.attrs = {"href": f"/notes/{found['memory']}", "class": "cite"}
            words = "note"
        else:
            link.attrs = {"href": address("/page", path=found["page"])}
            words = found["words"] or found["page"].rpartition("/")[2]
        state.push("text", "", 0).content = words
        state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


def _fit_in(state: StateCore) -> None:
    """Headings go under the page's own, and a column's alignment would be an inline style."""
    for token in state.tokens:
        token.attrs.pop("style", None)
        if token.type.startswith("heading_"):
            token.tag = f"h{max(int(token.tag[1]), 3)}"


_MARKDOWN = MarkdownIt("js-default", {"html": False, "breaks": True}).disable("image")
_MARKDOWN.inline.ruler.before("link", "reference", _reference)
_MARKDOWN.core.ruler.push("fit_in", _fit_in)


def as_html(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))
