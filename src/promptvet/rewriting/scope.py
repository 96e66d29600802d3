"""The gate before a sentence is moved or repeated: nothing may govern it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from promptvet.constraints import Spec
from promptvet.document.parts import Sentence
from promptvet.english import Matcher
from promptvet.guards.freestanding import (
    holds_generally,
    is_all_read,
    may_count_items,
    stands_alone,
)
from promptvet.guards.plain_rules import (
    brings_part,
    is_ban,
    is_narrowed,
    is_plain_rule,
    names_the_whole,
    typed_in,
)
from promptvet.guards.ties import ends_in, forks, has_pronoun, is_placed, permits, refers_back
from promptvet.guards.titles import names_rules
from promptvet.metrics.genres import genres
from promptvet.rewriting.units import Unit, in_order, units_of
from promptvet.rewriting.wording import REMINDER

_LITERAL = Matcher("LITERAL | SLOT")
_REMINDING_WORDS = frozenset({"reminder", "aim", "for", "about", "words", "and", "do", "not"})


@lru_cache(maxsize=2)
def is_flat(spec: Spec) -> bool:
    """Whether the prompt is some background, at most one task, and plain rules for all of it."""
    units = units_of(spec)
    if not units or not is_all_read(spec):
        return False
    tasks = [unit for unit in units if unit.is_task]
    if len(tasks) > 1 or any(unit.doubtful for unit in units):
        return False
    if _ends_with_reminder(spec, units):
        units = units[:-1]
    rules: list[Unit] = []
    asked = False
    for unit in units:
        sentence = unit.first
        if sentence.block.kind == "heading" or names_rules(sentence):
            continue
        if unit.is_task:
            asked = True
            rest = [each for each in unit.sentences[1:] if not names_rules(each)]
            if forks(sentence) or not _are_rules(spec, rest):
                return False
        elif _are_rules(spec, unit.sentences):
            rules.append(unit)
        elif asked or rules or not _is_background(spec, unit):
            return False
    return _are_independent(spec, rules)


def are_free(spec: Spec, items: Sequence[Unit]) -> bool:
    """Whether the items of one list are plain rules, and nothing else leans on their order."""
    after = spec.document.sentences[items[-1].last.index + 1 :][:1]
    closed = all(s.block.kind == "heading" or is_plain_rule(spec, s) for s in after)
    plain = all(_are_rules(spec, item.sentences) for item in items)
    return closed and plain and not may_count_items(spec) and _are_independent(spec, items)


def is_ungoverned(spec: Spec, sentence: Sentence) -> bool:
    """Whether one rule can be said again elsewhere, though other passages have their cases."""
    units = units_of(spec)
    if is_flat(spec):
        free = (u for u in units if u.is_task or len(u.sentences) == 1)
        return any(sentence in u.sentences for u in free) and not follows_part(spec, sentence)
    return sum(unit.is_task for unit in units) <= 1 and stands_alone(spec, sentence)


def is_general(spec: Spec, sentence: Sentence) -> bool:
    """Whether it can be said again with `SAVE_EXCEPTIONS` before it."""
    tasks = sum(unit.is_task for unit in units_of(spec))
    return is_ungoverned(spec, sentence) or (tasks <= 1 and holds_generally(spec, sentence))


def has_known_case(spec: Spec, sentence: Sentence) -> bool:
    """Whether it holds under a condition that is understood, and can be said again with that."""
    typed = typed_in(spec, sentence)
    if not typed or sentence.branches or not all(c.certain and c.condition for c in typed):
        return False
    in_words = all(each.kind == "if" for clause in sentence.clauses for each in clause.restrictions)
    return in_words and not (refers_back(sentence.whole) or is_placed(sentence))


def follows_part(spec: Spec, sentence: Sentence) -> bool:
    """Whether it may be about a part that an earlier rule asks for."""
    earlier = (unit for unit in units_of(spec) if unit.first.index < sentence.index)
    return not names_the_whole(sentence) and any(_is_part(spec, unit) for unit in earlier)


def sorted_rules(spec: Spec, rules: list[Unit]) -> list[Unit]:
    """Meaning before form, but no rule passes one that asks for a part."""
    at = next((n for n, rule in enumerate(rules) if _is_part(spec, rule)), len(rules))
    return [*in_order(rules[:at]), *rules[at:]] if at else rules


def _is_part(spec: Spec, unit: Unit) -> bool:
    own = (each for each in unit.sentences[unit.is_task :] if not _is_added(each))
    return any(brings_part(spec, each) for each in own)


def _ends_with_reminder(spec: Spec, units: Sequence[Unit]) -> bool:
    """Whether the last sentence is a reminder with no word that is new."""
    last = units[-1].first
    if len(units[-1].sentences) > 1 or not REMINDER.match(last):
        return False
    said = _REMINDING_WORDS.union(*(s.terms for s in spec.document.sentences if s is not last))
    return all(token.word in said for token in last.tokens if token.tag != "PUNCT")


def _are_rules(spec: Spec, sentences: Sequence[Sentence]) -> bool:
    return all(
        (is_plain_rule(spec, each) or _is_added(each))
        and not spec.discourse.context(each).narrowing
        for each in sentences
    )


def _is_added(sentence: Sentence) -> bool:
    """What a rewrite has itself put among plain rules counts as one."""
    return any(sentence.text.startswith(genre.sentence) for genre in genres())


def _is_background(spec: Spec, unit: Unit) -> bool:
    """A role or a fact. Before any task or rule, one opening order serves as the task."""
    if any(forks(each) or permits(each) or ends_in(each, ":") for each in unit.sentences):
        return False
    orders = [
        each
        for each in unit.sentences
        if any(c.mood == "command" and not c.subject for c in spec.discourse.clauses(each))
    ]
    return all(each.index == 0 for each in orders)


def _are_independent(spec: Spec, rules: Sequence[Unit]) -> bool:
    """Whether no rule makes an exception to a ban, or may be about what the one before asks for."""
    # A ban on one word has nothing to do with a rule on another.
    bans = (r.first for r in rules if is_ban(r.first) and not _LITERAL.search(r.first))
    banned = {ban.whole.trimmed().last.lemma for ban in bans}
    if any(banned & rule.first.terms for rule in rules if not is_ban(rule.first)):
        return False
    if any(
        is_narrowed(spec, r.first) and not (_is_added(r.first) or _is_part(spec, r)) for r in rules
    ):
        return False
    # Rules that stand between two parts are most likely those of the first.
    parts = [at for at, rule in enumerate(rules) if _is_part(spec, rule)]
    if any(later > earlier + 1 for earlier, later in pairwise(parts)):
        return False
    for part, rule in pairwise(rules):
        shapes = any(each.kind in ("length", "case", "format") for each in rule.constraints)
        if shapes and _is_part(spec, part) and not names_the_whole(rule.first):
            return False
    return _pronouns_are_clear(rules)


def _pronouns_are_clear(rules: Sequence[Unit]) -> bool:
    """Whether each opening "it" can only be the reply, as no earlier rule brings in a thing."""
    brought = False
    for rule in rules:
        if brought and has_pronoun(rule.first):
            return False
        sizes = bool(rule.constraints) and all(each.kind == "length" for each in rule.constraints)
        brought = brought or not (rule.is_style or sizes or is_ban(rule.first))
    return True
