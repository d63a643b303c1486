"""Attributes in a sentence. Most are nouns, but "lives in" and "allergies" take no "is"."""

_PREPOSITIONS = ("in", "at", "to", "of", "for", "with", "on", "by", "from")


def is_singular_noun(attribute: str) -> bool:
    last = attribute.lower().rpartition(" ")[2]
    inflected = last.endswith("s") and not last.endswith(("ss", "us", "is"))
    return not (inflected or last in _PREPOSITIONS)


def whose(entity: str, attribute: str) -> str:
    """What goes before a colon and a value: "Mia's shoe size", or "Sam, lives in"."""
    return f"{entity}'s {attribute}" if is_singular_noun(attribute) else f"{entity}, {attribute}"
