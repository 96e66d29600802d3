"""Whether a word of a clause is asked for or ruled out."""

from promptvet.english.clauses import Clause
from promptvet.english.matcher import Matcher
from promptvet.english.phrases import Phrase

NEGATIVE_IDIOM = Matcher("@negative_idioms")
_TURN = Matcher(
    "idiom=@negative_idioms | lack=@lackers"
    ' | contrast=( @contrasts | "(" | — | – | -- | <!NUM - | , ( with | using | keeping )'
    " | , !!( ( ADJ | NOUN | NAME ){1,3} only ) )"
)
# "No" and "without" reach over a list of nouns, and stop at the next phrase.
_NEXT_PHRASE = Matcher(
    "( in | with | as | for | at | under | within | using | MODAL | AUX )"
    " | ( and | , ) ( a | an | the | at | max | under | exactly | NUM ) | and GERUND"
)
# "Without using commas and in lowercase".
_NEXT_MANNER = Matcher(
    "using ( !( in | with ) _ )+? ( ( and | , ) ( in | with | wrapped | enclosed )"
    " | and ( using | ending | starting | including ) )"
)
_NO = Matcher("no | zero")
_AND_ONE = Matcher("and ( a | an | the | exactly | at least | NUM )")
_FREE = Matcher("_ free !( of | from | to )")


def negator(clause: Clause, at: int) -> int | None:
    """The index of what rules out token `at`, or None if nothing does.

    Two negations cancel: "never answer without a source" asks for a source. Under the clause's own
    negation, the index is that of its start.
    """
    part = clause.rest if at in clause.rest else clause.subject
    if at not in part:
        return clause.phrase.start if clause.negated else None
    outer = clause.phrase.start if clause.negated else None
    # In "have no commas and a title", the title is asked for.
    is_lack = part is clause.rest and _NO.before(clause.phrase, part.start, 1)
    if is_lack and _AND_ONE.search(part.cut(end=at + 1)):
        outer = None
    inner: Phrase | None = None
    for turn in _TURN.finditer(part):
        if turn.end > at:
            break
        if turn["lack"]:
            inner = turn
        elif turn["contrast"] and not _is_closed_aside(part, turn, at) and turn.start > part.start:
            outer = inner = None
    if inner and not _reaches(part, inner, at):
        inner = None
    local = inner.start if inner else at if _FREE.match(part, at) else None
    if local is None or outer is None:
        return outer if local is None else local
    # "No tables, no lists" and "never bold, not even titles" ban both.
    return None if inner is None or inner.first.word in ("without", "free") else local


def is_negated(clause: Clause, at: int) -> bool:
    return negator(clause, at) is not None


def _is_closed_aside(part: Phrase, turn: Phrase, at: int) -> bool:
    """Brackets end a negation only for what is in them, and not where they list examples."""
    if turn.first.word != "(":
        return False
    inside = part.cut(turn.end, at + 1).words
    return ")" in inside or inside[0] in ("e.g", "eg", "i.e", "like", "such", "including")


def _reaches(part: Phrase, lacker: Phrase, at: int) -> bool:
    between = part.cut(lacker.end, at + 1)
    if len(between) > 1 and between.first.word in ("ever", "once", "even"):
        between = between.cut(between.start + 1)
    opens_phrase = between.first.tag in ("GERUND", "PREP", "VERB") or lacker.last.tag == "GERUND"
    if lacker.last.word == "without" and _NEXT_MANNER.match(between):
        return False
    stop = _NEXT_PHRASE.search(between)
    return ")" not in between.words and (opens_phrase or stop is None)
