"""Finding the rules about behaviour that could conflict, without parsing every sentence."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from heapq import nsmallest

from promptvet.constraints.clauses import Clause
from promptvet.constraints.conduct import Reading, read_conduct
from promptvet.constraints.deeds import Deed
from promptvet.constraints.kinds.action import Action, Order, rivals
from promptvet.constraints.kinds.tone import Manner
from promptvet.constraints.lexicon import known_terms, links, possible_terms, term
from promptvet.constraints.manners import read_manners
from promptvet.constraints.model import REPLY, Constraint, Mention
from promptvet.constraints.phrasing import ruling_clauses
from promptvet.constraints.reading import Reader
from promptvet.constraints.vocabulary import Pattern, triggers
from promptvet.document.parts import Sentence
from promptvet.document.sentences import WORD
from promptvet.english.masking import FILL

_NOTHING_ELSE = Pattern(
    r"\W*(?:output|return|reply|respond|answer|give)(?: with)? (?:only|just) the (?:final )?"
    r"(?:answer|code|number|result|label|translation|command|query)\b(?! (?:that|which|for|of))"
    r"|.*\b(?:reply|respond|answer|output|return)\b.*\band nothing else"
)
_EXCLUDES = Pattern(
    r"\b(?:@negators(?<!not)(?<!none)|(?:@modals|do|does|you're|and|,|is|are|it's) not\b|@deed_bans"
    r"|@deed_opposites|@wholly_kept|@deed_manners|@deed_cues|@keeping.{0,80}? @deed_states"
    r"|(?:first|last|afterwards?)(?: ?[.,;]| ?$| and| then)|@ban_opener)|^\W*first\b|, not\b"
)
_NEGATIVE_TOPIC = Pattern(r"\b(?:not|never|don't)\W*$")
# A rule this near its heading is taken to be about what the heading names.
_NEAR_HEADING = 120
# A rule is held against this many of the sentences that have its terms, the shortest first.
_MOST_CANDIDATES = 16
# Rival options are named in few words, and longer sentences name them in passing.
_MOST_WORDS_OF_OPTION = 14


def read_actions(reader: Reader) -> list[Constraint]:
    """What the prompt says to do and how to sound, as far as either could conflict."""
    constraints = [*_contested_deeds(reader), *read_manners(reader)]
    for constraint in constraints:
        topic = (constraint.topic or "").lower()
        if _NEGATIVE_TOPIC.search(topic) and not constraint.requirement.forbids:
            constraint.yields = True
        elif _is_near_heading(constraint):
            constraint.leans = True
        elif _stands_alone(constraint):
            constraint.topic = None
    return constraints


def _is_near_heading(constraint: Constraint) -> bool:
    section = constraint.sentence.block.section
    if section is None or constraint.topic != section.title:
        return constraint.topic is not None
    return constraint.sentence.start - section.start < _NEAR_HEADING


def _stands_alone(constraint: Constraint) -> bool:
    """Whether it means the same under any heading, as "be formal" and "never guess" do."""
    rule = constraint.requirement
    if isinstance(rule, Action):
        return rule.forbidden and rule.firm and not rule.deed.specifics.isdisjoint(known_terms())
    is_size = isinstance(rule, Manner) and rule.trait in ("brief", "lengthy")
    return isinstance(rule, Manner) and constraint.scope.whole and not is_size


def _contested_deeds(reader: Reader) -> list[Constraint]:
    """The bans, orders and options that another sentence contradicts, and what contradicts them."""
    sentences = reader.document.sentences
    if len(sentences) < 2:
        return []
    index = _Index(sentences)
    seeds = {s for s in sentences if _may_exclude(s) or reader.contexts.of(s).negated}
    seeds.update(index.contested())
    read = {sentence: list(_read(reader, sentence)) for sentence in seeds}
    rules: dict[Action | Order, list[Sentence]] = defaultdict(list)
    for sentence, found in read.items():
        for _, reading in found:
            rules[reading.requirement].append(sentence)
    clashing: set[Action | Order] = set()
    for rule, stating in rules.items():
        holders = {sentence for names in rule.counterparts for sentence in index.holding(names)}
        for sentence in holders.difference(stating):
            if sentence not in read:
                read[sentence] = list(_read(reader, sentence))
            for other in (reading.requirement for _, reading in read[sentence]):
                if rule.clash(other) or other.clash(rule):
                    clashing.update((rule, other))
    return [
        _constraint(reader, clause, reading)
        for sentence in sentences
        for clause, reading in read.get(sentence, ())
        if reading.requirement in clashing
    ]


class _Index:
    """Which sentences may hold which terms, going by their words alone."""

    def __init__(self, sentences: list[Sentence]) -> None:
        self._by_word: dict[str, list[Sentence]] = defaultdict(list)
        for sentence in sentences:
            quotes = FILL in sentence.masked
            written = frozenset(WORD.findall(sentence.text.lower())) if quotes else sentence.words
            for word in written - links():
                self._by_word[word].append(sentence)
        self._words: dict[str, list[str]] = defaultdict(list)
        for word in self._by_word:
            for name in possible_terms(word):
                self._words[name].append(word)
        self._by_term: dict[str, set[Sentence]] = {}
        self._holding: dict[frozenset[str], list[Sentence]] = {}

    def holding(self, names: frozenset[str]) -> list[Sentence]:
        if names not in self._holding:
            holders = sorted(map(self._with, names), key=len)
            found = set.intersection(*holders) if holders else ()
            self._holding[names] = nsmallest(_MOST_CANDIDATES, found, key=_brevity)
        return self._holding[names]

    def contested(self) -> Iterator[Sentence]:
        """The sentences with an option, where the prompt names one of its rivals as often."""
        named = rivals().keys() & self._words.keys()
        for option in named:
            groups = (group.options for group in rivals()[option] if not group.needs_only)
            others = (rival for group in groups for rival in named & group if rival != option)
            if any(len(self._with(rival)) >= len(self._with(option)) for rival in others):
                yield from (s for s in self._with(option) if len(s.words) <= _MOST_WORDS_OF_OPTION)

    def _with(self, name: str) -> set[Sentence]:
        if name not in self._by_term:
            # "read-only" and "src/app" are found by their first parts.
            part = None if name in self._words else WORD.search(name)
            found = self._words.get(term(part[0]) if part else name, ())
            self._by_term[name] = {sentence for word in found for sentence in self._by_word[word]}
        return self._by_term[name]


def _brevity(sentence: Sentence) -> tuple[int, int]:
    return len(sentence.words), sentence.index


@cache
def _excluding_words() -> frozenset[str]:
    lists = ("negators", "deed_bans", "deed_opposites", "deed_keepers", "deed_states")
    return triggers(*lists, "deed_manners", "deed_cues") | {
        "first",
        "last",
        "afterward",
        "afterwards",
    }


def _may_exclude(sentence: Sentence) -> bool:
    is_cued = not sentence.words.isdisjoint(_excluding_words())
    return is_cued and _EXCLUDES.search(sentence.masked) is not None


def _read(reader: Reader, sentence: Sentence) -> Iterator[tuple[Clause, Reading]]:
    earlier = None
    for clause in ruling_clauses(reader, sentence):
        if not sentence.words.isdisjoint(("only", "just", "else")) and (
            alone := _NOTHING_ELSE.match(clause.text)
        ):
            yield clause, Reading(Action(Deed("add", ("explain",)), forbidden=True), *alone.span())
        readings = list(read_conduct(clause, earlier))
        yield from ((clause, reading) for reading in readings)
        wanted = (reading.requirement for reading in readings)
        earlier = next((want.deed for want in wanted if isinstance(want, Action)), None)


def _constraint(reader: Reader, clause: Clause, reading: Reading) -> Constraint:
    action = reading.requirement
    # An action holds the conditions of its own clause, and compares them by their meaning.
    unconditional = replace(clause, conditions=()) if clause.conditions else clause
    constraint = reader.complete(unconditional, Mention(action, reading.start, reading.end, REPLY))
    if isinstance(action, Action) and action.lifted:
        constraint.yields = constraint.doubt is not None
    return constraint
