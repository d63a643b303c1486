"""The other names that a note gives to people: "Theodora, whom everybody calls Teddy"."""

from bisect import bisect_left
from collections.abc import Iterator

import regex

from homelore.schema.kin import EITHER_GENERATION, GRANDPARENT_NAMES, KIN_WORDS
from homelore.understanding.lexicon import is_ordinary, may_be_demonym, other_forms_of
from homelore.understanding.references import (
    FAMILIAR_TITLES,
    is_elders_name,
    name_key,
    name_parts,
)
from homelore.understanding.sketch import Person, Sketch, rule

Pair = tuple[Person, Person]  # Somebody, and another name for them.

_LOOK_BACK = 300  # Characters in which a pronoun's owner is sought.
_LONGEST_NICKNAME = 6

_QUOTED = r"""['"“‘]?@['"”]?"""
_ALIASES = rf"(?P<aliases>{_QUOTED}(?:(?:,? or(?: just)? | ?/ ?){_QUOTED}){{0,4}})(?!'s)"
_KIND_OF_NAME = (
    r"(?:nick-?name|(?:real|full|proper|legal|given|birth|good|pet|home|english) name)"
    r"(?: for [\w ]{1,25}?)?"
)
_AUDIENCE = (
    r"(?:every(?:one|body)|all|us|me|you|most"
    r"|(?:the |his |her |our |my )?(?:\w+ )?(?:(?:grand)?(?:kids|children|babies)|family"
    r"|friends|mates|cousins|rest|ones|man|lads|boys|girls|pals|teachers|world))\b"
)

# Words that say that a name follows, or that one has just been given.
_BEFORE = (
    r"(?:a\.?k\.?a\.?|known (?:to [\w ]{1,20} )?as|go(?:es|ing)? by|went by|answers to|nicknamed"
    r"|(?:prefers|likes|wants|insists on|asks) (?:to be|being) called|gets called|shortened to"
    r"|(?:(?:re)?named|(?:re)?christened|calls|calling|signs) (?:him|her)self"
    r"|(?<=, |\()(?:that's|i\.e\.|at home|or just|alias|christened)"
    rf"|(?<=(?:who|whom|which|, that) (?:\w+ |@ ){{1,3}})call(?:s|ed)?"
    rf"|(?<=@'s ){_KIND_OF_NAME}(?: is|:)|=)"
)
_PRONOUN_BEFORE = (
    r"(?:(?<!(?:\bnot|n't|\bnever|\bnearly|\balmost) )call(?:s|ed|ing)? (?:him|her)(?: just)?"
    rf"|(?:his|her) {_KIND_OF_NAME}(?: is| was|:)"
    r"|(?:he|she)(?:'s| is| was)? (?:\w+ )?(?:goes by|went by|answers to|known as|nicknamed))"
)
_AFTER = (
    r"(?:for short|at (?:home|work|school)|in (?:this|our) house|in the family|if you\b"
    rf"|on (?:paper|(?:the|his|her) (?:passport|birth cert))|to {_AUDIENCE})"
)
_LINK = (
    r"(?:'s|[ ,(:-]|\b(?:who|whom|which|is|was|but|and|or|now|also|just|only|always|usually|mostly"
    r"|has|better|though|although|so|been|he's|she's|he|she)\b)"
)

