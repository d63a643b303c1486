"""Every launch compiles and runs this before Homelore, so it is short, and avoids `pathlib`."""

import fcntl
import os
import sys

# Written last, so a folder that has it is whole. Each process that uses the folder locks it.
MARKER = ".in-use"


def start(entry: str, contents_id: str) -> None:
    archive, entry_name = os.path.split(entry)
    archive = os.path.realpath(archive)
    cache = os.environ.get("XDG_CACHE_HOME", "")
    cache = cache if cache.startswith("/") else os.path.expanduser("~/.cache")
    folder = f"{cache}/homelore/unpacked/{contents_id}"
    while not hold(folder):
        from bootstrap.unpacking import unpack

        unpack(archive, folder)
    is_daemon = entry_name == "homelored.py"
    if is_daemon or sys.argv[1:2] == ["daemon"]:
        from bootstrap.unpacking import clear_others

        clear_others(folder)

    # Whatever else this Python has installed is kept out.
    sys.path[:] = [folder, *(p for p in sys.path[1:] if not p.endswith("-packages"))]
    sys.dont_write_bytecode = False  # Or each start would compile everything again.

    import homelore

    homelore.ARCHIVE = archive
    if is_daemon:
        import homelored

        homelored.main()

    from homelore.cli.main import main

    sys.exit(main())


def hold(folder: str) -> bool:
    """Keep the folder from being cleared until this process ends. False if it isn't there."""
    try:
        marker = os.open(f"{folder}/{MARKER}", os.O_RDONLY)
        fcntl.flock(marker, fcntl.LOCK_SH)
    except OSError:
        return False
    return os.fstat(marker).st_nlink > 0  # It may have been cleared while we waited.
