"""A prompt's sentences as the pieces that can be moved, and what ties them to their places."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache

from promptvet.constraints import Spec
from promptvet.constraints.model import Constraint
from promptvet.constraints.vocabulary import Pattern, define, words
from promptvet.document.parts import Block, Sentence
from promptvet.english import Reading
from promptvet.english.masking import mask
from promptvet.metrics.turns import is_standing, request_turn
from promptvet.rewriting.ties import carries_on, is_placed, refers_back
from promptvet.rewriting.wording import (
    CODE_LINE,
    can_be_followed,
    capitalised,
    direct,
    on_one_line,
    stop_for,
    topic_words,
)

define("whole_reply", r"(?:entire |whole |final |full |overall )?(?:@reply_nouns~|replies)")

_MARKED_UP = re.compile(r"<!--|\{[%#]|\{\{~?\s*[#/!^]|>\W*$|\*\*|^[^a-z]", re.IGNORECASE)
_POINTS_AT_MATERIAL = Pattern(
    r"\b(?:below|following(?! (?:rules|requirements|constraints|guidelines)\b)|here(?: is|'s| are)"
    r"|(?:this|these|given|attached|provided) (?:@word )?(?:@genres~|text|passage|sentences?))\b"
)
_WORKS_ON_TEXT = Pattern(
    r"\W*(?:(?:please|can you|could you) )*(?:translate|proofread|rewrite|rephrase|paraphrase|edit"
    r"|correct|improve|shorten|simplify"
    r"|(?:summari[sz]e|fix|check|count|review|analy[sz]e|classify)(?: (?:the|my) \w+)?\W*$)"
)
_THIS = Pattern(r"\b(?:this|these)\b(?! (?:rules|requirements|constraints|guidelines)\b)")
_HOLDS_MATERIAL = re.compile(r'(?:: *|^\W*\w+ (?:the |this )?(?:\w+ )?(?<!to )(?<!in ))["`\x02]')
_ONLY_MATERIAL = re.compile(r'(?:[\w ]{1,30}:)?\s*["`\x01\x02]+\W*')
_REPORTS_SPEECH = Pattern(r"\b(?:sent|wrote|said|says|reads|told|received|got)(?: @word){0,4}: \w")
_COLON = re.compile(r'(\w*):(?!\s*["`\x02\d])\s*\S')
_NAMES_A_RULE = Pattern(
    r"(?:constraint|rule|requirement|note|format|\w*word|column|key|tone|style)s?"
)
_INITIAL = re.compile(r"\b(?:[A-Z]|[JS]r|Inc|Ltd|Co|Mt|No|Vol)\.$|\.\.$")
_NAMES_REPLY = Pattern(r"\byour @whole_reply|\bthe (?:response|answer|reply|output)\b")
_ABOUT_THE_AUTHOR = Pattern(r"^\W*(?:i|we)\b(?!(?: want| need|'d like| would like) you to)")
_ASKS = Pattern(
    r"(?:explain|describe|summari[sz]e|translate|rewrite|review|fix|analy[sz]e|compare|classify"
    r"|design|implement|build|plan|help|convert|evaluate|calculate|solve|discuss|edit|improve"
    r"|expand|elaborate|find|critique|proofread|rephrase|determine|complete)"
)
_NO_OBJECT = Pattern(
    r" (?:in|with|using|at|only|no|it|as|like|sure|clearly|everything|for|all|each|every|your"
    r"|(?:the|an?) @whole_reply(?! (?:to|about|for)\b)|the @genres an?)\b"
)
_SETS_TASK = Pattern(
    r"\byour (?:\w+ )?(?:task|job|goal) is\b|^\W*(?:i|we)(?: need| want|'d like| would like) an?\b"
)
_NEW_WORK = Pattern(r"(?:write|create|draft|compose|generate|design|build|develop) an?\b")
# After the first task, "create a toolbar" is a part of it, and "write a poem" is a second one.
_NEW_TEXT = Pattern(r"(?:write|draft|compose) an?\b|\w+ an? (?:@word ){0,2}@genres\b")
_FORM_WORDS = Pattern(
    r"\b(?:words?|letters?|sentences?|paragraphs?|sections?|bullets?|lines?|tables?|format\w*"
    r"|head(?:ing|er)s?|titles?|markdown|capital\w*|separat\w*)\b"
)
_DEFINITE = Pattern(r"\b(?:the|each|every|all|their|that|any)(?: @word){1,3}")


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
        plain = not any(_FORM_WORDS.search(sentence.masked) for sentence in self.sentences)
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
        return any(is_placed(sentence.masked) for sentence in self.sentences)

    @property
    def ends_cleanly(self) -> bool:
        """Whether an instruction can follow it without being taken for its material."""
        pastes = any(
            not _NAMES_A_RULE.fullmatch(colon[1])
            for sentence in self.sentences
            for colon in _COLON.finditer(sentence.masked)
        )
        return can_be_followed(self.last) and not pastes and not self.last.branches

    def leans_on(self, earlier: "Unit") -> bool:
        """Whether it says "the table" of a table that the earlier unit brought in."""
        named = {
            concept
            for sentence in self.sentences
            for phrase in _DEFINITE.finditer(sentence.masked)
            for concept in topic_words(Reading(phrase[0]).whole.noun_phrase())
        }
        brought = (topic_words(s.whole) for s in earlier.sentences)
        return any(not named.isdisjoint(each) for each in brought) and not named <= _COMMON


_COMMON = frozenset({"word", "letter", "keyword", "entire", "whole"})


# Every step asks this of one prompt in turn.
@lru_cache(maxsize=2)
def units_of(spec: Spec) -> list[Unit]:
    """The units of the turns that may be edited: standing instructions and the latest request."""
    stated = defaultdict(list)
    for constraint in spec.constraints:
        stated[constraint.sentence].append(constraint)
    units: list[Unit] = []
    for sentence in spec.document.sentences:
        if not is_editable(spec, sentence.message):
            continue
        if units and _continues(spec, units[-1].last, sentence):
            units[-1].sentences.append(sentence)
        else:
            units.append(Unit([sentence]))
        units[-1].constraints += stated[sentence]
    pointer = task = None
    for at, unit in enumerate(units):
        unit.doubtful = _may_be_pasted(spec, unit, pointer)
        unit.is_task = not unit.doubtful and any(
            _sets_task(spec, unit, sentence, first=task is None) for sentence in unit.sentences
        )
        if unit.is_task and (tail := _split_off(spec, unit)):
            units.insert(at + 1, tail)
        about_task = at > 0 and units[at - 1].is_task
        unit.is_rule = not (unit.is_task or unit.doubtful) and _is_rule(spec, unit, about_task)
        task = unit if unit.is_task else task
        if not pointer and _needs_material(unit):
            pointer = unit
    return units


def _split_off(spec: Spec, task: Unit) -> Unit | None:
    """Take from a task the rules that only say "it" of its result, as "It must rhyme" does."""
    first, *rest = task.sentences
    if not rest or first.block.kind == "item" or _holds_on(first) or carries_on(rest[0].masked):
        return None
    tail = Unit(rest, [each for each in task.constraints if each.sentence is not first])
    asks_more = any(_sets_task(spec, tail, sentence, first=False) for sentence in rest)
    if asks_more or not _sets_task(spec, task, first, first=True) or not _is_rule(spec, tail, True):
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
    return previous.block.kind == "item" or _holds_on(previous) or refers_back(sentence.masked)


def _holds_on(sentence: Sentence) -> bool:
    """Whether it may not be over: it ends in a colon or an initial, or inside brackets."""
    bracketed = sentence.masked.count("(") > sentence.masked.count(")")
    return bracketed or not can_be_followed(sentence) or bool(_INITIAL.search(sentence.text[-6:]))


def _may_be_pasted(spec: Spec, unit: Unit, pointer: Unit | None) -> bool:
    """After "the text below", anything may be that text, unless the text is set apart."""
    if unit.first.block in _unfenced_code(spec):
        return True
    if pointer is None or pointer.first.message != unit.first.message:
        return False
    if not _is_set_apart(spec, pointer):
        return True
    quotes_someone = _REPORTS_SPEECH.search(pointer.first.masked)
    if _NAMES_REPLY.search(unit.first.masked) or (unit.is_typed and not quotes_someone):
        return False
    if not pointer.ends_cleanly or unit.first.block is not pointer.last.block:
        return True
    # With nothing else attached, "this sentence" may be the prompt's last.
    ends_prompt = unit.last is spec.document.sentences[-1]
    return ends_prompt and unit.last.block is spec.document.blocks[-1] and not unit.is_style


def _is_set_apart(spec: Spec, pointer: Unit) -> bool:
    """Whether what it points at is to be seen: a fence, a tag, a quotation or a slot after it."""
    document, sentence = spec.document, pointer.first
    if is_standing(document) or _HOLDS_MATERIAL.search(sentence.masked):
        return True
    return any(
        block.message == sentence.message
        and block.start >= sentence.start
        and (block.use == "material" or _ONLY_MATERIAL.fullmatch(mask(document.content(block))))
        for block in document.blocks
    )


def _needs_material(unit: Unit) -> bool:
    return any(
        _POINTS_AT_MATERIAL.search(each.masked)
        or _REPORTS_SPEECH.search(each.masked)
        or _WORKS_ON_TEXT.match(each.masked)
        or (each.index == 0 and _THIS.search(each.masked))
        for each in unit.sentences
    )


@lru_cache(maxsize=2)
def _unfenced_code(spec: Spec) -> set[Block]:
    paragraphs = (block for block in spec.document.blocks if block.kind == "paragraph")
    return {block for block in paragraphs if CODE_LINE.search(spec.document.content(block))}


def _sets_task(spec: Spec, unit: Unit, sentence: Sentence, *, first: bool) -> bool:
    """Whether it asks for a piece of work. After the first, only a new piece counts."""
    if sentence.block.kind == "heading":
        return False
    if "?" in sentence.masked or (first and _SETS_TASK.search(sentence.masked)):
        return True
    for clause in spec.reader.clauses(sentence)[: None if first else 1]:
        asks = clause.verb in words("producers") or _ASKS.fullmatch(clause.verb)
        if not asks or clause.subject or clause.conditions or _is_negative(clause.text):
            continue
        if (_NEW_WORK if first else _NEW_TEXT).match(clause.text, clause.verb_start):
            return not _is_all_form(unit, sentence)
        if first and not _NO_OBJECT.match(clause.text, clause.verb_end):
            return not _is_all_form(unit, sentence)
    return False


def _is_negative(text: str) -> bool:
    return _NEGATIVE.match(text) is not None


_NEGATIVE = Pattern(r"\W*(?:@openers,? )*(?:do )?(?:@negators|always|only)")


def _is_all_form(unit: Unit, sentence: Sentence) -> bool:
    """As "Write 3 paragraphs" is, and "Write 3 paragraphs about bees" is not."""
    rest = sentence.masked
    for constraint in unit.constraints:
        if constraint.sentence is sentence and constraint.requirement.checkable:
            start = constraint.span.start - sentence.start
            end = start + len(constraint.quote)
            rest = rest[:start] + " " * (end - start) + rest[end:]
    counts_things = any(each.kind == "count" for each in unit.constraints)
    return rest != sentence.masked and not counts_things and not topic_words(Reading(rest).whole)


def _is_rule(spec: Spec, unit: Unit, about_task: bool) -> bool:
    sentence = unit.first
    is_tied = carries_on if about_task else refers_back
    if is_tied(sentence.masked) and sentence.block.kind != "item":
        return False
    if not unit.ends_cleanly or unit.is_placed or any(map(_is_held, unit.sentences)):
        return False
    # An element may open in one sentence and close in another.
    if "</" in spec.document.content(sentence.block):
        return False
    if any(each.kind == "persona" for each in unit.constraints) and sentence.index < 2:
        return False
    typed = unit.is_typed
    if _ABOUT_THE_AUTHOR.match(sentence.masked):
        return False
    commands = any(clause.mood == "command" for clause in spec.reader.clauses(sentence))
    bans = sentence.masked.startswith("no ")
    return typed or commands or bans or any(each.family == "stylistic" for each in unit.constraints)


def _is_held(sentence: Sentence) -> bool:
    return bool(
        sentence.masked.count('"') % 2
        or sentence.block.kind not in ("paragraph", "item")
        or sentence.branches
        # A full stop would become part of the words to start or end with.
        or (sentence.block.kind == "paragraph" and stop_for(sentence) and "with" in sentence.words)
        or "?" in sentence.masked
        or _MARKED_UP.search(sentence.text)
    )


def in_order(rules: list[Unit]) -> list[Unit]:
    """Meaning before form, except that no rule is parted from one that it leans on."""
    front: list[Unit] = []
    back: list[Unit] = []
    tied = [refers_back(rule.first.masked) for rule in rules]
    for rule, follows, followed in zip(rules, tied, [*tied[1:], False], strict=True):
        if back:
            moves = rule.is_meaning and not (follows or followed or any(map(rule.leans_on, back)))
        else:
            # A rule is passed only if the grammar has understood it, and it asks for no content.
            asks = any(each.family == "semantic" for each in rule.constraints)
            moves = follows or asks or not (rule.is_form and rule.is_typed)
        (front if moves else back).append(rule)
    return front + back