_CUED = [
    rule(rf"(?<![\w']){_BEFORE} ?{_ALIASES}"),
    rule(rf"{_ALIASES} {_AFTER}"),
    rule(rf"{_ALIASES} (?:to|(?P<loosely>for)) (?P<audience>@|(?:his|her|the|my|our) \w+)(?!'s)"),
]
_CUED_BY_PRONOUN = rule(rf"\b{_PRONOUN_BEFORE} {_ALIASES}")
# What may stand between somebody and the cue: "X, whom we all", or an earlier alias.
_BEARER = rule(
    rf"(?P<name>@)(?:(?:, | \(){_QUOTED}(?: {_AFTER}| to @| at (?:the )?\w+)\)?| \(@\)| \(me"
    r"|, (?:an?|the|ex|aged?) [\w -]{1,25}(?=,))?"
    rf"(?P<link>{_LINK}{{1,12}}|(?:,? whom?|, that) (?:\w+ |@ ){{1,3}})$"
)
_OUTRIGHT = [
    rule(rf"{_ALIASES}[, (]+(?:is |which is )?short for (?P<name>@)"),
    rule(rf"{_ALIASES} is (?:\w+ |@'s ){{1,2}}(?:nick-?name|name) for (?P<name>@)"),
    rule(rf"{_ALIASES} is what (?:\w+ |@ ){{1,3}}calls? (?P<name>@)"),
    rule(
        rf"\bcall(?:s|ed|ing)? (?P<name>@) {_ALIASES}(?= ?(?:[,.;:!?()\n]|$|and|but|because|now))"
    ),
    rule(r"(?P<aliases>@) = @ (?P<name>@)"),
    rule(r"(?P<aliases>@ and @) are both (?P<name>@)(?=[.,;!]|$)"),
]
_COUPLE_TWICE = rule(
    r"(?P<lead>@(?:[,:]| are| -)? )?(?P<one>@) (?:and|&) (?P<other>@)"
    r"(?P<link>[, (-]{1,3}(?:(?:\w+|@) ){0,5}?)(?P<one_alias>@) (?:and|&) (?P<other_alias>@)"
    rf"(?P<cue> {_AFTER}| to @)?"
)
_SIDE_BY_SIDE = rule(
    r"""(?P<name>@)(?P<link> ?\(|,? or |, (?:usually |mostly )?| is |'s name is | ?/ ?| ['"“])"""
    r"(?=(?P<alias>@)(?P<next>.?))"
)
_WHO_IS = rule(r"(?P<name>@),? who(?: is|'s)(?: just| always)? (?P<alias>@)(?=[,.;]|$| and\b)")
_BRACKETED_LIST = rule(r"(?P<name>@) \((?P<aliases>@(?:(?:, | or |/)@){1,3})(?:\)| to )")
_RELATIVE_TWICE = rule(r"(?P<relative>@) \((?P<name>@)(?:, | or | ?/ ?)(?P<alias>@)\)")
_TO_EACH = rule(rf"(?P<name>@) to {_AUDIENCE},? (?:and |but )?(?P<alias>@) to (?:@|{_AUDIENCE})")
_MID_NAME = rule(r"""(?P<name>@) ["“(](?P<alias>@)["”)] (?P<surname>@)""")
_ELDER_ALONE = rule(rf"(?<=[.!] )(?:the \w+'s |@'s )?(?P<alias>@)(?:[.!]| {_AFTER}| to @)")
_MARKER = rule("@")


def other_names(sketch: Sketch, relatives: list[Pair]) -> list[Pair]:
    """`relatives` pairs each name with the words, such as "my son", that introduce it."""
    couples = list(_couples(sketch))
    paired = {who for pair in couples for who in pair}
    found = [*_outright(sketch), *_cued(sketch), *_side_by_side(sketch, relatives)]
    found = couples + [pair for pair in found if pair[1] not in paired]
    found += _by_pronoun(sketch, relatives, found)
    return [
        (name, alias)
        for name, alias in dict.fromkeys(found)
        if name_key(name.name) != name_key(alias.name) and _is_one(name) and _is_one(alias)
        if not _is_somebody_elses(alias, name, sketch)
    ]


def _is_somebody_elses(alias: Person, name: Person, sketch: Sketch) -> bool:
    """In a note about Ada and Mia, "Nona Ada" is no name for Mia."""
    _, *rest = name_key(alias.name).split() or [""]
    if name.step or len(rest) != 1 or rest[0] in name_key(name.name) or _look_alike(name, alias):
        return False
    return any(name_key(who.name) == rest[0] and who.start < name.start for who in sketch.marked)


def is_elder(who: Person) -> bool:
    """Whether they are named as an elder: "Nonna", "Papa Ji", "Grandma Rose"."""
    key = name_key(who.name)
    return is_elders_name(key) or name_parts(key).title in FAMILIAR_TITLES


def _may_be_elder(who: Person) -> bool:
    return is_elder(who) or name_key(who.name) in EITHER_GENERATION


def _is_one(who: Person) -> bool:
    return not (who.step and who.step.plural)


