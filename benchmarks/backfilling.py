"""The client's memory as it backfills a large folder, and how long a second run takes.

    uv run python -m benchmarks.backfilling [--megabytes 200]

The folder holds made-up Claude Code sessions: mostly tool calls and their output, as real ones
are, with one tool result of 12 MB and one of 30 MB. The daemon is already running, with no model.
Exits 1 if the client passes 150 MB, or the second run adds anything or takes over a twentieth of
the first's time.
"""

import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from benchmarks.harness import HOMELORE, BenchmarkError, Home, parser_for, scratch_home

MOST_MEGABYTES, LEAST_SPEED_UP = 150, 20

_TURNS = 40
_HUGE_SHARES = (0.06, 0.15)  # Of the whole: one under the limit for a line, and one over it.
_SYLLABLES = ("an", "bel", "dor", "ka", "lin", "mar", "no", "ri", "sa", "tov", "ul", "wen")
_WORDS = [one + two + three for one in _SYLLABLES for two in _SYLLABLES for three in _SYLLABLES]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    messages: int


def session(chance: random.Random) -> Iterator[tuple[str, dict[str, str]]]:
    def prose(words: int) -> str:
        return " ".join(chance.choices(_WORDS, k=words))

    for _ in range(_TURNS):
        yield "user", {"type": "text", "text": prose(25)}
        for _ in range(3):
            yield "assistant", {"type": "tool_use", "input": prose(30)}
            yield "user", {"type": "tool_result", "content": prose(450)}
        yield "assistant", {"type": "text", "text": prose(120)}


def write_folder(folder: Path, size: int) -> int:
    """Returns how many files it took."""
    chance, huge = random.Random(1), [int(size * share) for share in _HUGE_SHARES]
    folder.mkdir(parents=True)
    written = files = 0
    while written < size:
        with (folder / f"{UUID(int=chance.getrandbits(128))}.jsonl").open("w") as file:
            for role, block in session(chance):
                line = {"type": role, "cwd": "/code/garden", "message": {"content": [block]}}
                written += file.write(f"{json.dumps(line)}\n")
            if huge:  # In pieces: a child's peak memory starts from its parent's.
                file.write('{"type": "user", "message": {"content": [{"content": "')
                written += sum(file.write("x" * 1000) for _ in range(huge.pop() // 1000))
                file.write('", "type": "tool_result"}]}}\n')
        files += 1
    return files


def backfill(home: Home) -> Run:
    started = time.perf_counter()
    command = [HOMELORE, "backfill", "--json"]
    with subprocess.Popen(command, env=home.environment, stdout=subprocess.PIPE) as client:
        assert client.stdout
        report = client.stdout.read()
        _, status, usage = os.wait4(client.pid, 0)
    if status:
        raise BenchmarkError("The backfill failed.")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(time.perf_counter() - started, peak_bytes / 1e6, json.loads(report)["messages"])


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--megabytes", type=int, default=200)
    size = parser.parse_args().megabytes
    with scratch_home(HOMELORE_EMBEDDER_BACKEND="none") as home:
        for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):  # They lead to real transcripts.
            home.environment.pop(variable, None)
        files = write_folder(home.folder / ".claude/projects/-work-garden", size * 10**6)
        try:
            home.run([HOMELORE, "list"])
            first, second = backfill(home), backfill(home)
        finally:
            home.run([HOMELORE, "stop"])
    print(f"{size} MB in {files} files")
    for name, run in (("First", first), ("Second", second)):
        print(f"{name} run: {run.messages:,} messages, {run.seconds:.2f} s, {run.megabytes:.0f} MB")
    is_quick = second.seconds * LEAST_SPEED_UP < first.seconds
    return 0 if first.megabytes < MOST_MEGABYTES and is_quick and not second.messages else 1


if __name__ == "__main__":
    sys.exit(main())
