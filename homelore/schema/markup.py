"""The Markdown of pages and exports: links, citations, and keeping a note's words as text."""

import regex

LINK = regex.compile(r"(?<!\\)\[\[(?P<path>[^\[\]|\n]+)(?:\|(?P<label>[^\[\]\n]*))?\]\]")
CITATION = regex.compile(r"(?<!\\)\[\^(?P<id>[a-z][a-z0-9]{7})\](?!:)")

_MARKUP = regex.compile(r"[\\`*_\[\]<>#|~&$]|^[-+=]|(?<=^\d+)[.)]")


def as_text(text: str) -> str:
    """Whatever a note holds, it shows as typed, and is never taken for a heading, link or tag."""
    lines = (line.strip() for line in text.splitlines())
    return "\\\n".join(_MARKUP.sub(r"\\\g<0>", line) for line in lines if line)


def on_one_line(text: str) -> str:
    return as_text(" ".join(text.split()))
