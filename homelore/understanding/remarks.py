"""What a person plainly states about their own life, among all that they type to an assistant.

It takes little. A remark that is missed can still be searched for, and a model may find it later,
but a wrong one would be repeated to every assistant as the truth.
"""

from collections.abc import Iterator
from datetime import date

import regex

from homelore.schema.kin import KIN_WORDS
from homelore.schema.notes import Fact
from homelore.schema.readings import Reading
from homelore.schema.vocabulary import ATTRIBUTE_SYNONYMS
from homelore.understanding.fact_rules import is_unsure
from homelore.understanding.lexicon import is_given_name, is_ordinary
from homelore.understanding.reader import read
from homelore.understanding.redaction import REDACTED
from homelore.understanding.terms import attribute_key
from homelore.understanding.topics import TOPICS, is_personal
from homelore.understanding.words import fold

_LONGEST_TYPED = 1_500  # More than this was most likely pasted.
_LONGEST_REMARK = 300
_OLDEST_YEAR = 1920
_FLAGS = regex.VERBOSE | regex.IGNORECASE

_PRETENDING = regex.compile(
    r"""
      \b(?: role[ -]?play\w* | pretend\w* | (?:in|my|your)[ ](?:character|persona|protagonist)
          | let'?s[ ]play | act[ ](?:as|like) | play[ ](?:as|the[ ](?:role|part))
          | (?:i'?ll|i[ ]will|you)[ ](?:be|play)[ ](?:the|an?|my)
          | (?:write|writing|tell[ ]me|continue|make[ ]up) [ ] (?:[\w'-]+[ ]){0,3}?
            (?:story|novel|screenplay|fan[ ]?fic\w*)
          | (?:in|for)[ ]my[ ](?:story|novel|screenplay) | backstory | fictional
          | d&d | dungeon[ ]master )\b
    | (?:^|from[ ]now[ ]on,?[ ]) you(?:[ ]are|'re) [ ] (?:now[ ])? (?:an?|my|the|(?-i:\p{Lu}\w+)) \b
    """,
    _FLAGS,
)
_SUPPOSING = regex.compile(
    r"""
      \b(?: suppos(?:e|ing) | imagin(?:e|ing|ary) | hypothetical\w* | assum(?:e|ing) | what[ ]if
          | let(?:'?s|[ ]us)[ ]say | for[ ](?:example|instance) | e\.g | scenario | made[ -]up
          | in[ ]theory | riddle | puzzle | (?:word|maths?)[ ]problem | dream(?:t|ed)
          | just[ ]kidding | jk | joking )\b
    | (?:^|[.!?]\s+) (?:say|if)\b
    """,
    _FLAGS,
)
_BRINGS_A_TEXT = regex.compile(
    r"""
      \b(?: proof-?read | translate | summari[sz]e | rewrite | rephrase | reword | paraphrase
          | (?:correct|fix|check)[ ](?:the|my)[ ](?:grammar|spelling) | in[ ]\w+[ ]how[ ]do
          | how[ ]do[ ](?:i|you)[ ]say | forwarded | pasted | wrote | writes
          | (?:this|following|an?|her|his|their)[ ](?:e-?mail|message|letter|post|text|article
            |sentence|review|essay) )\b
    | ^[ \t]*(?: dear[ ] | (?:from|to|subject|sent):[ ] | (?:best[ ]|kind[ ])?regards | sincerely )
    """,
    _FLAGS | regex.MULTILINE,
)
_ABOUT_SAMPLES = regex.compile(
    r"""\b(?: fixtures? | mock\w* | dummy | fake | placeholder | sample | seed | stub | assert\w*
        | (?:unit|the|a|this|add|write|failing)[ ]tests? | test[ ](?:case|data|user)s?
        | regex | parser? | prompt | dataset )\b""",
    _FLAGS,
)
_CODE = regex.compile(
    r"""
      [`{}<>=|\\_\[\]] | \w\(\) | (?:^|\s)(?:--|[.~]?/)\w | ://
    | \w\.(?:py|[jt]sx?|json|md|ya?ml|toml|rs|go|java|css|html|sql|sh|csv)\b | \d+\.\d+\.\d+
    | (?-i:\b\p{Ll}{2,}\p{Lu}\p{Ll})
    | \b(?: api | repo\w* | branch | commit | server | database | function | variable | module
          | component | endpoint | deploy\w* | config\w* | docker | container | node | process
          | thread | widget | div | element | schema | query | cache | buffer | batch | font
          | bug | compiler? | directory | folder | file | field | column | row | string | ui )s?\b
    """,
    _FLAGS,
)
_SET_APART = regex.compile(  # Fenced, quoted or indented: not the typist's own words.
    r"""
      (?s: ``` .*? (?:```|\Z) | \"\"\" .*? (?:\"\"\"|\Z) | " [^"]* " | “ [^”]* ” | « [^»]* » )
    | (?<!\w) ['‘] [^\n]{10,300}? ['’] (?!\w)
    | ^ (?: [ ]{4} | \t | [ ]*> ) .*
    """,
    regex.VERBOSE | regex.MULTILINE,
)
_HANDS_OVER = regex.compile(r"(?::[ \t]*\n|\n[-=_*]{3,}\s)(?s:.*)")
_SENTENCE_END = regex.compile(r"(?<=[.!?])(?<!\b(?:\p{L}|Mrs?|Ms|Dr|St)\.)\s+|\n+")
_OPENING = regex.compile(
    r"""^(?: (?: btw | by[ ]the[ ]way | fyi | also | oh | and | ok(?:ay)? | so | hi | hey | thanks
        | for[ ]context | (?:please[ ])?(?:remember|note|keep[ ]in[ ]mind)(?:[ ](?:that|this))?
    ) [,:!]? [ ]+ )+""",
    _FLAGS,
)
_REQUEST = regex.compile(  # "Mia is allergic to nuts, so what can I bake?"
    r"""
    (?: [,;:] | [ ][-–—] | [ ](?:so|and|but) ) [ ] (?:(?:so|and|but)[ ])?
    (?: (?:can|could|would|will|should|do)[ ](?:you|i|we) | what | how | any | please
      | (?:suggest|find|give|help|make|recommend|tell|plan|keep)[ ] | i[ ](?:need|want) )\b .*
    """,
    _FLAGS,
)
_NOT_A_STATEMENT = regex.compile(
    r"""
      ^(?: is | are | was | were | do | does | did | can | has | have | who | what | when | where
         | why | how | which | whether | set | add | change | make | use | write | put | create
         | show | print | display | return | update | replace | check )[ ]
    | \b(?: probably | possibly | apparently | supposedly | think | guess | wonder\w* | unless
          | not[ ]sure | says? | said | claims? | told | may(?=[ ](?:be|have|not)) | whether )\b
    """,
    _FLAGS,
)
_CONTINUES = regex.compile(r"(?:he|she|his|her)\b", regex.I)
_KIN = "|".join(sorted(map(regex.escape, KIN_WORDS)))
_RELATIVE = rf"(?:my|our)[ ](?:\w+[ ])?(?:{_KIN})\b"
_INTRODUCES = regex.compile(  # Rather than names somebody in passing.
    rf"""\b(?: called | named | name[ ]is | (?:is|are)[ ](?:my|our) | (?:i|we)[ ]have[ ]
        | {_RELATIVE}[ ](?:is|are)[ ](?-i:\p{{Lu}}) )""",
    _FLAGS,
)
_OF_OUR_OWN = regex.compile(r"\b(?:i|i'?m|my|we|our)\b", regex.I)
_LASTING = regex.compile(  # What is worth keeping, though the reader makes no fact of it.
    rf"""
      \b(?: i'?m | i[ ]am | we'?re | we[ ]are | is | are ) [ ] (?:now[ ]|an?[ ])?
        (?: vegetarian | vegan | pescatarian | co?eliac | diabetic | asthmatic | dyslexic
          | left-handed | colou?r[ -]?blind | \w+[ -]intolerant | gluten[ -]free )\b
    | ^{_RELATIVE} [ ] (?:(?-i:\p{{Lu}}\w+)[ ])?
        (?: is[ ]\d\d?(?:[ ]years?[ ]old|[ ]now)?\W*$
          | (?:works|lives|studies)[ ](?:at|in|as|for)[ ] | (?:loves|hates|plays)[ ] )
    | ^i[ ](?:work|teach)[ ]as[ ]an?[ ]
    """,
    _FLAGS,
)
_MAY_TELL = regex.compile(  # Most sentences fail this, and are spared the reader.
    r"""\b(?: my | our | is | are | has | have | born | turn\w+ | lives? | works? | goes | wears
        | moved | married | i'?m | am | we'?re | takes )\b | 's\b""",
    _FLAGS,
)
_HOUSEHOLD_ATTRIBUTES = {
    attribute_key(name) for name in (*ATTRIBUTE_SYNONYMS, *(topic.attribute for topic in TOPICS))
}


