"""Writing other programs' files, and keeping what is needed to take a change back.

Backups are in a folder of our own, so that no dotfiles repository gains a copy of its secrets.
There, `NAME.original` is a file as it was before `install` first changed it, `NAME.previous` is
how it was before the latest change, and an empty `NAME.made` marks a file or folder that we made.
"""

import hashlib
import os
import stat
from pathlib import Path

from homelore.client.writing import write_atomically
from homelore.integrations.clients import folder_from
from homelore.integrations.drafts import ConfigError, Draft, content_of


def backup_folder() -> Path:
    return folder_from("XDG_STATE_HOME", ".local/state") / "homelore" / "backups"


def original_of(path: Path) -> Draft:
    """The file as it was before `install`. Where that is not known, no file."""
    return Draft(path, content_of(_record(path, "original")))


def was_made_by_us(path: Path) -> bool:
    return _record(path, "made").exists()


def forget_original(path: Path) -> None:
    for kind in ("original", "made"):
        _record(path, kind).unlink(missing_ok=True)


def require_writable(draft: Draft) -> None:
    """A rename would replace even a file that its owner has made read-only."""
    if draft.before is not None and not draft.path.stat().st_mode & stat.S_IWUSR:
        raise ConfigError(f"{draft.path} is read-only. Make it writable, or edit it by hand.")


def save(draft: Draft, *, keep_original: bool) -> None:
    """Write the draft, or delete its file. A symlink stays, and its target changes."""
    require_writable(draft)
    target, content = Path(os.path.realpath(draft.path)), draft.after
    try:
        if draft.before is not None:
            _keep(draft.path, "previous", draft.before)
        if keep_original:
            _keep_original(draft)
        if content_of(target) != draft.before:  # An open assistant may write its own config.
            raise ConfigError(f"{draft.path} changed just now. Run the command again.")
        if content is None:
            target.unlink()
            _remove_empty_folders_above(draft.path)
        else:
            write_atomically(target, content)
    except OSError as error:
        raise ConfigError(
            f"Can't write {error.filename or draft.path}: {error.strerror}. "
            "Check the folder's permissions and space."
        ) from None


def _keep_original(draft: Draft) -> None:
    if draft.before is None:
        forget_original(draft.path)
        for path in [draft.path, *(f for f in draft.path.parents if not f.exists())]:
            _keep(path, "made", b"")
    elif not was_made_by_us(draft.path) and not _record(draft.path, "original").exists():
        _keep(draft.path, "original", draft.before)


def _remove_empty_folders_above(path: Path) -> None:
    for folder in path.parents:
        if not was_made_by_us(folder) or any(folder.iterdir()):
            break
        folder.rmdir()
        forget_original(folder)


def _keep(path: Path, kind: str, content: bytes) -> None:
    backup_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(_record(path, kind), content)


def _record(path: Path, kind: str) -> Path:
    digest = hashlib.sha256(bytes(path)).hexdigest()[:8]
    name = f"{path.parent.name.lstrip('.')}-{path.name.lstrip('.')}"[-80:]
    return backup_folder() / f"{name}-{digest}.{kind}"
