"""Conditions and reasons, before a clause and after it."""

from typing import Literal, NamedTuple, cast

from promptvet.english.clauses import Condition
from promptvet.english.matcher import Match, Matcher, meaning
from promptvet.english.phrases import Phrase
from promptvet.english.tagger import FINITE, NOMINAL

_SUBORDINATOR = Matcher("@subordinators")
# Only at the front of a clause.
_FRONTED = Matcher(
    "if=( once | where | only? ( before | after ) | should ( the | a | an | you | they | any ) )"
    " | otherwise=( otherwise | else | or else )"
    " | even=( whatever | whichever | whoever | whether )"
    " | reason=( to VERB | as ( a | an | you | the ) )"
    " | setting=( only? PREP | based on | given | according to | using | GERUND )"
)
_TRAILING = Matcher(
    "listed=@subordinators | otherwise=( otherwise $ )"
    " | if=( once ( you | the | it | they | all ) | where ( ADJ | PARTICIPLE ) $ )"
    " | even=( , whether | <!( VERB | PREP | TO | PRON ) whatever )"
    " | reason=( , as ( it | they | this | the | our | you )"
    " | , which !( must | should )"
    " | as ( the | our ) NOUN{1,2} ( MODAL | AUX ) | so ( the | it | they | we | you ) )"
)
# It only looks like a reason: "while staying under 50 words".
_SETS_A_SIZE = Matcher(
    "( while GERUND | ( so that | to ensure that? ) DET @plain_reply_nouns ) WORD{0,12}? NUM"
)
# Here the word opens an object, or an exception that leaves nothing out.
_NO_CONDITION = Matcher(
    "( check~ | see~ | ask~ | determine~ | decide~ | know~ | verify~ | wonder~ | explain~ | as | a"
    " | about | of | on | understand~ | indicate~ | assess~ | confirm~ ) ( them | me | the user )?"
)
_MANNER = Matcher("while still? ( keeping | maintaining | staying | remaining | ensuring | being )")
_NOTHING_ELSE = Matcher("nothing | anything | ( any | no ) NOUN{1,2}")
_RESUMES = Matcher("( , | : | ; | — | - | -> | => | → ) then? | then")
_SKIPPED = Matcher("( ADV | CONJ | NOT | do not )*")

_Kind = Literal["if", "unless", "otherwise", "setting", "even"]


class Adverbial(NamedTuple):
    """A condition, or with no condition a reason, and where the text goes on."""

    condition: Condition | None
    phrase: Phrase
    resume: int


def fronted(phrase: Phrase) -> Adverbial | None:
    """The condition or reason that a phrase opens with."""
    if listed := _SUBORDINATOR.match(phrase):
        kind, opener = meaning("subordinators", listed), listed
    elif other := _FRONTED.match(phrase):
        kind, opener = _kind(other), other
    else:
        return None
    if kind == "otherwise":
        return Adverbial(Condition("otherwise", opener, True), opener, opener.end)
    is_clause = bool(listed) or (kind == "if" and opener.first.tag != "PREP")
    stop = _main_clause(phrase, opener, needs_mark=not is_clause)
    if stop is None:
        # "If the user is rude:" leads in to a list; "At most 50 words" is no condition.
        leads_in = phrase.last.word == ":" and opener.first.tag != "GERUND"
        if not (is_clause or leads_in):
            return None
        stop = phrase.end
    words = phrase.cut(end=stop).trimmed()
    condition = None if kind == "reason" else Condition(cast(_Kind, kind), words, True)
    return Adverbial(condition, words, stop)


def _kind(match: Match) -> str:
    return next(kind for kind in ("if", "otherwise", "even", "reason", "setting") if match[kind])


