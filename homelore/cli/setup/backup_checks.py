"""What `doctor` says about where the database and its snapshots are kept."""

from collections.abc import Iterator
from pathlib import Path

from homelore.cli.setup.checks import Finding
from homelore.cli.setup.reporting import homely
from homelore.client.places import database_path, snapshot_folder
from homelore.settings import Settings

# By how the folder's name starts: there is also "Dropbox (Work)" and "OneDrive-Personal".
_SYNCED_FOLDERS = {
    "Dropbox": "Dropbox",
    "Mobile Documents": "iCloud Drive",
    "iCloud Drive": "iCloud Drive",
    "iCloudDrive": "iCloud Drive",
    "OneDrive": "OneDrive",
    "Google Drive": "Google Drive",
    "GoogleDrive": "Google Drive",
    "Nextcloud": "Nextcloud",
}
_ICLOUD = "Library/Mobile Documents/com~apple~CloudDocs"


def check_safekeeping(settings: Settings) -> Iterator[Finding]:
    database, folder = database_path(settings), snapshot_folder(settings)
    if service := _synced_by(database):
        detail = f"It is in {service}, and syncing a database that is open can damage it."
        cure = "Run `homelore stop`, move it out and set db_path. backup.dir may be synced."
        yield Finding("Database folder", "warning", detail, cure)
    cure = f"To outlive that disk, set backup.dir in {homely(settings.config)} to another one."
    if not settings.backup_keep:
        yield Finding("Snapshots", "warning", "They are off.", "Set backup.keep to 1 or more.")
    elif settings.backup_dir and not folder.parent.is_dir():
        detail = f"{homely(folder.parent)} is missing, so none can be taken."
        yield Finding("Snapshots", "warning", detail, "Connect its disk, or change backup.dir.")
    elif _disk(folder) == _disk(database) and not _synced_by(folder / database.name):
        detail = f"They are on, in {homely(folder)}, but share the database's own disk."
        yield Finding("Snapshots", "warning", detail, cure)
    else:
        yield Finding("Snapshots", "ok", homely(folder))


def _synced_by(file: Path) -> str | None:
    home = Path.home().resolve()
    for folder in file.resolve().parents:
        if (folder / ".dropbox").is_file():  # Its folder, under any name. The one in ~ is a folder.
            return "Dropbox"
        is_shared = folder in (home / "Desktop", home / "Documents")
        if is_shared and (home / _ICLOUD / folder.name).exists():
            return "iCloud Drive"
        for start, service in _SYNCED_FOLDERS.items():
            if folder.name.startswith(start):
                return service
    return None


def _disk(path: Path) -> int:
    return next(place for place in (path, *path.parents) if place.exists()).stat().st_dev
