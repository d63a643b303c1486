import fcntl
import hashlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from homelore.errors import UnavailableError
from homelore.models import download
from homelore.models.download import PinnedFile, PinnedModel, fetch
from tests.support.model_servers import DownloadServer, Response, failure

CONTENTS = {"model.onnx": b"weights" * 50_000, "tokenizer.json": b"{}"}
MODEL = PinnedModel(
    "maker/tiny",
    "0123456789abcdef",
    tuple(
        PinnedFile(f"onnx/{name}", len(content), hashlib.sha256(content).hexdigest())
        for name, content in CONTENTS.items()
    ),
)


@pytest.fixture
def hub(tmp_path: Path) -> Iterator[DownloadServer]:
    for name, content in CONTENTS.items():
        (tmp_path / name).write_bytes(content)
    with DownloadServer(tmp_path) as server:
        yield server


def fetch_quietly(model_dir: Path, hub: DownloadServer) -> Path:
    return fetch(MODEL, model_dir, hub.url, lambda done, total: None)


def files_under(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_progress_starts_before_connecting_and_ends_at_the_total(home, hub):
    reports = []
    fetch(MODEL, home, hub.url, lambda *report: reports.append((*report, len(hub.requests))))

    total = sum(map(len, CONTENTS.values()))
    assert reports[0] == (0, total, 0)
    assert reports[-1] == (total, total, 2)
    assert reports == sorted(reports)
    assert hub.requests[0].path == "/maker/tiny/resolve/0123456789abcdef/onnx/model.onnx"
    assert files_under(home) == CONTENTS


def test_a_model_that_is_there_needs_no_network(home, hub):
    fetch_quietly(home, hub)
    hub.requests.clear()

    fetch(MODEL, home, hub.url, lambda *_: pytest.fail("reported a download"))

    assert hub.requests == []


def test_only_a_damaged_file_is_fetched_again_and_leftovers_go(home, hub):
    folder = fetch_quietly(home, hub)
    (folder / "model.onnx").write_bytes(CONTENTS["model.onnx"].upper())
    (folder / "model.onnx.partial").write_bytes(b"left by a killed daemon")

    fetch_quietly(home, hub)

    assert files_under(home) == CONTENTS
    assert len(hub.requests) == 3


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (failure(503), "HTTP 503"),
        (Response(b"<html>Log in to the Wi-Fi</html>"), "checksum"),
        (Response(CONTENTS["model.onnx"] + b"more"), "checksum"),
        (Response(CONTENTS["model.onnx"], cut_after=1000), "Can't reach"),
    ],
)
def test_a_failed_download_leaves_nothing_and_the_next_works(home, hub, response, cause):
    hub.script(response)
    with pytest.raises(UnavailableError, match=cause):
        fetch_quietly(home, hub)
    assert files_under(home) == {}

    assert files_under(fetch_quietly(home, hub)) == CONTENTS


def test_a_redirect_to_the_file_is_followed(home, hub):
    hub.script(Response(status=302, headers={"Location": "/storage/model.onnx"}))
    assert files_under(fetch_quietly(home, hub)) == CONTENTS


def test_a_stalled_download_gives_up(home, hub, monkeypatch):
    monkeypatch.setattr(download, "STALL_SECONDS", 0.05)
    hub.stall()
    with pytest.raises(UnavailableError, match="did not answer in time"):
        fetch_quietly(home, hub)


def test_racing_daemons_download_once(home, hub):
    hub.stall()
    with ThreadPoolExecutor(4) as pool:
        racers = [pool.submit(fetch_quietly, home, hub) for _ in range(4)]
        hub.wait_for_requests(1)
        hub.resume()
        assert [files_under(racer.result()) for racer in racers] == [CONTENTS] * 4
    assert len(hub.requests) == len(CONTENTS)


def test_the_wait_for_another_daemon_is_bounded(home, hub, monkeypatch):
    monkeypatch.setattr(download, "TURN_SECONDS", 0)
    (home / MODEL.folder_name).mkdir()
    with (home / MODEL.folder_name / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(UnavailableError, match="Another daemon"):
            fetch_quietly(home, hub)


def test_an_unusable_model_dir_names_its_setting(home, hub):
    (home / "a file").touch()
    with pytest.raises(UnavailableError, match="HOMELORE_MODEL_DIR"):
        fetch_quietly(home / "a file", hub)