def _outright(sketch: Sketch) -> Iterator[Pair]:
    for pattern in _OUTRIGHT:
        for match in pattern.finditer(sketch.outline):
            name = sketch.person(match["name"])
            yield from ((name, alias) for alias in sketch.people_in(match["aliases"]))
    for match in _WHO_IS.finditer(sketch.outline):
        name, alias = sketch.person(match["name"]), sketch.person(match["alias"])
        if not alias.step and not may_be_demonym(name_key(alias.name)):
            yield name, alias
    for match in _TO_EACH.finditer(sketch.outline):
        if _may_be_elder(alias := sketch.person(match["alias"])):
            yield sketch.person(match["name"]), alias
    for match in _BRACKETED_LIST.finditer(sketch.outline):
        name, aliases = sketch.person(match["name"]), sketch.people_in(match["aliases"])
        genders = {kin.trait for who in aliases if (kin := KIN_WORDS.get(name_key(who.name)))}
        elders = all(is_elder(who) or (who.step and who.step.called) for who in aliases)
        if elders and len(genders) < 2 and not name.step:
            yield from ((name, alias) for alias in aliases)
    for match in _RELATIVE_TWICE.finditer(sketch.outline):
        relative, name, alias = map(sketch.person, match.group("relative", "name", "alias"))
        granny = name_key(alias.name).split()[0] in GRANDPARENT_NAMES
        familiar = granny or is_elder(name) != is_elder(alias) or _look_alike(name, alias)
        if relative.step and _is_one(relative) and not name.step and familiar:
            yield name, alias
    for match in _MID_NAME.finditer(sketch.outline):
        name, alias, surname = map(sketch.person, match.group("name", "alias", "surname"))
        if not (name.step or alias.step or surname.step):
            full = name._replace(name=f"{name.name} {surname.name}", end=surname.end)
            yield from ((full, name), (full, alias))


def _cued(sketch: Sketch) -> Iterator[Pair]:
    """A cue that follows close on somebody's name gives them another."""
    for pattern in _CUED:
        for match in pattern.finditer(sketch.outline):
            bearer = _BEARER.search(sketch.outline[max(match.start() - 80, 0) : match.start()])
            aliases = sketch.people_in(match["aliases"])
            if not bearer:  # In "Norah, or Gran at home" the first of the names is her own.
                yield from (
                    (aliases[0], other)
                    for other in aliases[1:]
                    if is_elder(other) and ", or" in match["aliases"]
                )
                continue
            name = sketch.person(bearer["name"])
            listed = bearer["link"].strip() in ("", "and", ", and", "or")
            if pattern is not _CUED[0] and listed and bearer["name"] + bearer["link"] == bearer[0]:
                continue  # "Mia and Leo at home"
            if match.groupdict().get("audience") and not _is_audience(sketch, match, name):
                continue
            yield from ((name, alias) for alias in aliases)


def _is_audience(sketch: Sketch, match: regex.Match[str], name: Person) -> bool:
    """ "Gerda, Oma to Mia" gives a name. "Mia, Leo to Gerda" is a plan for the school run."""
    alias = sketch.people_in(match["aliases"])[0]
    group = not all(map(_is_one, sketch.people_in(match["audience"])))
    if match["loosely"]:  # "Oma for the kids", but not "Oma for the kids' party".
        closes = sketch.outline[match.end() : match.end() + 1] in ("", *",.;)")
        return closes and group and is_elder(alias)
    return group or _may_be_elder(alias) or _look_alike(name, alias)


def _couples(sketch: Sketch) -> Iterator[Pair]:
    """ "Hema and Suresh, Nani and Nana to the kids" pairs them off in order."""
    for match in _COUPLE_TWICE.finditer(sketch.outline):
        names = [sketch.person(marker) for marker in match.group("one", "other")]
        aliases = [sketch.person(marker) for marker in match.group("one_alias", "other_alias")]
        introduced = not all(map(_is_one, sketch.people_in(match["lead"] or "")))
        explained = regex.search(r"\(|\b(?:are|aka|as|call|called)\b", match["link"])
        elders = all(map(is_elder, aliases)) or all(map(is_elder, names))
        named = regex.search(r"\b(?:call them|aka|known as)\b", match["link"])
        outright = named or (introduced and match["cue"])
        if outright or (elders and (introduced or explained or match["cue"])):
            yield from zip(names, aliases, strict=True)


def _side_by_side(sketch: Sketch, relatives: list[Pair]) -> Iterator[Pair]:
    introduced = {name for name, _ in relatives}
    for match in _SIDE_BY_SIDE.finditer(sketch.outline):
        name, alias = sketch.person(match["name"]), sketch.person(match["alias"])
        link, closed = match["link"].strip(), match["next"] in ("", *',.;)"”')
        if name.step or (alias.step and not (alias.step.called and link == "(")):
            continue
        one_elder = is_elder(name) != is_elder(alias) and name.likely and alias.likely
        if link == ",":  # "Anna, Hanna" and "Mia, Grandma" are two people.
            same = _is_part_of(alias, name) or (one_elder and name in introduced and closed)
        elif link in (", usually", ", mostly"):
            same = closed and _look_alike(name, alias)
        elif link in ("or", ", or", "/"):
            set_off = link == ", or" and closed and (one_elder or _look_alike(name, alias))
            same = set_off or _is_part_of(alias, name)
        elif link in ("is", "'s name is"):
            same = one_elder and closed and not _is_titled(name)
        else:
            nickname = link != "(" or (name in introduced and _sounds_like_nickname(alias))
            same = _look_alike(name, alias) or (closed and (one_elder or nickname))
        if same:
            yield name, alias


