"""Whether a rule is shown to mean the same wherever in its prompt it stands."""

from functools import lru_cache

from promptvet.constraints import Spec
from promptvet.document.handover import holds_input, input_label
from promptvet.document.marks import STATEMENT, template_blocks
from promptvet.document.parts import Sentence
from promptvet.english import Matcher, Reading
from promptvet.guards.plain_rules import brings_part, is_narrowed, is_plain_rule, names_the_whole
from promptvet.guards.ties import ends_in, forks, has_pronoun, makes_exception, permits
from promptvet.guards.titles import names_rules

_POSITION = Matcher(
    "@ties.position | in order !to | ( @rule_list_nouns | rule | requirement | constraint"
    " | instruction | guideline | item~ | point~ | bullet~ | line~ | number~ | # ) NUM"
)


def stands_alone(spec: Spec, sentence: Sentence) -> bool:
    """Whether it is a plain rule, and the whole prompt is shown to make no exception to it."""
    return _has_no_exceptions(spec) and holds_generally(spec, sentence)


def holds_generally(spec: Spec, sentence: Sentence) -> bool:
    """Whether it is a plain rule that nothing is seen to govern. An exception may be unseen."""
    if spec.discourse.context(sentence).narrowing or has_pronoun(sentence):
        return False
    if not is_plain_rule(spec, sentence) or any(map(makes_exception, spec.document.sentences)):
        return False
    section, text = sentence.block.section, spec.prompt.messages[sentence.message].text
    if any(start <= sentence.start < end for start, end in template_blocks(text)):
        return False
    near = (s for s in spec.document.sentences if s.message == sentence.message)
    for other in (s for s in near if s.block.section is section and s is not sentence):
        if other.index < sentence.index:
            leads = ends_in(other, ":", "?") and not names_rules(other)
            is_part = brings_part(spec, other) and not names_the_whole(sentence)
            governs = forks(other) or leads or is_part
        elif other.index == sentence.index + 1 and "\n\n" not in text[sentence.end : other.start]:
            governs = not is_plain_rule(spec, other)
        else:
            governs = forks(other) and not opens_own_case(other)
        if governs:
            return False
    return True


def opens_own_case(sentence: Sentence) -> bool:
    """As "If ..." does, while "Otherwise" or "Except" reaches back."""
    conditions = sentence.clauses[0].conditions[:1] if sentence.clauses else ()
    return any(each.kind == "if" and each.fronted for each in conditions)


def is_all_read(spec: Spec) -> bool:
    """Whether no passage is in another language, and no template adds or leaves out text."""
    return not (spec.document.foreign or STATEMENT.search(spec.prompt.text))


@lru_cache(maxsize=2)
def may_count_items(spec: Spec) -> bool:
    """Whether any of the prompt may name an item by its place, as "the fourth rule" does."""
    document = spec.document
    prose = (Reading(document.content(block)) for block in document.blocks if not block.fence)
    return not is_all_read(spec) or any(map(_names_a_place, prose))


def _names_a_place(text: Reading) -> bool:
    ordinals = (term[:-2] for term in text.terms if term.endswith(("st", "nd", "rd", "th")))
    if any(each.isdigit() or each.endswith("teen") for each in ordinals):
        return True
    return "no." in text.text.lower().split() or _POSITION.search(text) is not None


@lru_cache(maxsize=2)
def _has_no_exceptions(spec: Spec) -> bool:
    """Whether the prompt is some background, then plain rules, then at most its input."""
    document = spec.document
    if not is_all_read(spec):
        return False
    ruled = False
    for sentence in document.sentences:
        given = [document.content(block) for block in document.followers(sentence.block)]
        names_input = given and all(map(holds_input, given)) and input_label(sentence.text)
        is_label = sentence.block.kind == "heading" or names_rules(sentence)
        if is_label or names_input or holds_input(sentence.text):
            continue
        if ruled and spec.discourse.context(sentence).narrowing:
            return False
        if is_plain_rule(spec, sentence):
            if is_narrowed(spec, sentence):
                return False
            ruled = True
        elif ruled or forks(sentence) or permits(sentence):
            return False
    return not any(block.kind == "table" for block in document.blocks)
