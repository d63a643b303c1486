"""Fetches a pinned model once. A file under its final name is always whole and verified."""

import fcntl
import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from homelore.errors import UnavailableError

if TYPE_CHECKING:
    from homelore.models.network import Server

OnDownload = Callable[[int, int], None]

STALL_SECONDS = 60.0
TURN_SECONDS = 600.0


class PinnedFile(NamedTuple):
    path: str  # Inside the repository.
    size: int
    sha256: str

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


class PinnedModel(NamedTuple):
    repository: str
    revision: str
    files: tuple[PinnedFile, ...]

    @property
    def folder_name(self) -> str:
        return f"{PurePosixPath(self.repository).name}-{self.revision[:12]}"


def fetch(model: PinnedModel, model_dir: Path, hub_url: str, on_download: OnDownload) -> Path:
    """Returns the model's folder, after downloading whichever files are missing or damaged."""
    folder = model_dir / model.folder_name
    try:
        if _missing(model, folder):
            folder.mkdir(parents=True, exist_ok=True)
            with _sole_downloader(folder):
                # Another daemon may have done the work while this one waited.
                if files := _missing(model, folder):
                    _download(model, files, folder, hub_url, on_download)
    except OSError as error:
        raise UnavailableError(
            f"Can't keep the embedding model in {folder}: {error.strerror}. "
            "Make that folder writable, free some space, or set HOMELORE_MODEL_DIR to another."
        ) from error
    return folder


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _missing(model: PinnedModel, folder: Path) -> list[PinnedFile]:
    return [file for file in model.files if not _is_intact(folder / file.name, file)]


def _is_intact(path: Path, file: PinnedFile) -> bool:
    return path.is_file() and sha256_of(path) == file.sha256


@contextmanager
def _sole_downloader(folder: Path) -> Iterator[None]:
    deadline = time.monotonic() + TURN_SECONDS
    with (folder / ".lock").open("ab") as lock:
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise UnavailableError(
                        f"Another daemon is still downloading the embedding model into {folder}. "
                        "Wait for it, or stop it."
                    ) from None
                time.sleep(0.1)
        yield


def _download(
    model: PinnedModel, files: list[PinnedFile], folder: Path, hub_url: str, on_download: OnDownload
) -> None:
    # Imported late: every start but the first gets by without an HTTP client.
    from homelore.models.network import Server

    hub = Server(hub_url, "HOMELORE_EMBEDDER_DOWNLOAD_URL")
    done, total = 0, sum(file.size for file in files)
    on_download(done, total)
    for file in files:
        url = f"{hub.url}/{model.repository}/resolve/{model.revision}/{file.path}"
        partial = folder / f"{file.name}.partial"
        try:
            with partial.open("wb") as output:
                for chunk in _chunks(hub, url):
                    output.write(chunk)
                    if output.tell() > file.size:
                        break
                    done += len(chunk)
                    on_download(done, total)
            if not _is_intact(partial, file):
                raise _download_failed(
                    f"{file.name} from {hub.host} does not match its checksum. "
                    f"Check {hub.setting}, and that no proxy or Wi-Fi login page is in the way."
                )
            # No fsync: a file torn by a power cut fails its checksum at the next start.
            partial.replace(folder / file.name)
        finally:
            partial.unlink(missing_ok=True)


def _chunks(hub: "Server", url: str) -> Iterator[bytes]:
    import httpx2

    try:
        with (
            hub.client(STALL_SECONDS) as client,
            client.stream("GET", url, follow_redirects=True) as response,
        ):
            if response.status_code != httpx2.codes.OK:
                raise _download_failed(
                    f"{hub.host} answered HTTP {response.status_code}. "
                    f"If this lasts, set {hub.setting} to a mirror."
                )
            yield from response.iter_bytes()
    except httpx2.HTTPError as error:
        raise _download_failed(hub.explain_silence(error)) from error


def _download_failed(why: str) -> UnavailableError:
    return UnavailableError(f"The embedding model could not be downloaded. {why}")
