"""Sending a file's records to the daemon, and keeping count of what became of them."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Literal

from tqdm import tqdm

from homelore.cli.daemon_calls import Calls
from homelore.cli.terminal import Terminal
from homelore.cli.waiting import progress_bar
from homelore.errors import InvalidError
from homelore.importers.batches import Batch, in_batches
from homelore.importers.formats import STANDARD_INPUT, open_source
from homelore.importers.records import Problem, Record

if TYPE_CHECKING:
    from homelore.cli.daemon_calls import Reply

PROBLEMS_KEPT = 1_000  # All are printed as they come. Keeping all would take unbounded memory.


@dataclass
class Tally:
    imported: int = 0
    skipped: int = 0
    failed: int = 0  # Lines, and files that could not be read at all.
    errors: list[Reply] = field(default_factory=list)
    warnings: list[Reply] = field(default_factory=list)


class Sender:
    def __init__(
        self,
        daemon: Calls,
        *,
        author: str | None = None,
        dry_run: bool = False,
        again: bool = False,
    ) -> None:
        self.tally = Tally()
        self._daemon = daemon
        self._author = author
        self._terms = {"author": author, "dry_run": dry_run, "again": again}

    def send_file(self, path: str) -> None:
        name = "standard input" if path == STANDARD_INPUT else path
        try:
            with open_source(path) as (file, format):
                size = os.fstat(file.fileno()).st_size if file.seekable() else None
                with progress_bar("Importing", size, in_bytes=size is not None) as bar:
                    batch = None
                    for batch in in_batches(format.read(file), self._author):
                        self._send(name, batch)
                        bar.update(len(batch) if size is None else file.tell() - bar.n)
            if batch is None:
                raise InvalidError("There are no memories in it. Check that it is the right file.")
        except InvalidError as error:
            if error.exit_status != 1:
                raise  # A wrong setting is no fault of this file.
            self._report("error", name, None, str(error))

    def send_records(self, name: str, records: Iterable[Record | Problem]) -> None:
        for batch in in_batches(records, self._author):
            self._send(name, batch)

    def _send(self, name: str, batch: Batch) -> None:
        errors = [asdict(problem) for problem in batch.problems]
        if batch.records:
            reply = self._daemon.call("import", {"records": batch.records, **self._terms})
            self.tally.imported += reply["imported"]
            self.tally.skipped += reply["skipped"]
            errors += reply.get("errors", ())
            for warning in reply.get("warnings", ()):
                self._report("warning", name, warning["line"], warning["message"])
        for error in sorted(errors, key=lambda error: error["line"]):
            self._report("error", name, error["line"], error["message"])

    def _report(
        self, kind: Literal["error", "warning"], name: str, line: int | None, message: str
    ) -> None:
        err = Terminal(sys.stderr)
        show, kept = err.warning, self.tally.warnings
        if kind == "error":
            show, kept = err.error, self.tally.errors
            self.tally.failed += 1
        with tqdm.external_write_mode(file=sys.stderr):
            show(f"{name}, line {line}: {message}" if line else f"{name}: {message}")
        if len(kept) < PROBLEMS_KEPT:
            kept.append({"file": name, "line": line, "message": message})
