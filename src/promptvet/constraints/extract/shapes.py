"""The limits that a JSON shape gives its own values: `"summary": "one sentence"`."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from msgspec.structs import replace

from promptvet.constraints.grammar.mentions import Mention
from promptvet.constraints.kinds import length
from promptvet.constraints.model import Constraint, Scope
from promptvet.document import Document
from promptvet.english import Matcher, Reading

_LONGEST_SHAPE = 3000
_NOT_FIRM = Matcher(
    "each | per | if | when | unless | otherwise | empty | null | optional | e.g | example | then"
    " | plus | followed | @hedges"
)
# Anywhere else, an amount may be a sample's own words: "the poem has 4 lines".
_LEADS_TO_LIMIT = Matcher('( ^ | , | ; | "(" | : | - | / | in ) ( a | an | ADJ ){0,2}')


def limits_in_shapes(document: Document, typed: list[Constraint]) -> Iterator[Constraint]:
    """Each holds where, and as surely as, the rule that asks for the JSON does."""
    shapes = {each.sentence: each for each in typed if each.requirement.markup == "json"}
    for sentence, rule in shapes.items():
        text = document.prompt.messages[sentence.message].text
        start = text.find("{", sentence.start, sentence.end + 15)
        is_read = any(each.scope.name for each in typed if each.sentence is sentence)
        if start < 0 or is_read or "example" in sentence.terms:
            continue
        values = list(_values(text[start : start + _LONGEST_SHAPE]))
        uses = Counter(key for key, _, _ in values)
        for key, offset, value in values:
            for mention in _limits(value, document) if uses[key] == 1 else ():
                first, last = (start + offset + at for at in mention.claims[0].offsets)
                yield replace(
                    rule,
                    requirement=mention.requirement,
                    quote=text[first:last],
                    span=document.span(sentence.message, first, last),
                    scope=Scope("field", name=key),
                )


def _values(shape: str) -> Iterator[tuple[str, int, str]]:
    """Each key, with the offset and text of what describes it. Lists and objects are left out."""
    pieces = shape.split('"')
    starts = [0, *accumulate(len(piece) + 1 for piece in pieces)]
    keys = [n for n in range(1, len(pieces) - 1, 2) if pieces[n + 1].startswith(":")]
    for n, following in zip(keys, [*keys[1:], len(pieces)], strict=False):
        outside = "".join(pieces[:n:2])
        if outside.count("{") <= outside.count("}"):
            return
        value = " ".join(pieces[n + 1 : following])[1:].partition("\n")[0].partition("}")[0]
        if not value.lstrip().startswith(("[", "{")):
            yield pieces[n], starts[n + 1] + 1, value.replace("<", " ").replace(">", " ")


def _limits(description: str, document: Document) -> list[Mention]:
    reading = Reading(description)
    if _NOT_FIRM.search(reading):
        return []
    return [
        mention
        for clause in reading.clauses
        for mention in length.read(clause, document)
        if not mention.doubt
        if not mention.start or _LEADS_TO_LIMIT.before(reading.whole, mention.start, 3)
    ]
