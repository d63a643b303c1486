"""Many clients read and write over HTTP at once: python -m benchmarks.crowd

Half speak REST and half MCP, as five members, and none pauses. A third of the calls save, and a
tenth of those are private. The daemon is then restarted, and every save that was acknowledged must
be there exactly once, under its own author. Any error, loss or leak ends the run with status 1.
"""

import random
import statistics
import time
from collections import Counter, defaultdict
from functools import partial
from typing import Any, NamedTuple

import anyio
import httpx2

from benchmarks.family_server import family_server
from benchmarks.harness import (
    HOMELORE,
    BenchmarkError,
    markdown_table,
    milliseconds_since,
    parser_for,
)

MEMBERS = ("Ana", "Ben", "Chidi", "Dara", "Emeka")
CHILDREN = ("Mia", "Leo", "Zoë", "Tomás")
THINGS = ("library book", "swimming bag", "recorder", "bicycle helmet", "lunch box", "scarf")
PLACES = ("in the hall", "at school", "in the car", "under the stairs", "at the pool")


class Save(NamedTuple):
    id: str
    text: str
    author: str


class Tally:
    def __init__(self) -> None:
        self.milliseconds: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self.saves: list[Save] = []


async def over_rest(http: httpx2.AsyncClient, name: str, arguments: dict[str, Any]) -> Any:
    return (await http.post(f"/api/v1/{name}", json=arguments)).raise_for_status().json()


async def over_mcp(http: httpx2.AsyncClient, name: str, arguments: dict[str, Any]) -> Any:
    params = {"name": name, "arguments": arguments}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    reply = (await http.post("/mcp", json=message)).raise_for_status().json()
    return reply["result"]["structuredContent"]


def connected(address: str, token: str) -> httpx2.AsyncClient:
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    return httpx2.AsyncClient(base_url=address, headers=headers, timeout=60, trust_env=False)


def next_call(dice: random.Random, mark: str) -> tuple[str, dict[str, Any]]:
    child, thing, place = map(dice.choice, (CHILDREN, THINGS, PLACES))
    note = {"text": f"{child} left the {thing} {place} ({mark})", "private": dice.random() < 0.1}
    calls = [
        ("remember", note),
        ("recall", {"query": f"Where did {child} leave the {thing}?"}),
        ("profile", {"name": child}),
        ("upcoming_dates", {}),
    ]
    return dice.choices(calls, weights=(4, 6, 1, 1))[0]


async def keep_calling(
    number: int, member: str, http: httpx2.AsyncClient, seconds: float, tally: Tally
) -> None:
    dice, call = random.Random(number), partial(over_mcp if number % 2 else over_rest, http)
    until = time.monotonic() + seconds
    async with http:
        while time.monotonic() < until:
            name, arguments = next_call(dice, f"{number}.{dice.getrandbits(40):x}")
            started = time.perf_counter()
            try:
                reply = await call(name, arguments)
            except (httpx2.HTTPError, KeyError) as error:
                tally.errors.append(f"{name}: {error!r}")
                continue
            tally.milliseconds[name].append(milliseconds_since(started))
            if name == "remember":
                tally.saves.append(Save(reply["id"], arguments["text"], member))


async def crowd(address: str, tokens: dict[str, str], clients: int, seconds: float) -> Tally:
    tally, members = Tally(), [MEMBERS[number % len(MEMBERS)] for number in range(clients)]
    connections = [connected(address, tokens[member]) for member in members]
    async with anyio.create_task_group() as tasks:
        for number, (member, http) in enumerate(zip(members, connections, strict=True)):
            tasks.start_soon(keep_calling, number, member, http, seconds, tally)
    return tally


async def stored(address: str, tokens: dict[str, str]) -> Counter[Save]:
    """Each member's own memories, and any private one of another's that they are shown."""
    found: Counter[Save] = Counter()
    for member, token in tokens.items():
        async with connected(address, token) as http:
            page: dict[str, Any] = {"cursor": None}
            while "cursor" in page:
                page = await over_rest(http, "list", {"limit": 200, "cursor": page["cursor"]})
                found.update(
                    Save(memory["id"], memory["text"], member)
                    for memory in page["result"]
                    if memory["author"] == member or memory.get("private")
                )
    return found


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    with family_server() as server:
        tokens = {member: server.admit(member) for member in MEMBERS}
        server.command("reindex")  # It waits for the model.
        tally = anyio.run(crowd, server.address(), tokens, options.clients, options.seconds)
        server.home.run([HOMELORE, "stop"])
        found = anyio.run(stored, server.address(), tokens)
        tally.errors += server.faults()
    acknowledged = Counter(tally.saves)
    lost, extra = (acknowledged - found).total(), (found - acknowledged).total()
    rows = [
        [name, f"{len(times):,}", f"{statistics.median(times):,.0f}", f"{max(times):,.0f}"]
        for name, times in sorted(tally.milliseconds.items())
    ]
    print(markdown_table(["Call", "Answered", "Median ms", "Slowest ms"], rows))
    print(
        f"\n{options.clients} clients, {options.seconds:g} s: {len(tally.errors)} errors, "
        f"{len(tally.saves):,} saves, {lost} lost, {extra} doubled or shown to another member"
    )
    if tally.errors or lost or extra or not tally.saves:
        raise BenchmarkError("\n".join(["The run failed.", *tally.errors[:10]]))


if __name__ == "__main__":
    main()
