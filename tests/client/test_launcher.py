import sys

import pytest

from homelore.client.launcher import Launcher, newest_launcher, record_launcher, this_launcher
from homelore.settings import load_settings


@pytest.mark.parametrize(
    "spoil",
    [
        lambda record: record.chmod(0o666),
        lambda record: record.write_text("{"),
        lambda record: record.write_text('{"version": 99, "python": 1, "root": null}'),
        lambda record: record.write_text(record.read_text().replace("99.0", "0.0.1")),
    ],
    ids=["writable by others", "cut short", "mistyped", "older"],
)
def test_only_a_sound_and_newer_record_is_followed(tmp_path, spoil):
    settings = load_settings(db_path=tmp_path / "family.db")
    (tmp_path / "homelored.py").touch()
    record_launcher(settings, Launcher("99.0", sys.executable, str(tmp_path)))
    assert newest_launcher(settings).version == "99.0"
    spoil(tmp_path / "family.db.launcher")
    assert vars(newest_launcher(settings)) == vars(this_launcher())
