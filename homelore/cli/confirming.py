"""Questions that take a yes or a no. They go to standard error, so that no pipe swallows them."""

import sys

from homelore.cli.terminal import YELLOW, Terminal
from homelore.errors import UsageError


def require_someone_to_ask(deed: str) -> None:
    if not sys.stdin.isatty():
        raise UsageError(f"{deed} can't be undone. Add --yes to go ahead.")


def says_yes(question: str) -> bool:
    Terminal(sys.stderr).line(f"{question} [y/N]", YELLOW)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
