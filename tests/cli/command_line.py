"""Running the installed `homelore` command as a user would."""

import json
import os
import subprocess
import sys
from pathlib import Path

HOMELORE = str(Path(sys.executable).with_name("homelore"))


def homelore(*arguments, status=0, stdin="", **variables):
    done = subprocess.run(
        [HOMELORE, *arguments],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | variables,
        timeout=300,
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def as_json(*arguments, **options):
    return json.loads(homelore(*arguments, "--json", **options).stdout)


def write_lines(path, *lines):
    text = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
    path.write_text(text, encoding="utf-8")
    return path


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
