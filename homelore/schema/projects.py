"""One spelling for a git remote, and one for a folder. Clients and the daemon share them."""

import posixpath
import re

_REMOTE = re.compile(
    r"""
    (?: [a-z][a-z0-9+.-]* :// (?: .*@ )? (?P<server> \[[^\]]+\] | [^/:@]+ ) (?: :\d* )? [/:]
      | (?: [^/]*@ )? (?P<ssh_host> [^/:@\s]{2,} ) : (?! // | \s )      # git@host:owner/repo
      | (?P<bare_host> [\w-]+ (?: \.[\w-]+ )+ ) /                       # host.org/owner/repo
    )
    (?P<path> [^?\#@]+ ) (?: [?\#].* )?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SIDE_DOOR = re.compile(r"^(?:www|ssh|altssh)\.(?=.*\.)")
_AZURE_FILLER = re.compile(r"^(dev\.azure\.com)(?:/v3)?(.*?)(?:/_git)?(/[^/]+)$")


def plain_remote(written: str | None) -> str | None:
    """host/owner/repo, with no scheme, user, password or port. None if it names no server."""
    found = _REMOTE.fullmatch((written or "").strip().lower())
    if found is None:
        return None
    host = _SIDE_DOOR.sub("", found["server"] or found["ssh_host"] or found["bare_host"])
    path = "/".join(filter(None, found["path"].split("/"))).removesuffix(".git").strip("/")
    return _AZURE_FILLER.sub(r"\1\2\3", f"{host}/{path}") if path else None


def plain_folder(written: str | None) -> str | None:
    """None unless it is a whole path, on whichever machine and system."""
    path = (written or "").strip().removeprefix("file://").replace("\\", "/")
    return posixpath.normpath(path) if re.match(r"/|~/|[A-Za-z]:/", path) else None
