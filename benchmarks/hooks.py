"""How long each kind of hook takes, against Python importing json, socket and argparse.

    uv run python benchmarks/hooks.py [--pyz dist/homelore.pyz]

The daemon is warm and holds the Demo Family, and there is a config file. Launches alternate, so
that all meet the same load, and the fastest of each is compared. Exits 1 if the target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

RATIO_TARGET = 1.5
PAUSE_SECONDS = 1.5  # Between rounds. The daemon digests the last save meanwhile.
BASELINE = "import json, socket, argparse"
NOTES = Path(__file__).parents[1] / "fixtures/demo_family/notes.jsonl"
CONFIG = 'user = "Ana"\n\n[hooks]\nrecord = ["claude-code"]\n'


def events(home: Path, number: int) -> dict[str, tuple[str, dict[str, str]]]:
    """Each round saves a new note and records a new conversation, so none is a cheap repeat."""
    transcript = home / f"{number}.jsonl"
    lines = (
        json.dumps({"type": role, "message": {"content": f"Some words for turn {turn}. " * 10}})
        for turn in range(5)
        for role in ("user", "assistant")
    )
    transcript.write_text("\n".join(lines))
    return {
        "plain prompt": ("UserPromptSubmit", {"prompt": "What shall we cook?"}),
        "context": ("SessionStart", {"cwd": f"/projects/treehouse-{number}"}),
        "record": ("SessionEnd", {"session_id": str(number), "transcript_path": str(transcript)}),
        "remember:": ("UserPromptSubmit", {"prompt": f"remember: box {number} is in the loft"}),
    }


def milliseconds(command: list[str], payload: object, environment: dict[str, str]) -> float:
    sent = json.dumps(payload).encode()
    started = time.perf_counter()
    done = subprocess.run(command, input=sent, env=environment, capture_output=True, check=True)
    elapsed = time.perf_counter() - started
    if done.stderr:  # A hook that fails exits 0, and may well be quick.
        sys.exit(done.stderr.decode())
    return elapsed * 1000


def measure(homelore: list[str], rounds: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = defaultdict(list)
    bare = [sys.executable, "-c", BASELINE]
    with tempfile.TemporaryDirectory() as home:
        ours = ("HOMELORE_", "XDG_", "ANTHROPIC_", "PYTHONDONTWRITEBYTECODE")
        environment = {name: v for name, v in os.environ.items() if not name.startswith(ours)}
        environment |= {"HOME": home, "HOMELORE_CONFIG": f"{home}/config.toml"}
        if models := os.environ.get("HOMELORE_MODEL_DIR"):
            environment["HOMELORE_MODEL_DIR"] = models
        Path(home, "config.toml").write_text(CONFIG)
        try:
            importing = [*homelore, "import", str(NOTES)]
            subprocess.run(importing, env=environment, stdout=subprocess.DEVNULL, check=True)
            for number in range(rounds):
                time.sleep(PAUSE_SECONDS)
                milliseconds(bare, {}, environment)  # The first launch after a pause is slow.
                for name, (event, payload) in events(Path(home), number).items():
                    times[BASELINE].append(milliseconds(bare, {}, environment))
                    hook = [*homelore, "hook", "claude-code", event]
                    times[name].append(milliseconds(hook, payload, environment))
        finally:
            subprocess.run([*homelore, "stop"], env=environment, stdout=subprocess.DEVNULL)
    return times


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--pyz", help="measure this file instead of the installed command")
    parser.add_argument("--rounds", type=int, default=30, help="launches of each (default: 30)")
    options = parser.parse_args()

    installed = str(Path(sys.executable).with_name("homelore"))
    times = measure([sys.executable, options.pyz or installed], options.rounds)
    ratios = {name: min(each) / min(times[BASELINE]) for name, each in times.items()}
    for name, ratio in ratios.items():
        print(f"{name:32}{min(times[name]):6.1f} ms{ratio:7.2f} times")
    print(f"\nThe slowest takes {max(ratios.values()):.2f} times as long (target: {RATIO_TARGET}).")
    return 0 if max(ratios.values()) <= RATIO_TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
