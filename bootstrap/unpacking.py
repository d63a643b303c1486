"""Native libraries can't be loaded from a zip, so the contents are unpacked, once, to the cache."""

import fcntl
import hashlib
import io
import os
import platform
import shutil
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bootstrap.start import MARKER
from bootstrap.targets import OLDEST_GLIBC, OLDEST_MACOS

CONTENTS = "contents.zip"


def digest(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()[:16]


def unpack(archive: str, destination: str) -> None:
    """Of several starts, one unpacks while the others wait. Exits with the reason if it can't."""
    _require_recent_system()
    folder = Path(destination)
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _turn(folder.parent):
            if not (folder / MARKER).exists():
                _extract(_read_contents(archive, folder.name), folder)
        with (folder / MARKER).open() as marker:  # If this fails, trying again would never end.
            fcntl.flock(marker, fcntl.LOCK_SH)
            clear_others(destination)
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(
            f"homelore: Can't unpack into {folder.parent}: {error.strerror}. Make that folder "
            "writable, free some space, or set XDG_CACHE_HOME to another."
        )


def clear_others(kept: str) -> None:
    """Delete the other versions that no process uses, and what interrupted starts left."""
    ours = Path(kept)
    with suppress(OSError), _turn(ours.parent, wait=False):
        for folder in ours.parent.iterdir():
            if folder != ours and folder.is_dir() and _retire(folder):
                shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _turn(parent: Path, *, wait: bool = True) -> Iterator[None]:
    with (parent / ".lock").open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield


def _retire(folder: Path) -> bool:
    try:
        with (folder / MARKER).open("r+b") as marker:
            fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
            (folder / MARKER).unlink()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return True


def _read_contents(archive: str, contents_id: str) -> bytes:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(archive) as outer:
        contents = outer.read(CONTENTS)
        if contents_id.endswith(digest(contents)):
            return contents
    sys.exit(f"homelore: {archive} is damaged. Download it again.")


def _extract(contents: bytes, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    try:
        with zipfile.ZipFile(io.BytesIO(contents)) as files:
            for member in files.infolist():
                Path(files.extract(member, folder)).chmod(member.external_attr >> 16 & 0o777)
        os.sync()  # Or a power cut could leave the marker among empty files.
        (folder / MARKER).touch()
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)  # A full disk gets its space back.
        raise


def _require_recent_system() -> None:
    if sys.platform == "darwin":
        name, found, oldest = "macOS", platform.mac_ver()[0], OLDEST_MACOS
    else:
        library, version = platform.libc_ver()
        name, found, oldest = "glibc", version if library == "glibc" else "", OLDEST_GLIBC
    if _numbers(found) < _numbers(oldest):
        sys.exit(
            f"homelore: This file needs {name} {oldest} or later, and this system has "
            f"{found or 'none'}. Upgrade it, or try `uv tool install homelored`."
        )


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdigit()]
