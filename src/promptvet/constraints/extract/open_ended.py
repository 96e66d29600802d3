"""The constraints that code cannot check: persona, style, topic, audience, content and conduct.

A learned model gives each clause a family, or says that it asks nothing of the reply.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from promptvet.constraints.extract.discourse import Discourse
from promptvet.constraints.extract.exceptions import Exceptions, Stated
from promptvet.constraints.extract.open_ended_features import (
    genre,
    phrase_features,
    setting_features,
)
from promptvet.constraints.extract.open_ended_units import Unit, parts, units
from promptvet.constraints.kinds.open_ended import OpenEnded
from promptvet.constraints.model import Condition, Constraint, Doubt, Family
from promptvet.document import Document
from promptvet.document.parts import Sentence
from promptvet.english import Clause, Matcher, Phrase, words
from promptvet.linear import LinearModel, load_model

WEIGHTS = Path(__file__).with_name("open_ended_weights.json")

# The family and kind of each of the model's labels.
LABELS: dict[str, tuple[Family, str]] = {
    "structural": ("structural", "layout"),
    "lexical": ("lexical", "wording"),
    "semantic": ("semantic", "content"),
    "stylistic": ("stylistic", "style"),
    "persona": ("stylistic", "persona"),
    "behavioural": ("behavioural", "action"),
    "reasoning": ("behavioural", "reasoning"),
}
# A clause is dropped above this chance of being no constraint: a miss costs more than an extra.
_DROP_ABOVE = 0.65
# Beside a typed constraint, a clause needs this many words of its own to state another.
_FEWEST_LEFT = 4
_CONTENT_TAGS = ("NOUN", "ADJ", "GERUND", "PARTICIPLE", "NAME", "SLOT")

_STANDS_ALONE = Matcher(
    "about | regarding | in | <audience_phrase> | aimed at | focusing on | based on | while"
)
_TOPIC = Matcher("^ ( about | regarding ) | topic~ | theme~ | focus~ | discuss | talk about")
_AUDIENCE = Matcher("<audience_phrase> | audience~ | reader~ | beginner~ | aim~ it? at")
_TOOL_USE = Matcher(
    "( use~ | call~ | invoke~ ) _{0,3} tool~ | ( call~ | invoke~ ) _{0,3} function~"
    " | ( tool | function ) call~"
)


class Demand(NamedTuple):
    """The words that state one constraint, their clause, and the model's label for them."""

    phrase: Phrase
    clause: Clause
    label: str


def read_open_ended(
    document: Document, discourse: Discourse, typed: Sequence[Constraint]
) -> list[Constraint]:
    """The constraints that `typed` leave over."""
    taken: dict[Sentence, set[int]] = defaultdict(set)
    for constraint in typed:
        phrase = constraint.phrase
        taken[constraint.sentence].update(range(phrase.start, phrase.end))
    kind = genre(document.prompt)
    # "Never do these:" asks nothing but what its items ask.
    openers = {
        governor.source
        for sentence in document.sentences
        for governor in discourse.context(sentence).governors
        if governor.effect in ("ban", "general") and governor.source is sentence.lead_in
    }
    stated = [
        Stated(_constraint(document, discourse, sentence, demand), demand.clause, is_rule=True)
        for sentence in document.sentences
        if sentence.block.kind != "heading" and sentence not in openers
        for demand in demands(sentence, discourse, kind, load_model(WEIGHTS), taken[sentence])
    ]
    Exceptions(document, discourse, stated).doubted_rules()
    return [each.constraint for each in stated]