def starts_pretending(message: str) -> bool:
    """From such a message on, nothing in a conversation can be taken at its word."""
    return bool(_PRETENDING.search(message[:_LONGEST_TYPED].replace("’", "'")))


def is_asked_or_supposed(quote: str, message: str) -> bool:
    """Whether these words of a message are a question, or follow a "suppose" in their sentence."""
    lead = _SENTENCE_END.split(message.partition(quote)[0])[-1]
    is_question = "?" in quote and not _REQUEST.search(quote) and not _SENTENCE_END.search(quote)
    return is_question or bool(_SUPPOSING.search(lead + quote))


def plain_remarks(message: str, said_on: date) -> list[str]:
    """Each is a piece of the message, word for word but for its spacing."""
    remarks: list[str] = []
    follows_a_remark = False
    for sentence in _own_sentences(message):
        clause = _REQUEST.sub("", _OPENING.sub("", sentence))
        if _CONTINUES.match(clause):  # "She" means nothing without the sentence before.
            follows_a_remark &= _is_statement(clause) and _tells(clause, said_on, is_ours=True)
            if follows_a_remark:
                remarks[-1] += f" {clause}"
        elif follows_a_remark := _is_statement(clause) and _tells(clause, said_on):
            remarks.append(clause)
    return remarks


