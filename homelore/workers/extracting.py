"""The optional language model's work: extraction first, and then the themes' summaries."""

from collections import Counter

from homelore.household import Household
from homelore.indexes.answers import Extracted
from homelore.indexes.memory import Memory
from homelore.indexes.view import Scope
from homelore.models.language import BadReplyError, LanguageModel, load_language_model
from homelore.search.themes import themes
from homelore.settings import Settings
from homelore.understanding.extraction import extract
from homelore.understanding.summary import summarize
from homelore.workers.worker import Worker

_TRIES = 3
_FEWEST_SUMMED_UP = 3


class Extractor(Worker):
    quiet_seconds = 10.0  # Summaries wait for a lull, or a burst of saves would pay for each.

    def __init__(self, household: Household, settings: Settings) -> None:
        super().__init__(household, household.to_extract)
        self.key: str | None = None
        self._settings = settings
        self._model: LanguageModel | None = None
        self._failures: Counter[str] = Counter()
        self._changes_seen = 0
        self._unsummed: set[bytes] = set()
        self.report(state="ready")

    def step(self) -> bool:
        try:
            self._model = model = self._model or load_language_model(self._settings, self.key)
            self.report(model=model.name)
            memories = self.household.waiting(self.backlog, 1)
            if memories:
                self._extract(model, memories[0])
            worked = bool(memories) or not self._is_quiet() or self._sum_up(model)
            self.report(state="ready", error=self._last_refusal())
            return worked
        except Exception:
            self._model = None  # The key may have been put right by the next try.
            raise

    def _is_quiet(self) -> bool:
        changes = self.household.changes
        if changes != self._changes_seen:
            self._changes_seen = changes
            self.backlog.wake.wait(self.quiet_seconds)
        return self.household.changes == changes and not self.stopping.is_set()

    def _extract(self, model: LanguageModel, memory: Memory) -> None:
        household, note = self.household, memory.note
        if note.private and model.remote:
            household.pass_over(memory)
            return
        outcome = household.answers.extracted(note)
        try:
            if outcome.stale:
                outcome = Extracted(
                    extract(model, note.text, note.author, memory.said_on), stale=False
                )
        except BadReplyError as error:
            self._failures[memory.id] += 1
            if not error.final and self._failures[memory.id] < _TRIES:
                return
            outcome = Extracted(outcome.extraction, str(error), stale=False)
        del self._failures[memory.id]
        household.keep_extraction(memory, model.name, outcome)

    def _last_refusal(self) -> str | None:
        with self.household.lock:
            given_up = (self.household.memories[i].note for i in sorted(self.household.given_up))
            note = next((note for note in given_up if not note.private), None)
            return self.household.answers.extracted(note).error if note else None

    def _sum_up(self, model: LanguageModel) -> bool:
        """Only what the whole family may read is summed up, since they all may read the result."""
        household = self.household
        with household.lock:
            found = themes(household.view(Scope(None)))
        wanted = {theme.key: theme for theme in found if len(theme.memories) >= _FEWEST_SUMMED_UP}
        self._unsummed &= wanted.keys()
        owed = [
            key
            for key in wanted
            if key not in household.answers.summaries and key not in self._unsummed
        ]
        written = {}
        for key in owed[:1]:
            notes = [(m.period.iso(), m.note.author, m.note.text) for m in wanted[key].memories]
            try:
                written[key] = summarize(model, wanted[key].about, notes)
            except BadReplyError:
                self._unsummed.add(key)  # It keeps its plain summary until its memories change.
        household.answers.keep_summaries(model.name, written, set(wanted))
        return bool(owed)
