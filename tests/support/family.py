"""A household in this process, with a clock that the test sets."""

from datetime import UTC, datetime, timedelta

from homelore.household import Household
from homelore.operations import perform
from homelore.operations.caller import Caller


class Family:
    def __init__(self, path, embedder=None):
        self.now = datetime(2026, 3, 4, 12, tzinfo=UTC)  # A Wednesday.
        self.embedder = embedder
        self.household = Household(path, lambda: self.now)
        if embedder:
            self.household.use_embedder(embedder)

    def caller(self, **fields):
        return Caller(**{"household": self.household, "name": "Ana", "zone": UTC} | fields)

    def call(self, operation, /, *, caller=None, **arguments):
        return perform(caller or self.caller(), operation, arguments)

    def say(self, text, *, on=None, **arguments):
        """Save a note, on the given day or else a minute after the last. Returns its id."""
        self.now = datetime.fromisoformat(f"{on}T12:00Z") if on else self.now + timedelta(minutes=1)
        return self.call("remember", text=text, **arguments)["id"]

    def recall(self, query, **arguments):
        return self.call("recall", query=query, **arguments)["result"]

    def profile(self, name, **arguments):
        return self.call("profile", name=name, **arguments)
