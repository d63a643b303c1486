"""What the benchmarks share: a scratch home, a stopwatch and their flags."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

HOMELORE = str(Path(sys.executable).with_name("homelore"))
BARE_PYTHON = [sys.executable, "-c", "import json, socket, argparse"]
_LEFT_OUTSIDE = ("HOMELORE_", "XDG_", "ANTHROPIC_", "PYTHON")


class BenchmarkError(SystemExit):
    """Something failed, so its time would mean nothing. Ends the run with its message."""


class Home(NamedTuple):
    folder: Path
    environment: dict[str, str]

    def run(self, command: Sequence[object], sent: str = "") -> subprocess.CompletedProcess[str]:
        words = list(map(str, command))
        done = subprocess.run(
            words, input=sent, env=self.environment, capture_output=True, text=True
        )
        if done.returncode:
            raise BenchmarkError(f"{' '.join(words)} failed:\n{done.stderr[-2000:]}")
        return done

    def milliseconds(self, command: Sequence[object]) -> float:
        started = time.perf_counter()
        self.run(command)
        return milliseconds_since(started)


@contextmanager
def scratch_home(**settings: str) -> Iterator[Home]:
    """Nothing of the user's is in reach from here, except a HOMELORE_MODEL_DIR that they set."""
    with tempfile.TemporaryDirectory() as folder:
        environment = {
            name: value
            for name, value in os.environ.items()
            if name == "HOMELORE_MODEL_DIR" or not name.startswith(_LEFT_OUTSIDE)
        }
        environment.setdefault("HOMELORE_MODEL_DIR", f"{folder}/models")
        yield Home(Path(folder), {**environment, "HOME": folder, **settings})


def milliseconds_since(started: float) -> float:
    return (time.perf_counter() - started) * 1000


def parser_for(description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def say(progress: str) -> None:
    print(time.strftime("%H:%M:%S"), progress, file=sys.stderr, flush=True)


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = (header, ["-" * width for width in widths], *rows)
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
