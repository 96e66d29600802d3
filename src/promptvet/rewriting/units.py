"""A prompt's sentences as the pieces that can be moved, and what ties them to their places."""

from dataclasses import dataclass, field
from functools import lru_cache

from promptvet.constraints import Spec
from promptvet.constraints.model import Constraint
from promptvet.document.marks import STATEMENT
from promptvet.document.parts import Sentence
from promptvet.english import Matcher, words
from promptvet.guards.plain_rules import is_understood, names_the_whole, stated_in
from promptvet.guards.ties import carries_on, is_placed, refers_back, topic_words
from promptvet.guards.verbatim import OPEN_COLON
from promptvet.metrics.turns import request_turn
from promptvet.rewriting.pasted import is_set_apart, needs_material, reports_speech, unfenced_code
from promptvet.rewriting.tasks import sets_task
from promptvet.rewriting.wording import can_be_followed, capitalised, direct, on_one_line, stop_for

_NAMES_A_RULE = Matcher(
    "constraint~ | rule~ | requirement~ | note~ | format | word~ | keyword~ | column~ | key~ | tone"
    " | style"
)
_DEFINITE = Matcher("the | each | every | all | their | that | any")
_ABOUT_THE_AUTHOR = Matcher("( i | we ) !( ( want | need | would like ) you to )")
# "The word" and "the answer" need no earlier mention.
_ALWAYS_KNOWN = frozenset({"word", "letter", "keyword", "entire", "whole"})


@dataclass(eq=False)
class Unit:
    """A sentence, with those after it that cannot be understood without it."""

    sentences: list[Sentence]
    constraints: list[Constraint] = field(default_factory=list)
    is_task: bool = False
    # It says how the reply should be, and nothing holds it in its place.
    is_rule: bool = False
    # It may belong to a text that was pasted in.
    doubtful: bool = False

    @property
    def first(self) -> Sentence:
        return self.sentences[0]

    @property
    def last(self) -> Sentence:
        return self.sentences[-1]

    @property
    def text(self) -> str:
        """Its words, as they should stand in any other place."""
        said = (capitalised(on_one_line(each)) + stop_for(each) for each in self.sentences)
        return capitalised(direct(" ".join(said)))

    @property
    def is_form(self) -> bool:
        """Whether any of it is about length, layout or wording."""
        return any(each.family in ("structural", "lexical") for each in self.constraints)

    @property
    def is_meaning(self) -> bool:
        """Whether it is about content or style and, for certain, nothing else."""
        families = {each.family for each in self.constraints}
        plain = all(each.terms.isdisjoint(words("form_nouns")) for each in self.sentences)
        return bool(families) and families <= {"semantic", "stylistic"} and plain

    @property
    def is_typed(self) -> bool:
        """Whether the grammar has understood some of it, and not only guessed its family."""
        return any(each.requirement.checkable for each in self.constraints)

    @property
    def is_style(self) -> bool:
        return {each.family for each in self.constraints} == {"stylistic"}

    @property
    def is_placed(self) -> bool:
        """Whether it speaks of what stands before or after it."""
        return any(map(is_placed, self.sentences))

    @property
    def ends_cleanly(self) -> bool:
        """Whether an instruction can follow it without being taken for its material."""
        pastes = any(
            colon.end < len(sentence.tokens)
            and not _NAMES_A_RULE.before(sentence.whole, colon.start, reach=1)
            for sentence in self.sentences
            for colon in OPEN_COLON.finditer(sentence)
        )
        return can_be_followed(self.last) and not pastes and not self.last.branches

    def leans_on(self, earlier: "Unit") -> bool:
        """Whether it says "the table" of a table that the earlier unit brought in."""
        named = {
            word
            for sentence in self.sentences
            for article in _DEFINITE.finditer(sentence)
            for word in topic_words(sentence.whole.cut(article.end).noun_phrase())
        }
        named -= _ALWAYS_KNOWN | words("whole_reply_nouns")
        return any(not named.isdisjoint(sentence.terms) for sentence in earlier.sentences)


# Every step asks this of one prompt in turn.
@lru_cache(maxsize=2)
def units_of(spec: Spec) -> list[Unit]:
    """The units of the turns that may be edited: standing instructions and the latest request."""
    units: list[Unit] = []
    for sentence in spec.document.sentences:
        if not is_editable(spec, sentence.message):
            continue
        if units and _continues(spec, units[-1].last, sentence):
            units[-1].sentences.append(sentence)
        else:
            units.append(Unit([sentence]))
        units[-1].constraints += stated_in(spec, sentence)
    pointer = task = None
    for at, unit in enumerate(units):
        unit.doubtful = _may_be_pasted(spec, unit, pointer)
        unit.is_task = not unit.doubtful and any(
            sets_task(spec, sentence, first=task is None) for sentence in unit.sentences
        )
        if unit.is_task and (tail := _split_off(spec, unit)):
            units.insert(at + 1, tail)
        about_task = at > 0 and units[at - 1].is_task
        unit.is_rule = not (unit.is_task or unit.doubtful) and _is_rule(spec, unit, about_task)
        task = unit if unit.is_task else task
        if not pointer and any(map(needs_material, unit.sentences)):
            pointer = unit
    return units


