"""Birthdays, anniversaries and memorial days, from plain text. A party's date is none of them."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import regex
from msgspec.structs import replace

from homelore.schema.notes import SpecialDate
from homelore.schema.periods import Period, exists
from homelore.schema.readings import SUBJECT
from homelore.schema.vocabulary import BIRTHDAY, DEATH, WEDDING
from homelore.understanding.lexicon import can_be
from homelore.understanding.people_rules import DIED, SPEAKER
from homelore.understanding.sketch import PERSON, TIME, Sketch, rule
from homelore.understanding.when import MONTHS, When
from homelore.understanding.words import STOP_WORDS, word_set

_ORDINAL = r"(?:(?P<years>\d{1,3})(?:st|nd|rd|th) |(?P<years>first) )?"
_AGE = r"(?:the big )?(?P<years>\d{1,3}|one)(?![:.,/]?\d)(?: years? old)?"
_AGE_ENDS = r"(?= (?:on |in )?#| ?[.,!]|$| and\b)"
_SOMEONE_IS = (
    r"(?:@|\b(?:he|she|i|they))"
    r"(?: is| are| am| was|'s|'m|'ll be| will be| would be| would have been)"
)
_YEARS = r"(?P<years>\d{1,2}|one|a) years?"


class _Cue(NamedTuple):
    occasion: str
    pattern: regex.Pattern[str]
    origin: bool = False  # Its time is the first occasion itself, not one of the returns.
    noun: bool = False


_CUES = [
    _Cue(BIRTHDAY, rule(rf"\b{_ORDINAL}(?:birthday|b-?day)\b"), noun=True),
    _Cue(BIRTHDAY, rule(r"\b(?:born\b|b\.(?= #)|dob\b|date of birth|birth ?date)"), origin=True),
    _Cue(BIRTHDAY, rule(r"(?<=\ban? # )baby\b"), origin=True),
    _Cue(BIRTHDAY, rule(rf"\bturn(?:s|ed|ing)? {_AGE}{_AGE_ENDS}")),
    _Cue(
        BIRTHDAY,
        rule(rf"(?<={_SOMEONE_IS} (?:officially |finally )?|^){_AGE}(?= (?:on )?#)"),
    ),
    _Cue(
        DEATH,
        rule(rf"(?<=(?:@,?|\b(?:he|she|who)) ){DIED}|(?<=\bwe )lost(?= @(?!'s))"),
        origin=True,
    ),
    _Cue(DEATH, rule(r"\b(?:death anniversary|anniversary of (?:@'s|his|her) (?:death|passing))")),
    _Cue(WEDDING, rule(rf"\b{_ORDINAL}(?:wedding )?anniversary\b(?! of)"), noun=True),
    _Cue(WEDDING, rule(rf"\b{_YEARS} (?:married|of marriage)|\bmarried (?:for )?{_YEARS}(?! ago)")),
    _Cue(
        WEDDING,
        rule(r"(?<!\b(?:getting|get|be|are|is) )\b(?:married|tied the knot|eloped)\b"),
        origin=True,
    ),
    _Cue("name day", rule(r"\bname ?day\b"), noun=True),
    _Cue("adoption day", rule(r"\b(?:gotcha|adoption) day\b"), noun=True),
]
_BIRTHDAY_LIST = rule(r"\b(?:birthdays|bdays)\b")
_LISTED = rule(r"(?P<who>@)(?:'s)?(?: is| on|:| -|,)* \(?(?P<when>#)")
_DENIED = rule(r"\b(?:not|instead of|rather than|said|wrote|had|thought|put)(?: \w+){0,3}? #")
_CELEBRATION = rule(
    r"\b(?:party|parties|sleepover|celebrat\w+|belated|early|late|book(?:ed|ing)?|order(?:ed)?"
    r"|invit\w+|before|after|until|by)\b"
)
_YEARS_SINCE = rule(rf"\b{_YEARS}(?: ago)?(?: #)? since\b")
_BIRTH_YEAR = rule(r"\b(?:born|b\.)(?: in)? (?P<when>#)")
_PAST = rule(r"\b(?:was|were|turned|had|got|did|born|died|passed|lost|married|went)\b")
_FUTURE = rule(r"\b(?:is|will|turns|turning|be|are|coming)\b|'(?:s|ll)\b")
_COUPLE = rule(r"(?:@|\bme|\bi) (?:and|&) (?:@|me\b|i\b)")
_OWNER = rule(
    r"(?:(?P<named>@)'?s?|\b(?P<own>my|our|i|we)|\b(?:his|her|their|he|she|they))(?: \w+)? $"
)
_BARE_CORRECTION = rule(
    r"^\W*(?:sorry|oops|no|actually|correction)\b[\w\s,:']{0,20}?"
    r"(?:it's|it is|meant) (?:on )?(?P<when>#)"
)
_NOT_CELEBRATIONS = word_set(
    "falls fell comes coming remember confirmed changed lands really actually"
)
_HINT = rule(rf"#|\b(?:{'|'.join(MONTHS)}|sometime|soon|around)\b")


class FoundDates(NamedTuple):
    stated: list[SpecialDate]
    implied: list[SpecialDate]
    unread: str | None


def read_dates(sketch: Sketch) -> FoundDates:
    found: dict[tuple[str, str], tuple[SpecialDate, bool]] = {}
    unread = None
    for index, sentence in enumerate(sketch.sentences):
        reader = _Sentence(sketch, index)
        for special, stated in reader.dates():
            key = (special.entity, special.occasion)
            earlier = found.setdefault(key, (special, stated))[0]
            if not earlier.year and (earlier.month, earlier.day) == (special.month, special.day):
                found[key] = (replace(earlier, year=special.year), stated)
        if reader.unplaced and _HINT.search(sentence):
            unread = unread or reader.unplaced
    if len(found) == 1 and (born := _BIRTH_YEAR.search(sketch.outline)):
        [(key, (special, stated))] = found.items()
        year = sketch.time(born["when"]).year
        if special.occasion == BIRTHDAY and year and exists(special.month or 1, special.day, year):
            found[key] = (replace(special, year=year), stated)
    stated_dates = [special for special, stated in found.values() if stated]
    correction = None if found else _BARE_CORRECTION.search(sketch.outline)
    if correction and (month_day := sketch.time(correction["when"]).month_day):
        stated_dates.append(SpecialDate(SUBJECT, SUBJECT, *month_day))
    implied = [special for special, stated in found.values() if not stated]
    return FoundDates(stated_dates, implied, None if found else unread)


class _Sentence:
    def __init__(self, sketch: Sketch, index: int) -> None:
        self._sketch = sketch
        self._index = index
        self._text = sketch.sentences[index]
        self.unplaced: str | None = None

    def dates(self) -> Iterator[tuple[SpecialDate, bool]]:
        """Each date, and whether a calendar date was stated for it."""
        if _BIRTHDAY_LIST.search(self._text) or (self._index and self._in_list()):
            for match in _LISTED.finditer(self._text):
                listed = self._sketch.time(match["when"])
                if listed.month_day and listed.month_day[0]:
                    name = self._sketch.person(match["who"]).name
                    yield SpecialDate(name, BIRTHDAY, *listed.month_day, listed.year), True
        for cue in _CUES:
            for match in cue.pattern.finditer(self._text):
                if cue.noun and self._names_a_celebration(match):
                    continue
                when = self._time_for(match)
                placed = self._place(cue, match, when) if when else None
                names = self._owners(cue, match)
                if not (when and placed and names):
                    self.unplaced = self.unplaced or cue.occasion
                    continue
                for name in names:
                    yield SpecialDate(name, cue.occasion, *placed), bool(when.month_day)

    def _in_list(self) -> bool:
        heading = self._sketch.sentences[0]
        return bool(_BIRTHDAY_LIST.search(heading) and _LISTED.match(self._text.lstrip("-*• ")))

    def _names_a_celebration(self, match: regex.Match[str]) -> bool:
        """As in "birthday cake" and "a kite for her birthday"."""
        following = regex.match(r" (\p{L}+)", self._text[match.end() :])
        word = following[1].lower() if following else ""
        if word and word not in STOP_WORDS | _NOT_CELEBRATIONS:
            return can_be("noun", word) or not can_be("verb", word)
        before = self._text[: match.start()]
        return bool(regex.search(r"\b(?:for|at|from) \S+(?: \w+)? $", before)) and word != "which"

    def _time_for(self, match: regex.Match[str]) -> When | None:
        denied = {denial.end() for denial in _DENIED.finditer(self._text)}
        options = []
        for marker in regex.finditer(rf"{TIME}\d+", self._text):
            when = self._sketch.time(marker[0])
            follows = marker.start() >= match.end()
            gap = (
                slice(match.end(), marker.start())
                if follows
                else slice(marker.end(), match.start())
            )
            between = self._text[gap]
            distance = len(between.split())
            if marker.end() in denied or _CELEBRATION.search(between) or distance > 9:
                continue
            if when.month_day or (distance <= 5 and when.past and when.past.days == 1):
                options.append((not when.month_day, distance + 2 * (not follows), when.start, when))
        if options:
            return min(options)[-1]
        greets = regex.search(r"\bhappy (?:\w+ )?$", self._text[: match.start()], regex.I)
        if greets and TIME not in self._text and not _CELEBRATION.search(self._sketch.outline):
            return self._today()
        return None

    def _today(self) -> When:
        """A greeting's day, with the years that "8 years ago today" gives it."""
        today = self._sketch.today
        for when in self._sketch.times:
            day = when.past.first if when.past and when.past.days == 1 else today
            if day.year < today.year and (day.month, day.day) == (today.month, today.day):
                return when
        return When(Period.day(today), Period.day(today))

    def _place(
        self, cue: _Cue, match: regex.Match[str], when: When
    ) -> tuple[int, int, int | None] | None:
        """The month, the day, and the first year if the words settle it."""
        today = self._sketch.today
        day = self._day(when, cue)
        if when.month_day and not when.month_day[0] and not match.groupdict().get("years"):
            return (0, when.month_day[1], None) if cue.noun else None
        if day is None:
            return None
        month_day = when.month_day if when.month_day and when.month_day[0] else (day.month, day.day)
        counted = match.groupdict().get("years") or (
            (since := _YEARS_SINCE.search(self._text)) and since["years"]
        )
        year = None
        if counted:
            year = day.year - (int(counted) if counted.isdigit() else 1)
        elif cue.origin:
            recent = cue.occasion != BIRTHDAY and 0 <= (today - day).days <= 14
            year = day.year if when.year or not when.month_day or recent else None
        elif (today - day).days > 360 and " was " not in self._text:
            year = day.year
        if cue.origin and not counted and day > today:
            return None
        return (*month_day, year if year and exists(*month_day, year) else None)

    def _day(self, when: When, cue: _Cue) -> date | None:
        past, future = cue.origin or _PAST.search(self._text), _FUTURE.search(self._text)
        if when.month_day and not cue.origin and not (past and not future):
            period = (
                when.future
                if regex.search(r"\b(?:turns|will)\b", self._text)
                else when.nearest(self._sketch.today)
            )
        elif past or future:
            period = when.past if past else when.future
        else:
            period = when.past if when.past == when.future else None
        return period.first if period and period.days == 1 else None

    def _owners(self, cue: _Cue, match: regex.Match[str]) -> list[str]:
        before, after = self._text[: match.start()], self._text[match.start() :]
        couple = list(_COUPLE.finditer(before))
        if couple and (cue.occasion == WEDDING or len(before[couple[-1].end() :].split()) <= 1):
            named = [who.name for who in self._sketch.people_in(couple[-1][0])]
            return named if len(named) == 2 else [SPEAKER, *named]
        owner = _OWNER.search(before)
        if owner and owner["named"]:
            return [self._sketch.person(owner["named"]).name]
        following = regex.match(rf"[^{PERSON}.]{{0,30}}?({PERSON}\d+)", after)
        next_names = [self._sketch.person(following[1]).name] if following else []
        if cue.occasion == DEATH and match[0].lower().startswith(("lost", "anniversary")):
            return next_names
        if cue.occasion == WEDDING and ((owner and owner["own"]) or PERSON not in before):
            return [
                SPEAKER,
                *(next_names if regex.match(rf".*?married (?:to )?{PERSON}", after) else []),
            ]
        if owner and owner["own"]:
            return [SPEAKER]
        if not owner and regex.search(r"\bhappy (?:\w+ )?$", before, regex.I):
            return next_names
        return (
            self._antecedent(before)
            or next_names[: not owner]
            or ([] if owner or before.strip() else [SPEAKER])
        )

    def _antecedent(self, before: str) -> list[str]:
        """Who a sentence is about: whoever it, or else the one before it, starts with."""
        for text in (before, *reversed(self._sketch.sentences[: self._index])):
            people = [who for who in self._sketch.people_in(text) if who.likely]
            if people:
                named = [who for who in people if not who.step]
                return [(people[-1] if text is before and len(named) <= 1 else people[0]).name]
        return []
