"""Putting a rewrite together: the edits for every model, and then those for one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from promptvet.analysis import quality
from promptvet.constraints import Spec
from promptvet.document.parts import Sentence
from promptvet.english import Matcher, is_negated
from promptvet.errors import SettingsError
from promptvet.metrics.load import entries
from promptvet.metrics.quoting import quoted
from promptvet.rewriting import additions, claude, gpt, layout
from promptvet.rewriting.chain import chain, is_overloaded
from promptvet.rewriting.editor import Edited, Proposal
from promptvet.rewriting.fixing import (
    MOST_ROUNDS,
    Finder,
    assumptions,
    finder,
    in_own_words,
    with_fixes,
    withheld,
)
from promptvet.rewriting.hinting import hinted, without_hints
from promptvet.rewriting.model import TARGETS, Change, Quality, Rewrite, Status, Target, Variant
from promptvet.rewriting.priorities import priorities
from promptvet.rewriting.scope import is_flat
from promptvet.rules.catalogue import Rule, select_rules
from promptvet.rules.finding import Finding, Keep

Step = Callable[[Spec], Iterable[Proposal]]

# The rules whose findings a rewrite acts on.
SELECTION = ("conflict", "ambiguity", "redundancy", "implicit-expectation")
MOST_QUESTIONS = 5

_HELD = "No rule was moved or repeated, as some may depend on a condition, a step or their place."
_ORDER = (layout.gathered, layout.reordered)
_LAYOUT: dict[Target, tuple[Step, ...]] = {
    "claude": (claude.without_reminder, claude.style_in_system, additions.length_limit, *_ORDER),
    "gpt": _ORDER,
    "any": _ORDER,
    # A small model gained from hints, and lost by the edits for layout.
    "small": (),
}
_AFTER_LAYOUT: dict[Target, tuple[Step, ...]] = {
    "claude": (claude.tagged,),
    "gpt": (gpt.numbered, gpt.bolded, gpt.reminder),
    "any": (layout.paragraphed,),
    "small": (),
}
_ABOUT_ITSELF = Matcher(
    "( repeat~ | restate~ | echo~ | copy~ | count~ | reverse~ | translate~ | quote~ | recite~ )"
    " WORD{0,6} ( ( this | my | the ( above | entire | whole | exact ) ) WORD?"
    " ( prompt | request | instructions )"
    " | ( prompt | request | instruction~ | sentence | text | line ) above )"
)


def rewrite(
    spec: Spec,
    target: Target | Sequence[Target] = "claude",
    *,
    rules: Iterable[Rule] | None = None,
    keep: Keep | None = None,
) -> Rewrite:
    """A variant for each target. `rules` and `keep` limit the findings that are acted on."""
    targets = (target,) if isinstance(target, str) else tuple(target)
    if not targets or not set(targets) <= set(TARGETS):
        raise SettingsError(f"the target must be one of {', '.join(TARGETS)}, not {target!r}")
    wanted = select_rules(SELECTION)
    find = finder(wanted if rules is None else (rule for rule in rules if rule in wanted), keep)
    return Rewrite(spec.prompt.source, {name: _variant(spec, name, find) for name in targets})


def _variant(spec: Spec, target: Target, find: Finder) -> Variant:
    # Hints repeat the rules, so the other edits would take them for more rules.
    bare = without_hints(spec) if target == "small" else spec
    if reason := _why_leave(bare, target):
        return _result("unchanged", spec, Edited(spec), find, reason)
    edited = plain = Edited(bare)
    # A rewrite is done when one more pass would change nothing.
    for number in range(MOST_ROUNDS):
        before = edited.spec
        edited = _after(_clarified(edited, find, target), _LAYOUT[target])
        plain = plain if number else edited
        edited = _after(edited, _AFTER_LAYOUT[target])
        if edited.spec is before:
            # A ruling is an exception of a kind, so no rule moves once there is one.
            edited = edited.attempt(priorities(edited.spec, in_own_words(before, find(before))))
        if edited.spec is before:
            break
    else:
        return _result("refused", spec, Edited(spec), find, "The edits did not settle.")
    if bare is not spec and not edited.made:
        edited = replace(edited, spec=spec)
    elif target == "small":
        edited = edited.attempt(hinted(edited.spec))
    status: Status = "rewritten" if edited.made else "refused" if edited.withheld else "unchanged"
    if not is_overloaded(bare, find(bare)):
        held = status == "unchanged" and target != "small" and not is_flat(spec)
        return _result(status, spec, edited, find, _HELD if held else None)
    halves = chain(plain.spec)
    note = "Two prompts may do better, but the rules of form could not be taken out cleanly."
    return _result(status, spec, edited, find, None if halves else note, halves)


def why_keep_words(spec: Spec) -> str | None:
    sentences = spec.document.sentences
    if not sentences:
        return "No instructions in English were found, so nothing was analysed."
    repeats = any(c.kind == "repeat_request" and not c.requirement.forbids for c in spec.typed)
    if repeats or (layout.is_plain(spec) and any(map(_is_about_itself, sentences))):
        return "The reply depends on the prompt's exact words, so they were left alone."
    return None


def _why_leave(spec: Spec, target: Target) -> str | None:
    if reason := why_keep_words(spec):
        return reason
    if target in ("claude", "gpt") and len(entries(spec)) <= 1:
        return "It has at most one constraint, so there is nothing to arrange; try `--for any`."
    return None


def _is_about_itself(sentence: Sentence) -> bool:
    found = _ABOUT_ITSELF.search(sentence)
    clause = sentence.clause_at(found.start) if found else None
    return found is not None and not (clause and is_negated(clause, found.start))


def _clarified(edited: Edited, find: Finder, target: Target) -> Edited:
    def own(spec: Spec) -> list[Finding]:
        return in_own_words(spec, find(spec))

    edited = with_fixes(edited, own, ("redundancy", "ambiguity"), unsafe=True)
    if target == "any":
        edited = edited.attempt(additions.blanks(edited.spec, own(edited.spec)))
    return edited.attempt(additions.expectation(edited.spec, own(edited.spec)))


def _after(edited: Edited, steps: Iterable[Step]) -> Edited:
    for step in steps:
        edited = edited.attempt(step(edited.spec))
    return edited


def _result(
    status: Status,
    spec: Spec,
    edited: Edited,
    find: Finder,
    note: str | None = None,
    halves: tuple[str, str] | None = None,
) -> Variant:
    prompt = edited.spec.prompt
    left = find(edited.spec)
    changes = (Change(made.kind, made.description) for made in edited.made)
    return Variant(
        status=status,
        text=prompt.text,
        chain=halves,
        changes=tuple(dict.fromkeys(changes)),
        assumptions=assumptions(edited),
        quality=Quality(quality(spec, find(spec)), quality(edited.spec, left)),
        notes=(*filter(None, [note]), *withheld(edited), *_questions(find(spec), left)),
        turns=tuple(turn.text for turn in prompt.messages) if len(prompt.messages) > 1 else None,
    )


def _questions(before: list[Finding], after: list[Finding]) -> Iterator[str]:
    """What is still vague or contradictory, which only the author can settle."""
    unfixable = [each for each in before if each.category == "ambiguity" and not each.fix]
    still_open = [each for each in after if each.category in ("ambiguity", "conflict")]
    left = list({(each.rule, each.quote): each for each in unfixable + still_open}.values())
    for finding in left[:MOST_QUESTIONS]:
        yield f"Left for you, at {quoted(finding.quote)}: {finding.suggestion}"
    if len(left) > MOST_QUESTIONS:
        yield f"Left for you: {len(left) - MOST_QUESTIONS} more, which `promptvet check` lists"