def demands(
    sentence: Sentence, discourse: Discourse, kind: str, model: LinearModel, taken: set[int]
) -> Iterator[Demand]:
    """Those of a sentence in a prompt of genre `kind`. `taken` holds typed constraints' tokens."""
    setting = setting_features(sentence, discourse, kind)

    def label_of(unit: Unit, phrase: Phrase) -> str | None:
        is_shared = not taken.isdisjoint(range(phrase.start, phrase.end))
        if not phrase or (is_shared and not _says_more(unit, phrase, taken)):
            return None
        chances = model.probabilities([*setting, *phrase_features(sentence, unit, phrase, kind)])
        is_ban = unit.clause.bans and not is_shared and discourse.role(sentence) == "order"
        if chances.pop("none") > _DROP_ABOVE and not is_ban:
            return None
        label = max(chances, key=chances.__getitem__)
        # What is left of a clause about form is the rest of the typed constraint's wording.
        return None if is_shared and label in ("structural", "lexical") else label

    for unit in units(discourse.clauses(sentence)):
        labelled = [(phrase, label_of(unit, phrase)) for phrase in parts(unit)]
        end, added = unit.phrase.end, []
        while len(labelled) > 1 and labelled[-1][1] and _stands_alone(labelled[-1][0]):
            phrase, label = labelled.pop()
            end = phrase.start
            added.append(Demand(phrase, unit.clause, label or ""))
        if label := next((label for _, label in labelled if label), None):
            yield Demand(unit.phrase.cut(end=end).trimmed(), unit.clause, label)
        yield from reversed(added)


def _stands_alone(phrase: Phrase) -> bool:
    """Whether it says the same without its clause, as "about the sea" does."""
    before = phrase.source.tokens[phrase.start - 1]
    return before.word == "," or _STANDS_ALONE.match(phrase) is not None


def _says_more(unit: Unit, phrase: Phrase, taken: set[int]) -> bool:
    tokens = phrase.source.tokens
    own = (tokens[at] for at in range(phrase.start, phrase.end) if at not in taken)
    left = {t.lemma for t in own if t.tag in _CONTENT_TAGS} - words("empty_content_words")
    is_added = phrase.start > unit.phrase.start and phrase.start not in taken
    return len(left) >= (2 if is_added else _FEWEST_LEFT)


def _constraint(
    document: Document, discourse: Discourse, sentence: Sentence, demand: Demand
) -> Constraint:
    phrase, clause, label = demand
    context = discourse.context(sentence)
    conditions = (*context.conditions, *(each.phrase.text for each in clause.restrictions))
    start, end = _with_emphasis(sentence.text, *phrase.offsets)
    family, kind = _name(label, phrase)
    return Constraint(
        OpenEnded(kind, family, clause.negated and clause.modality != "may"),
        quote=sentence.text[start:end],
        span=document.span(sentence.message, sentence.start + start, sentence.start + end),
        sentence=sentence,
        condition=Condition(conditions, sentence.branches)
        if conditions or sentence.branches
        else None,
        absolute=clause.is_absolute,
        doubts=tuple(_doubts(discourse, sentence, clause)),
    )


def _doubts(discourse: Discourse, sentence: Sentence, clause: Clause) -> Iterator[Doubt]:
    if discourse.role(sentence) != "order" or clause.mood != "command":
        yield Doubt("role", "it may be no order")
    for governor in discourse.context(sentence).narrowing:
        if governor.effect not in ("ban", "condition"):
            yield Doubt("context", f'it stands under "{governor.text}"')
    for each in clause.restrictions:
        if each.kind == "unless":
            yield Doubt("exception", f'it has an exception: "{each.phrase.text}"')
    if clause.is_hedged or clause.modality == "may":
        yield Doubt("exception", "it is a preference, a default or a permission")


def _with_emphasis(text: str, start: int, end: int) -> tuple[int, int]:
    """Widened, so as not to hold half of a pair of bold marks."""
    if text.count("**", start, end) % 2:
        if text.endswith("**", 0, start):
            return start - 2, end
        if text.startswith("**", end):
            return start, end + 2
    return start, end


def _name(label: str, phrase: Phrase) -> tuple[Family, str]:
    if label in ("behavioural", "structural") and _TOOL_USE.search(phrase):
        return "structural", "tool_use"
    if label == "semantic" and _AUDIENCE.search(phrase):
        return "semantic", "audience"
    if label == "semantic" and _TOPIC.search(phrase):
        return "semantic", "topic"
    return LABELS[label]
