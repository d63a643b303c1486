"""Short ways to read and write pages in a test."""


def read(family, path, **arguments):
    return family.call("page_read", path=path, **arguments)


def written(family, path, **arguments):
    return read(family, path, whole=True, **arguments).get("written", "")


def write(family, path, text, **arguments):
    """Over whatever is there. Returns the entry."""
    version = read(family, path, **arguments)["version"]
    return family.call("page_write", path=path, text=text, version=version, **arguments)["entry"]


def paths(family, **arguments):
    return [page["path"] for page in family.call("pages", **arguments)["result"]]


def introduce(family, name, **arguments):
    person = {"name": name, "type": "person"}
    return family.say(f"{name} came to tea", entities=[person], **arguments)


def erik(family, **fields):
    return family.caller(name="Erik", member="member:erik", **fields)
