"""Time from launch to the `tools/list` reply, and the memory that each assistant's server holds.

    uv run python benchmarks/startup.py --peer PATH --pyz dist/homelore.pyz

PATH is a script with inline dependencies (PEP 723) that runs another memory server as
`PATH serve --db-path FILE`. Its environment is made beforehand and its Python is launched directly,
so uv's own time isn't counted against it. Launches alternate, so that both meet the same load.
Homelore's daemon is warm, and the `.pyz` is already unpacked and run by the same Python.
Memory is PSS, which needs Linux. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil
from uv import find_uv_bin

SPEEDUP_TARGET = 15
SHIM_MEGABYTES_TARGET = 10
PYZ_SLOWDOWN_TARGET = 1.5
HOMELORE = str(Path(sys.executable).with_name("homelore"))
INITIALIZE = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "startup-benchmark", "version": "1"},
}


class Launch(NamedTuple):
    milliseconds: float
    megabytes: float


def launch(command: list[str], environment: dict[str, str]) -> Launch:
    started = time.perf_counter()
    with (
        tempfile.TemporaryFile() as complaints,
        subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=complaints,
        ) as server,
    ):
        try:
            ask(server, {"id": 1, "method": "initialize", "params": INITIALIZE})
            tell(server, {"method": "notifications/initialized"})
            ask(server, {"id": 2, "method": "tools/list"})
        except (EOFError, BrokenPipeError):
            complaints.seek(0)
            sys.exit(f"{' '.join(command)} gave no answer:\n{complaints.read().decode()}")
        elapsed = time.perf_counter() - started
        return Launch(elapsed * 1000, psutil.Process(server.pid).memory_full_info().pss / 1e6)


def tell(server: subprocess.Popen[bytes], message: dict[str, object]) -> None:
    assert server.stdin
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    server.stdin.flush()


def ask(server: subprocess.Popen[bytes], message: dict[str, object]) -> None:
    assert server.stdout
    tell(server, message)
    for line in server.stdout:
        reply = json.loads(line)
        if reply.get("id") == message["id"] and "result" in reply:
            return
        if "error" in reply:
            break
    raise EOFError


def python_for(script: Path) -> str:
    uv = find_uv_bin()
    environment = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    subprocess.run([uv, "sync", "--quiet", "--script", script], env=environment, check=True)
    finding = [uv, "python", "find", "--script", str(script)]
    return subprocess.check_output(finding, env=environment, text=True).strip()


def measure(peer: Path | None, pyz: Path | None, rounds: int) -> dict[str, list[Launch]]:
    with tempfile.TemporaryDirectory() as home:
        ours = ("HOMELORE_", "XDG_", "ANTHROPIC_", "PYTHONDONTWRITEBYTECODE")
        environment = {name: v for name, v in os.environ.items() if not name.startswith(ours)}
        environment["HOME"] = home
        commands = {"homelore": [HOMELORE, "serve"]}
        if pyz:
            commands["pyz"] = [sys.executable, str(pyz), "serve"]
        if peer:
            commands["peer"] = [
                python_for(peer),
                str(peer),
                "serve",
                "--db-path",
                f"{home}/peer.db",
            ]
        launches: dict[str, list[Launch]] = {name: [] for name in commands}
        try:
            # Warm-up: the daemon starts, models are downloaded and bytecode is written.
            note = b'{"text": "The spare key is with the neighbours"}'
            subprocess.run(
                [HOMELORE, "import", "-"],
                input=note,
                env=environment,
                stdout=subprocess.DEVNULL,
                check=True,
            )
            for command in commands.values():
                launch(command, environment)
            for _ in range(rounds):
                for name, command in commands.items():
                    launches[name].append(launch(command, environment))
        finally:
            subprocess.run([HOMELORE, "stop"], env=environment, stdout=subprocess.DEVNULL)
    return launches


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer", type=Path, help="the script that runs the server to compare with")
    parser.add_argument("--pyz", type=Path, help="a file from build_zipapp.py to compare with")
    parser.add_argument("--rounds", type=int, default=11, help="launches of each (default: 11)")
    options = parser.parse_args()

    medians = {}
    print(f"{'':10}{'median':>10}{'fastest':>10}{'slowest':>10}{'PSS':>11}")
    for name, launches in measure(options.peer, options.pyz, options.rounds).items():
        times = [each.milliseconds for each in launches]
        memory = statistics.median(each.megabytes for each in launches)
        medians[name] = Launch(statistics.median(times), memory)
        spread = "".join(
            f"{ms:7.0f} ms" for ms in (statistics.median(times), min(times), max(times))
        )
        print(f"{name:10}{spread}{memory:8.1f} MB")

    shim = medians["homelore"]
    met = shim.megabytes < SHIM_MEGABYTES_TARGET
    print(f"\nThe shim holds {shim.megabytes:.1f} MB (target: under {SHIM_MEGABYTES_TARGET}).")
    if "peer" in medians:
        speedup = medians["peer"].milliseconds / shim.milliseconds
        met = met and speedup >= SPEEDUP_TARGET
        print(f"It lists its tools {speedup:.1f} times faster (target: {SPEEDUP_TARGET}).")
    if "pyz" in medians:
        slowdown = medians["pyz"].milliseconds / shim.milliseconds
        met = met and slowdown <= PYZ_SLOWDOWN_TARGET
        print(f"The .pyz takes {slowdown:.2f} times as long (target: {PYZ_SLOWDOWN_TARGET}).")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
