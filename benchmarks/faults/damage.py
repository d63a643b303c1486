"""Flipped bytes and truncation, and a backup that is taken under constant writes."""

import itertools
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.faults.site import Site, check, require, wait_until
from homelore.errors import StorageError
from homelore.log import files

_WRITERS = 3


def flips_and_cuts(scratch: Path, count: int, chance: random.Random) -> dict[str, object]:
    with Site(scratch / "whole") as site:
        site.start()
        texts = (f"Leo's locker {number} has the code {number * 37}." for number in range(150))
        site.call("import", records=[{"line": 1, "fields": {"text": text}} for text in texts])
        site.stop()
    whole, victim = site.path.read_bytes(), scratch / "victim.db"
    cuts = max(count // 10, 1)
    for _ in range(cuts):
        victim.write_bytes(whole[: chance.randrange(1, len(whole))])
        require(_verdict(victim), f"a cut to {victim.stat().st_size} bytes went unnoticed")
    return {"flipped bytes": flips(site.path, victim, count, chance), "truncations found": cuts}


def flips(original: Path, victim: Path, count: int, chance: random.Random) -> dict[str, int]:
    """A flip that `check` passes must have changed no row, and no word's hits."""
    whole, rows = original.read_bytes(), _rows(original)
    outcomes: Counter[str] = Counter()
    for _ in range(count):
        flipped, place = bytearray(whole), chance.randrange(len(whole))
        flipped[place] ^= chance.randrange(1, 256)
        victim.write_bytes(flipped)
        part = _verdict(victim)
        require(part or _rows(victim) == rows, f"a flip at byte {place} went unnoticed")
        outcomes[f"found: {part}" if part else "changed nothing"] += 1
    return dict(sorted(outcomes.items()))


def backups_under_writes(scratch: Path, count: int) -> dict[str, object]:
    """Each writer numbers its saves, so a copy of one moment holds an unbroken run of each."""
    done, acknowledged = threading.Event(), [0] * _WRITERS

    def write(writer: int) -> None:
        with site.connect() as daemon:
            while not done.is_set():
                daemon.call("remember", {"text": _note(writer, acknowledged[writer])})
                acknowledged[writer] += 1

    taken = []
    with Site(scratch / "busy") as site:
        site.start()
        with ThreadPoolExecutor(_WRITERS) as pool:
            writers = [pool.submit(write, writer) for writer in range(_WRITERS)]
            try:
                for number in range(1, count + 1):
                    wait_until(lambda n=number: min(acknowledged) >= 3 * n, "the writers")
                    before = list(acknowledged)
                    taken.append((before, site.call("backup", folder=str(scratch / "backups"))))
            finally:
                done.set()
        for writer in writers:
            writer.result()
    with Site(scratch / "restored") as site:
        site.start()
        for before, backup in taken:
            site.call("restore", source=backup["path"], force=True)
            require(site.call("check")["ok"], "a restored backup is damaged")
            held = site.texts()
            runs = [_run_of(writer, held) for writer in range(_WRITERS)]
            require(sum(runs) == len(held), "a backup is not of one moment")
            require(all(map(int.__ge__, runs, before)), "a backup lacks an earlier save")
    return {"backups under writes, restored whole": count}


def _note(writer: int, number: int) -> str:
    return f"Drawer {writer} holds receipt {number}."


def _run_of(writer: int, held: set[str]) -> int:
    return next(number for number in itertools.count() if _note(writer, number) not in held)


def _verdict(path: Path) -> str | None:
    try:
        found = check(path)
    except StorageError:  # With no backup to say otherwise, it looks foreign, or newer.
        return "header"
    return None if found.ok else found.damage[0].part


def _rows(path: Path) -> dict[str, list[object]]:
    """The full-text index has slack in its own rows, so it goes by what each word finds."""
    with files.reading(path) as connection:
        connection.execute("CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, words, row)")
        queries = {
            table: f"SELECT * FROM {table}"
            for (table,) in connection.execute(
                "SELECT name FROM sqlite_schema WHERE type = 'table'"
            )
            if not table.startswith("words")
        }
        queries["words"] = (
            "SELECT term, (SELECT group_concat(rowid) FROM words WHERE words MATCH"
            """ '"' || term || '"') FROM terms"""
        )
        return {table: connection.execute(query).fetchall() for table, query in queries.items()}
