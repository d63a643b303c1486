"""The plain TOML that most config files keep to. Importing `tomllib` would slow every hook."""

_KEY_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_-"
_BLANKS = " \t"


def read_plain(text: str) -> dict[str, object] | None:
    """What `tomllib.loads` would give, or None if the text needs `tomllib`, or may be invalid."""
    document: dict[str, object] = {}
    table = document
    for written in text.split("\n"):
        line = written.strip(_BLANKS)
        if not line.replace("\t", "").isprintable():
            return None
        if not line or line.startswith("#"):
            continue
        value: object
        if line.startswith("[") and line.endswith("]"):
            table = {}
            parent, key, value = document, line[1:-1], table
        else:
            key, _, spelled = (part.strip(_BLANKS) for part in line.partition("="))
            parent, value = table, _value(spelled)
        if value is None or not key or key.strip(_KEY_CHARACTERS) or key in parent:
            return None
        parent[key] = value
    return document


def _value(spelled: str) -> object:
    if spelled in ("true", "false"):
        return spelled == "true"
    if spelled.isascii() and spelled.isdigit() and len(spelled) < 10:
        return int(spelled) if spelled == str(int(spelled)) else None
    if spelled.startswith("[") and spelled.endswith("]"):
        items = [_string(item.strip(_BLANKS)) for item in spelled[1:-1].split(",")]
        return None if None in items else items
    return _string(spelled)


def _string(spelled: str) -> str | None:
    inside = spelled[1:-1]
    is_plain = spelled == f'"{inside}"' and '"' not in inside and "\\" not in inside
    return inside if is_plain else None
