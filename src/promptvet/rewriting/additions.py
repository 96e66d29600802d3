"""Sentences that say what a request leaves unsaid."""

from collections.abc import Iterable, Iterator

from promptvet.constraints import Spec
from promptvet.constraints.model import Constraint
from promptvet.document.edits import Edit
from promptvet.document.fidelity import breach_nearby
from promptvet.english import Matcher, Reading, meaning
from promptvet.guards.room import can_follow
from promptvet.guards.ties import refers_back, topic_words
from promptvet.guards.verbatim import is_own_order
from promptvet.metrics.genres import Genre, unstated_expectation
from promptvet.metrics.turns import is_standing
from promptvet.rewriting.editor import Proposal
from promptvet.rewriting.layout import is_plain
from promptvet.rewriting.scope import is_flat
from promptvet.rewriting.units import Unit, gap, units_of
from promptvet.rewriting.wording import stop_for
from promptvet.rules.finding import Finding

# These decide a reply's parts, its edges or its marks, which a genre's usual parts might upset.
_SHAPES = frozenset(
    {"starts_with", "ends_with", "choice", "wrapping_quotes", "section", "format", "count"}
    | {"separator", "title", "punctuation", "layout"}
)
_ASKS_FOR_TEXT = Matcher(
    "( write | draft | compose | create | generate | craft ) me? ( a | an ) ( WORD&!PREP ,? ){0,3}?"
    ' noun=@roomy_caps !!( $ | , | "?" | PREP | TO | WH | GERUND )'
)
_SIZED = Matcher(
    "@sizing_words | NUM WORD? ( @form_nouns~ | character~ | page~ | token~ | point~ | minute~"
    " | second~ | stanza~ | verse~ | slide~ | item~ | step~ | question~ )"
)
_BLANK_RULES = ("placeholder-word", "vague-referent")
_BLANKS = {"something": "what", "somehow": "how", "it": "what"}
_FEW_REPEATS = 5


def expectation(spec: Spec, findings: Iterable[Finding]) -> Iterator[Proposal]:
    """What readers of the genre expect, unless the prompt shapes the reply in its own way."""
    if all(finding.rule != "implicit-expectation" for finding in findings):
        return
    unstated, task = unstated_expectation(spec), _only_task(spec)
    if not unstated or not task or unstated.sentence is not task.first:
        return
    genre = unstated.genre
    if "length" in genre.expects and _speaks_of_size(spec):
        return
    if any(_is_at_odds(constraint, genre) for constraint in spec.constraints):
        return
    if edit := _added(spec, task, genre.sentence, before_form=True):
        assumption = f"readers of this {genre.names[0]} expect {genre.expects}"
        yield Proposal("expectation", f'Add "{genre.sentence}"', (edit,), assumption)


def length_limit(spec: Spec) -> Iterator[Proposal]:
    """A generous cap on a text whose size the prompt says nothing about."""
    task = _only_task(spec)
    asked = _ASKS_FOR_TEXT.search(task.first) if task else None
    if not task or not asked or _speaks_of_size(spec):
        return
    noun = asked["noun"].text.lower()
    limit = f"under {meaning('roomy_caps', asked['noun'])} words"
    sentence = f"Keep the {noun} {limit}."
    if edit := _added(spec, task, sentence, before_form=False):
        assumption = f"the {noun} should be {limit}"
        yield Proposal("length_limit", f'Add "{sentence}"', (edit,), assumption)


def blanks(spec: Spec, findings: Iterable[Finding]) -> Iterator[Proposal]:
    """A marked blank for each word of the task that only the author can replace."""
    for finding in findings:
        asks = _BLANKS.get(finding.quote.lower())
        span, blank = finding.span, f"[specify {asks}]"
        is_open = asks and finding.rule in _BLANK_RULES and finding.severity == "medium"
        if (
            is_open
            and is_own_order(spec, span.message, span.start)
            and any(
                each.message == span.message and each.start <= span.start < each.end
                for unit in units_of(spec)
                if unit.is_task or unit.first.index == 0
                for each in unit.sentences[:1]
            )
        ):
            edit = Edit(span.message, span.start, span.end, blank)
            assumption = f'"{finding.quote}" means what you will fill in for {blank} before sending'
            description = f'Mark "{finding.quote}" as {blank}'
            yield Proposal("blank", description, (edit,), assumption, alters=True)


def _only_task(spec: Spec) -> Unit | None:
    if not (is_plain(spec) and is_flat(spec)) or is_standing(spec.document):
        return None
    tasks = [unit for unit in units_of(spec) if unit.is_task]
    return tasks[0] if len(tasks) == 1 else None


def _is_at_odds(constraint: Constraint, genre: Genre) -> bool:
    """Whether the genre's usual parts could break the constraint, or be crowded out by it."""
    params, sentence = constraint.params, genre.sentence
    if constraint.kind == "length":
        roomy = genre.long and params["unit"] == "paragraphs" and (params["min"] or 0) > 2
        return not roomy and params["unit"] not in ("words", "characters")
    if constraint.kind in _SHAPES:
        return (
            params.get("format") not in ("markdown", "headings") or constraint.requirement.forbids
        )
    added = topic_words(Reading(sentence).whole)
    banned = topic_words(constraint.phrase)
    return constraint.requirement.forbids and not added.isdisjoint(banned)


def _speaks_of_size(spec: Spec) -> bool:
    return any(map(_needs_room, spec.typed)) or any(map(_SIZED.search, spec.document.sentences))


def _needs_room(constraint: Constraint) -> bool:
    return constraint.kind in ("length", "count", "section") or (
        (constraint.params.get("min") or 0) > _FEW_REPEATS
    )


def _added(spec: Spec, task: Unit, sentence: str, *, before_form: bool) -> Edit | None:
    """The sentence, put after the instructions that run on from the task, or before any of form."""
    units = units_of(spec)
    host = task
    for unit in units[units.index(task) + 1 :]:
        space = gap(spec, host.last, unit.first)
        same_block = unit.first.block is host.last.block
        if space is None or not unit.ends_cleanly or unit.doubtful:
            break
        if not same_block and not (unit.is_rule and unit.is_typed):
            break
        if before_form and unit.is_form and not refers_back(unit.first.whole):
            break
        host = unit
    if (
        not host.ends_cleanly
        or host.last.block.kind != "paragraph"
        or not can_follow(spec, host.last)
    ):
        return None
    end = host.last.end
    edit = Edit(host.last.message, end, end, f"{stop_for(host.last)} {sentence}")
    # After a closing slot it would be read as a part of the input.
    return None if breach_nearby(spec.prompt, (edit,)) else edit