def _main_clause(phrase: Phrase, opener: Phrase, *, needs_mark: bool) -> int | None:
    """Where the clause that a fronted phrase belongs to starts."""
    rest, tokens = phrase.cut(opener.end), phrase.source.tokens
    marks = [m for m in _RESUMES.finditer(rest) if m.end < phrase.end and _is_outside(rest, m)]
    for mark in marks:
        # In "when dates, sizes and colours are missing, ask", the first comma is in a list.
        is_early = mark is not marks[-1] and _lacks_verb(rest.cut(end=mark.start), opener)
        after = rest.cut(mark.end)
        is_early = is_early and after.first.tag not in ("VERB", "AUX", "NOT", "ADV")
        if mark.words != (",",) or (_opens_clause(after) and not is_early):
            return mark.start if mark.words != ("-",) or tokens[mark.end].tag != "NUM" else None
    for at in range(opener.end + 1, phrase.end):
        token, before = tokens[at], tokens[at - 1]
        follows_phrase = before.tag in NOMINAL or before.tag in ("ADJ", "PARTICIPLE", "GERUND")
        follows_phrase |= before.word in ("already", "yet", "again")
        is_bare = token.tag == "VERB" and token.word == token.verb and not before.is_plural
        orders = token.word in ("never", "always", "please", "just", "do") or (
            token.word == "you" and tokens[min(at + 1, phrase.end - 1)].tag == "MODAL"
        )
        may_omit_mark = not needs_mark or opener.first.word in ("for", "in", "on")
        if follows_phrase and (is_bare or orders) and may_omit_mark:
            return at
    takes_fragment = not needs_mark or opener.first.word in ("for", "on", "during")
    return marks[0].start if marks and takes_fragment else None


def _lacks_verb(words: Phrase, opener: Phrase) -> bool:
    is_nominal = (
        bool(words) and words.last.tag in NOMINAL and words.first.tag not in ("PREP", "ADJ")
    )
    has_verb = any(token.tag in FINITE or token.tag in ("GERUND", "PARTICIPLE") for token in words)
    return opener.last.tag == "SUB" and is_nominal and not has_verb


def _is_outside(phrase: Phrase, mark: Phrase) -> bool:
    before = phrase.cut(end=mark.start).words
    return before.count("(") <= before.count(")")


def _opens_clause(phrase: Phrase) -> bool:
    skipped = _SKIPPED.match(phrase)
    rest = phrase.cut(skipped.end if skipped else None)
    if not rest or phrase.first.word in ("or", "and"):
        return False
    if rest.first.tag in FINITE:
        return rest.first.word == rest.first.verb or rest.first.tag == "MODAL"
    if rest.first.tag == "SUB":
        return True
    for token in rest:
        if token.tag in FINITE or token.word == ",":
            return token.tag in FINITE
    return False


def trailing(phrase: Phrase, after: int) -> list[Adverbial]:
    """The conditions and reasons that follow token `after`, each up to the next."""
    openers: list[tuple[str, int]] = []
    for match in _TRAILING.finditer(phrase.cut(after)):
        kind = meaning("subordinators", match) if match["listed"] else _kind(match)
        if kind == "if" and len(match) == 1 and _NO_CONDITION.before(phrase, match.start, 3):
            continue
        if _SETS_A_SIZE.match(phrase.cut(match.start)):
            continue
        # "While keeping it light" is a manner, and no occasion.
        if _MANNER.match(phrase.cut(match.start)):
            kind = "reason"
        if kind == "otherwise" and openers:
            continue
        if kind == "unless" and match.first.word != "unless":
            if _NOTHING_ELSE.before(phrase, match.start, 3):
                continue
        elif openers and openers[-1][0] == "reason" and kind != "unless":
            continue
        openers.append((kind, match.start))
    found = []
    for (kind, start), (_, end) in zip(openers, [*openers[1:], ("", phrase.end)], strict=False):
        words = phrase.cut(start, end).trimmed()
        condition = None if kind == "reason" else Condition(cast(_Kind, kind), words)
        found.append(Adverbial(condition, words, start))
    return found