def _split_off(spec: Spec, task: Unit) -> Unit | None:
    """Take from a task the rules that only say "it" of its result, as "It must rhyme" does."""
    first, *rest = task.sentences
    if not rest or first.block.kind == "item" or _holds_on(first) or carries_on(rest[0].whole):
        return None
    tail = Unit(rest, [each for each in task.constraints if each.sentence is not first])
    asks_more = any(sets_task(spec, sentence, first=False) for sentence in rest)
    if asks_more or not sets_task(spec, first, first=True) or not _is_rule(spec, tail, True):
        return None
    task.sentences = [first]
    task.constraints = [each for each in task.constraints if each.sentence is first]
    return tail


def is_editable(spec: Spec, message: int) -> bool:
    return spec.prompt.messages[message].role == "system" or message == request_turn(spec.prompt)


def gap(spec: Spec, earlier: Sentence, later: Sentence) -> str | None:
    """The space between two sentences; None if anything else stands between them."""
    between = spec.document.text(earlier.message, earlier.end, later.start)
    return between if earlier.message == later.message and not between.strip() else None


def _continues(spec: Spec, previous: Sentence, sentence: Sentence) -> bool:
    if previous.block is not sentence.block or gap(spec, previous, sentence) is None:
        return False
    return previous.block.kind == "item" or _holds_on(previous) or refers_back(sentence.whole)


def _holds_on(sentence: Sentence) -> bool:
    """Whether it may not be over: it ends in a colon, an initial or dots, or inside brackets."""
    said, last = sentence.whole.words, sentence.text.split()[-1]
    is_initial = len(last) <= 4 and last.endswith(".") and last.istitle()
    trails_off = is_initial or last.endswith("..")
    return trails_off or said.count("(") > said.count(")") or not can_be_followed(sentence)


def _may_be_pasted(spec: Spec, unit: Unit, pointer: Unit | None) -> bool:
    """After "the text below", anything may be that text, unless the text is set apart."""
    if unit.first.block in unfenced_code(spec):
        return True
    if pointer is None or pointer.first.message != unit.first.message:
        return False
    if not is_set_apart(spec, pointer.first):
        return True
    if names_the_whole(unit.first) or (unit.is_typed and not reports_speech(pointer.first)):
        return False
    if not pointer.ends_cleanly or unit.first.block is not pointer.last.block:
        return True
    # With nothing else attached, "this sentence" may be the prompt's last.
    ends_prompt = unit.last is spec.document.sentences[-1]
    return ends_prompt and unit.last.block is spec.document.blocks[-1] and not unit.is_style


def _is_rule(spec: Spec, unit: Unit, about_task: bool) -> bool:
    """Whether it may move: it is understood, nothing narrows it, and it leans on no neighbour."""
    sentence = unit.first
    is_tied = carries_on if about_task else refers_back
    if is_tied(sentence.whole) and sentence.block.kind != "item":
        return False
    if not unit.ends_cleanly or unit.is_placed or any(map(_is_held, unit.sentences)):
        return False
    # An element may open in one sentence and close in another.
    if "</" in spec.document.content(sentence.block) or _ABOUT_THE_AUTHOR.match(sentence):
        return False
    if any(each.kind == "persona" for each in unit.constraints) and sentence.index < 2:
        return False
    understood = all(is_understood(spec, each) for each in unit.sentences)
    return understood and not spec.discourse.context(sentence).narrowing


def _is_held(sentence: Sentence) -> bool:
    text = sentence.text
    is_marked_up = "<!--" in text or "**" in text or text.rstrip(" .!").endswith(">")
    return bool(
        sentence.block.kind not in ("paragraph", "item")
        or sentence.branches
        or is_marked_up
        or not text[0].isalpha()
        or STATEMENT.search(text)
        # A quotation mark is a token only if it has no partner.
        or not sentence.terms.isdisjoint('"?')
        # A full stop would become part of the words to start or end with.
        or (sentence.block.kind == "paragraph" and stop_for(sentence) and "with" in sentence.terms)
    )


def in_order(rules: list[Unit]) -> list[Unit]:
    """Meaning before form, except that no rule is parted from one that it leans on."""
    front: list[Unit] = []
    back: list[Unit] = []
    tied = [refers_back(rule.first.whole) for rule in rules]
    for rule, follows, followed in zip(rules, tied, [*tied[1:], False], strict=True):
        if back:
            moves = rule.is_meaning and not (follows or followed or any(map(rule.leans_on, back)))
        else:
            # A rule is passed only if the grammar has understood it, and it asks for no content.
            asks = any(each.family == "semantic" for each in rule.constraints)
            moves = follows or asks or not (rule.is_form and rule.is_typed)
        (front if moves else back).append(rule)
    return front + back