def _own_sentences(message: str) -> Iterator[str]:
    typed = _HANDS_OVER.sub("", message)
    if len(typed := _SET_APART.sub("`", typed)) > _LONGEST_TYPED:
        return
    doubts = (_SUPPOSING, _BRINGS_A_TEXT, _ABOUT_SAMPLES)
    if not any(doubt.search(typed.replace("’", "'")) for doubt in doubts):
        yield from (" ".join(sentence.split()) for sentence in _SENTENCE_END.split(typed))


def _is_statement(clause: str) -> bool:
    return (
        len(clause) <= _LONGEST_REMARK
        and REDACTED not in clause
        and bool(_MAY_TELL.search(clause.replace("’", "'")))
        and not (is_unsure(clause) or _NOT_A_STATEMENT.search(clause) or _CODE.search(clause))
    )


def _tells(clause: str, said_on: date, *, is_ours: bool = False) -> bool:
    """Whether it says something lasting about the speaker, or about somebody whom they name."""
    reading = read(clause, said_on)
    if not (is_ours or _OF_OUR_OWN.search(clause) or _names_somebody(reading)):
        return False
    return bool(
        reading.relations
        or reading.dates
        or (reading.implied_dates and not clause.endswith("!"))  # Not "Happy birthday!"
        or (_INTRODUCES.search(clause) and any(entity.aliases for entity in reading.entities))
        or any(map(_is_of_family_life, reading.facts))
        or _LASTING.search(clause.replace("’", "'"))
    )


def _names_somebody(reading: Reading) -> bool:
    """By one name alone, as people do their own, and not somebody out of a history book."""
    names = (fold(mention.name) for mention in reading.mentions if mention.sure)
    is_living_memory = all((day.year or _OLDEST_YEAR) >= _OLDEST_YEAR for day in reading.dates)
    return is_living_memory and any(
        name in KIN_WORDS or is_given_name(name) or not is_ordinary(name)
        for name in names
        if " " not in name
    )


def _is_of_family_life(fact: Fact) -> bool:
    key = attribute_key(fact.attribute)
    if key == attribute_key("favourite"):  # Of whatever was being talked about.
        return False
    return is_personal(fact.attribute) or key in _HOUSEHOLD_ATTRIBUTES
