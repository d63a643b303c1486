"""Which repository a folder is in. The daemon may be on another machine, so clients find out.

Git's files are read directly: a hook has no time to start it, and it may not be installed.
"""

import os
import re

from homelore.schema.projects import plain_remote

_MOST_BYTES = 256 * 1024
_REMOTE_URL = re.compile(
    r"""
    ^ \s* \[ remote \s+ "(?P<name> [^"\n]* )" \]
    (?: (?! ^ \s* \[ ) [\s\S] )*?                       # The rest of its section,
    ^ [ \t]* url [ \t]* = [ \t]* "? (?P<url> [^"\s]+ )  # as far as its address.
    """,
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)


def locate(folder: str) -> tuple[str, str | None]:
    """The main checkout that a folder belongs to, and its remote, without credentials.

    A folder in no repository is its own root. So is one whose repository is a home folder.
    """
    root, home = os.path.normpath(folder), os.path.expanduser("~")
    while os.path.isabs(root) and root not in (os.path.dirname(root), home):
        if os.path.exists(dot_git := os.path.join(root, ".git")):
            common = _common_folder(dot_git)
            main, name = os.path.split(common)
            return main if name == ".git" else root, _remote(common)
        root = os.path.dirname(root)
    return folder, None


def _common_folder(dot_git: str) -> str:
    """In a worktree or a submodule, `.git` is a file that points at the real one."""
    own = dot_git
    if pointer := _text(dot_git).removeprefix("gitdir:").strip():
        own = os.path.join(os.path.dirname(dot_git), pointer)
    return os.path.normpath(os.path.join(own, _text(os.path.join(own, "commondir")).strip()))


def _remote(git_folder: str) -> str | None:
    urls = dict(_REMOTE_URL.findall(_text(os.path.join(git_folder, "config"))))
    return plain_remote(urls.get("origin") or next(iter(urls.values()), None))


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(_MOST_BYTES)
    except (OSError, ValueError):
        return ""