def _by_pronoun(sketch: Sketch, relatives: list[Pair], renamed: list[Pair]) -> list[Pair]:
    """ "We call him Fitz" needs there to be just one person whom it can mean."""
    second_names = {second for _, second in (*relatives, *renamed)} - {
        name for name, _ in relatives
    }
    markers = [
        (match.start(), who)
        for match in _MARKER.finditer(sketch.outline)
        if (who := sketch.person(match[0])).likely and _is_one(who) and who not in second_names
    ]
    cues = [(m.start(), m["aliases"]) for m in _CUED_BY_PRONOUN.finditer(sketch.outline)]
    cues += [
        (match.start(), match["alias"])
        for match in _ELDER_ALONE.finditer(sketch.outline)
        if _may_be_elder(sketch.person(match["alias"]))
    ]
    found: list[Pair] = []
    for position, written in cues:
        aliases = sketch.people_in(written)
        first, last = (
            bisect_left(markers, at, key=lambda marker: marker[0])
            for at in (position - _LOOK_BACK, position)
        )
        before = [who for at, who in markers[first:last] if not _is_namer(sketch, at, position)]
        # With nobody before it, a pronoun may look ahead: "They call him Tim. Tymon likes it."
        near = before or [who for _, who in markers[last : last + 4] if not who.step]
        people = [who for who in near if who not in aliases and _may_be_meant(sketch, who)]
        named = [who for who in people if not who.step] or people
        named = [who for who in named if who.sure] or named
        if len({name_key(who.name) for who in named}) == 1:
            found += [(named[0], alias) for alias in aliases]
        elif all(map(_may_be_elder, aliases)) and (elder := _elder_in_question(sketch, people)):
            found += [(elder, alias) for alias in aliases]
    return found


def _elder_in_question(sketch: Sketch, people: list[Person]) -> Person | None:
    """A note that opens "My mum's details: Ada Obi, ..." stays on her, whoever else it names."""
    step = people[0].step if len(people) > 1 else None
    if not step or step.role not in ("parent", "parent_in_law"):
        return None
    between = sketch.text[people[0].end : people[1].start]
    named = between.endswith(": ") or between in (" ", ", ", " (", " is ")
    opening = (
        who for who in people[1:] if sketch.text.endswith(". ", 0, who.start) and not who.step
    )
    return people[1] if named else next(opening, None)


def _is_namer(sketch: Sketch, start: int, cue: int) -> bool:
    """Whether this is the subject of the "called him" at `cue`, and so not its object."""
    between, opens = sketch.outline[start:cue], sketch.outline[max(start - 2, 0) : start]
    if not sketch.outline.startswith("call", cue) or len(between.split()) > 16:
        return False
    if len(between.split()) == 1 and between.rstrip()[-1].isdigit():
        return True
    return opens in ("", ". ", "! ") and "." not in between and between.endswith(" and ")


def _may_be_meant(sketch: Sketch, who: Person) -> bool:
    """A pronoun rarely stands for an owner, or for somewhere that somebody is from."""
    word_before = sketch.text[max(who.start - 8, 0) : who.start].split()[-1:]
    owns = sketch.text.startswith("'s", who.end) and sketch.marked[0] is not who
    return not owns and word_before not in (["from"], ["to"], ["of"])


def _given_name(who: Person) -> str:
    return next(iter(name_parts(name_key(who.name)).words), "")


def _is_titled(who: Person) -> bool:
    return name_parts(name_key(who.name)).title is not None and bool(_given_name(who))


def _is_part_of(alias: Person, name: Person) -> bool:
    short, long = sorted((_given_name(alias), _given_name(name)), key=len)
    return len(short) >= 3 and short in long and len(long) - len(short) >= 3


def _look_alike(name: Person, alias: Person) -> bool:
    """Whether one could be a familiar form of the other, given that they stand together."""
    short, long = sorted((_given_name(name), _given_name(alias)), key=len)
    if len(short) < 2:
        return False
    if short in long or short[:3] in long or short in other_forms_of(long):
        return True
    return short[0] == long[0] and len(long) - len(short) >= 2 and len(short) <= _LONGEST_NICKNAME


def _sounds_like_nickname(who: Person) -> bool:
    word = name_key(who.name)
    if " " in word or word in KIN_WORDS or len(word) > _LONGEST_NICKNAME:
        return False
    return len(word) <= 3 or word.endswith(("i", "ie", "o", "u")) or is_ordinary(word)
