"""Punctuation, emoji, tags and letters that must appear, or must not."""

from collections.abc import Iterator

from promptvet.constraints.bounds import AT_ALL, NEVER, Bounds
from promptvet.constraints.grammar.mentions import DENIED, Mention, asked_as
from promptvet.constraints.grammar.quantities import extent, find_amounts, quantify
from promptvet.constraints.kinds.wording import Wording
from promptvet.constraints.model import REPLY, Doubt
from promptvet.document import Document
from promptvet.english import Clause, Matcher, Phrase, is_negated, meaning

_MARK = Matcher("@mark_names")
_TAGS = Matcher(
    "( wrapped | enclosed )? ( in | inside | within | between | with | using ) ( a | an | the )?"
    " tag=( CODE | < WORD > ) ( ( and | ... )? ( CODE | < / WORD > ) xml? tag~? | xml? tag~ )"
)
_WRAPS = ("wrap", "put", "enclose", "surround", "place", "write", "output", "return", "give")
# "No other emoji" allows some.
_BESIDES = (("no", "other"), ("any", "other"))
_NEXT_FILLING = Matcher(",? and ( the | your | a | an ) ( !any WORD&!or&!optional ){1,4} $")
_LETTERS = Matcher("letter? letter=WORD 's")
_WRAPPED = Matcher(f"( {'~ | '.join(_WRAPS)}~ ) _*? {_TAGS.pattern}")
CUES = (_MARK, _WRAPPED, Matcher("NUM letter? _ 's"))


def read(clause: Clause, document: Document) -> Iterator[Mention]:
    start = clause.verb_at
    for tags in _TAGS.finditer(clause.rest) if clause.verb in _WRAPS else ():
        if not tags["tag"].unquoted.startswith("<") or is_negated(clause, tags.start):
            break
        tag = tags["tag"].unquoted.partition(">")[0] + ">"
        # Whatever goes inside, the tag must be there.
        is_apart = tags.first.tag == "PARTICIPLE"
        filling = clause.phrase.cut(tags.start if is_apart else start, tags.start)
        if start != clause.verb_at and not _NEXT_FILLING.match(filling):
            break
        start = tags.end
        yield Mention(Wording((tag,), AT_ALL, kind="tag"), (tags, filling), REPLY)
    if (named := _MARK.fullmatch(clause.label)) and (denied := DENIED.fullmatch(clause.phrase)):
        yield Mention(_wording(named, NEVER), (named, denied))
    yield from _counted_letters(clause)
    for named in _MARK.finditer(extent(clause)):
        yield from _mark(clause, named)


def _counted_letters(clause: Clause) -> Iterator[Mention]:
    """ "At most two q's"."""
    for amount in find_amounts(clause.phrase):
        named = _LETTERS.match(clause.phrase, amount.end)
        letter = named["letter"].text if named else ""
        if named and len(letter) == 1 and (often := quantify(clause, amount, named.end)):
            yield Mention(Wording((letter,), often.bounds, kind="letter"), often.claims)


def _wording(named: Phrase, bounds: Bounds) -> Wording:
    mark = meaning("mark_names", named)
    return Wording((mark,), bounds, kind="emoji" if mark == "emoji" else "punctuation")


def _mark(clause: Clause, named: Phrase) -> Iterator[Mention]:
    if named.start in clause.label:
        amount = (
            next(find_amounts(clause.phrase), None) if len(named) == len(clause.label) else None
        )
        end = amount.end if amount else 0
    else:
        near = find_amounts(clause.phrase.cut(named.start - 5, named.start))
        near = (each for each in near if "," not in clause.phrase.cut(each.end, named.start).words)
        amount = next((each for each in near if named.start - each.end <= 1), None)
        end = named.end
    if amount and (quantity := quantify(clause, amount, end)):
        bounds = NEVER if quantity.bounds.max == 0 else quantity.bounds
        if meaning("mark_names", named) not in ("*", "#") or bounds == NEVER:
            yield Mention(_wording(named, bounds), (*quantity.claims, named))
    elif clause.phrase.cut(named.start - 2, named.start).words in _BESIDES:
        return
    elif named.start in clause.phrase and asked_as(clause, named):
        if is_negated(clause, named.start):
            yield Mention(_wording(named, NEVER), (named,))
        elif named.words == ("punctuation",):
            return
        elif clause.verb in ("use", "include", "add", "contain", "have") or named.last.is_plural:
            wording = _wording(named, AT_ALL)
            # "Use semicolons" says how to punctuate, not that one must appear.
            is_vague = wording.kind == "punctuation" and (
                named.last.is_plural or named.last.lemma in ("sign", "symbol")
            )
            doubt = Doubt("part", "it does not say where the mark is needed")
            yield Mention(wording, (named,), doubt=doubt if is_vague else None)
