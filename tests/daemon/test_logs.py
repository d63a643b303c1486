import subprocess
import sys

# In a process of its own, because it takes over the interpreter's logging and exception hooks.
SCRIPT = """
import logging, os, pathlib, sys, threading, warnings
from homelore.daemon.logs import start_logging

os.umask(0o077)
start_logging(pathlib.Path(sys.argv[1]), to_stderr=False)
ours, note = logging.getLogger("homelore.workers"), "xylo" + "phone"
for number in range(3000):
    ours.info("Filler %d %s", number, "." * 1000)

def fail():
    try:
        {}[note]
    except KeyError as error:
        ours.warning("Reading failed: %s", error)
        raise ExceptionGroup(note, [ValueError(note)]) from error

logging.getLogger("mcp.server").error(f"Bad request {note}")
warnings.warn(note)
thread = threading.Thread(target=fail)
thread.start()
thread.join()
"""


def test_the_log_is_bounded_and_names_faults_without_quoting_them(tmp_path):
    log = tmp_path / "family.db.log"
    subprocess.run([sys.executable, "-c", SCRIPT, str(log)], check=True)
    text = "".join(file.read_text() for file in tmp_path.iterdir())
    assert len(text) <= 2**20
    assert "xylophone" not in text
    for clue in ("Reading failed: KeyError", "ValueError", "in fail", "mcp.server", "py.warnings"):
        assert clue in text
