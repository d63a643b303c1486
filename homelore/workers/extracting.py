"""The optional language model's work: extraction first, and then the themes' summaries."""

from collections import Counter, deque

from homelore.household import Household
from homelore.indexes.memory import Memory
from homelore.indexes.stored.answers import Extracted
from homelore.models.language import BadReplyError, LanguageModel, load_language_model
from homelore.settings import Settings
from homelore.understanding.extraction import extract
from homelore.workers.summing import Summaries
from homelore.workers.worker import Worker

_TRIES = 3


class Extractor(Worker):
    quiet_seconds = 10.0  # Summaries wait for a lull, or a burst of saves would pay for each.

    def __init__(self, household: Household, settings: Settings) -> None:
        super().__init__(household, household.to_extract)
        self.key: str | None = None
        self._settings = settings
        self._model: LanguageModel | None = None
        self._bad_replies: Counter[str] = Counter()
        self._changes_seen = 0
        self._summaries = Summaries(household)
        # Summaries and notes that have failed take turns, so that neither starves the other.
        self._turns = deque([self._extract_next, self._sum_up_next])
        self.report(state="ready")

    def step(self) -> bool:
        try:
            model = self._model = self._model or self._load()
            if self.backlog.has_untried:
                return self._extract_next(model)
            self._turns.rotate()
            if any(turn(model) for turn in self._turns):
                return True
        except Exception:
            self._model = None  # The key may have been put right by the next try.
            raise
        self._report_ready()
        return False

    def _load(self) -> LanguageModel:
        model = load_language_model(self._settings, self.key)
        self.announce("extractor", self._settings, model)
        return model

    def _extract_next(self, model: LanguageModel) -> bool:
        memories = self.household.waiting(self.backlog, 1)
        with self.postponing_on_failure(memories):
            for memory in memories:
                self._extract(model, memory)
        return bool(memories)

    def _extract(self, model: LanguageModel, memory: Memory) -> None:
        household, note = self.household, memory.note
        if note.private and model.remote:
            household.pass_over(memory)
            return
        outcome = household.answers.extracted(note)
        try:
            if outcome.stale:
                extraction = extract(model, note.text, note.author, memory.said_on)
                outcome = Extracted(extraction, stale=False)
        except BadReplyError as error:
            self._bad_replies[memory.id] += 1
            if not error.final and self._bad_replies[memory.id] < _TRIES:
                self.backlog.postpone(memory.id)
                return
            outcome = Extracted(outcome.extraction, str(error), stale=False)
        del self._bad_replies[memory.id]
        household.keep_extraction(note, model.name, outcome)
        self._report_ready()

    def _sum_up_next(self, model: LanguageModel) -> bool:
        if not self._is_quiet():
            return True
        asked = self._summaries.write_one(model)
        if asked:
            self._report_ready()
        return asked

    def _is_quiet(self) -> bool:
        catalog = self.household.catalog
        changes = catalog.changes
        if changes != self._changes_seen:
            self._changes_seen = changes
            self.backlog.wake.wait(self.quiet_seconds)
        return catalog.changes == changes and not self.stopping.is_set()

    def _report_ready(self) -> None:
        """With the cause for which a note was given up, if any was that all may know of."""
        household = self.household
        with household.lock:
            given_up = (household.memories[memory_id].note for memory_id in household.given_up)
            note = next((note for note in given_up if not note.private), None)
        self.report(state="ready", error=household.answers.extracted(note).error if note else None)
