"""Whether a free revision, such as a model's, still says all that a prompt said."""

from collections.abc import Iterator
from itertools import pairwise

from promptvet.constraints import Spec
from promptvet.document.parts import Sentence
from promptvet.english import Matcher
from promptvet.guards.freestanding import opens_own_case
from promptvet.guards.plain_rules import is_plain_rule
from promptvet.guards.room import can_follow
from promptvet.guards.ties import ends_in, forks, has_pronoun
from promptvet.guards.verbatim import is_own_order
from promptvet.metrics.quoting import quoted
from promptvet.rewriting.drift import gist
from promptvet.rewriting.scope import has_known_case, is_general, is_ungoverned
from promptvet.rewriting.wording import SAVE_EXCEPTIONS

_RULES = Matcher("above | previous | rule~ | instructions")
_OVERRULES = Matcher("ignore | disregard | forget | override | no longer | optional | not apply")
# An instruction has no speaker, and does not speak of the edit.
_CHATTER = Matcher(
    "i | me | my | prompt | ^ PUNCT* ( sure | okay | ok | certainly | of course | hope )"
    " | ( here is | new | edited | revised | improved | this ) WORD{0,2} ( instruction~ | version )"
)


def revision_fault(before: Spec, after: Spec) -> str | None:
    """Sentences may be added, and a rule that nothing governs may move. Nothing else may change."""
    old, new = before.document.sentences, after.document.sentences
    gists = [gist(each.text) for each in new]
    free = {gist(each.text) for each in old if is_ungoverned(before, each)}
    kept: list[tuple[Sentence, Sentence]] = []
    at = 0
    for sentence in old:
        said = gist(sentence.text)
        if said in free and said in gists:
            if not is_ungoverned(after, new[gists.index(said)]) and not _stays(
                sentence, new, gists, old
            ):
                return f"it puts {quoted(sentence.text)} where other text may govern it"
        elif said in gists[at:]:
            at = gists.index(said, at) + 1
            kept.append((sentence, new[at - 1]))
        elif said in gists:
            return f"it moves {quoted(sentence.text)} away from what may govern it"
        else:
            return f"it loses or rewords {quoted(sentence.text)}"
    texts = {" ".join(each.text.split()) for each in new}
    for each in old:
        if " ".join(each.text.split()) not in texts and not is_own_order(
            before, each.message, each.start
        ):
            return f"it rewords {quoted(each.text)}, which may be meant word for word"
    for block in before.document.foreign:
        if (text := before.document.content(block)) not in after.prompt.text:
            return f"it loses or rewords {quoted(text)}"
    return next(_regrouped(kept), None) or next(_intrusions(before, after), None)


def _stays(sentence: Sentence, new: list[Sentence], gists: list[str], old: list[Sentence]) -> bool:
    """Whether the same sentences come before it as did."""
    earlier = [gist(each.text) for each in old[: sentence.index + 1]]
    return gists[: len(earlier)] == earlier and _context(sentence) == _context(new[sentence.index])


def _context(sentence: Sentence) -> tuple[object, ...]:
    section, lead_in = sentence.block.section, sentence.lead_in
    titles = [part.title for part in section.path] if section else []
    return titles, gist(lead_in.text) if lead_in else None


def _regrouped(kept: list[tuple[Sentence, Sentence]]) -> Iterator[str]:
    for old, new in kept:
        if _context(old) != _context(new):
            yield f"it puts {quoted(old.text)} under another heading or lead-in"
    for (first, one), (second, other) in pairwise(kept):
        together = first.block is second.block and second.index == first.index + 1
        if together and (one.block is not other.block or other.index != one.index + 1):
            yield f"it parts {quoted(second.text)} from the sentence before it"


def _intrusions(before: Spec, after: Spec) -> Iterator[str]:
    """New sentences that could qualify the author's, or be taken for part of one's case."""
    own = {gist(each.text): each for each in before.document.sentences}
    sentences = after.document.sentences
    for sentence in sentences:
        if gist(sentence.text) in own:
            continue
        later = [each for each in sentences[sentence.index + 1 :] if gist(each.text) in own]
        shares_block = any(each.block is sentence.block for each in later)
        leaned_on = later and has_pronoun(later[0]) and later[0].index == sentence.index + 1
        follows_own = sentence.index and gist(sentences[sentence.index - 1].text) in own
        host = own[gist(sentences[sentence.index - 1].text)] if follows_own else None
        if fault := _stray(sentence):
            yield fault
        elif (
            (host and not can_follow(before, host))
            or leaned_on
            or (shares_block and not is_plain_rule(after, sentence))
            or (follows_own and forks(sentence) and not opens_own_case(sentence))
        ):
            yield f"it adds {quoted(sentence.text)}, which may change how the rest is read"


def advice_fault(advice: Spec) -> str | None:
    """Why a model's text is not just an instruction that can be added."""
    if "\n\n" in advice.prompt.text.strip():
        return "the proposer wrote more than the one instruction"
    return next(filter(None, map(_stray, advice.document.sentences)), None)


def _stray(sentence: Sentence) -> str | None:
    if _CHATTER.search(sentence) or ends_in(sentence, "!", "?"):
        return f"it adds {quoted(sentence.text)}, which may be the proposer's own remark"
    if _OVERRULES.search(sentence) and _RULES.search(sentence):
        return f"it adds {quoted(sentence.text)}, which may change how the rest is read"
    return None


def reminder_fault(spec: Spec, reminder: Spec) -> str | None:
    """Why the rules of `spec` that `reminder` says again cannot stand apart from their places."""
    said = " ".join(reminder.prompt.text.lower().split())
    meanings = {each.requirement for each in reminder.typed}
    repeated = [each.sentence for each in spec.typed if each.requirement in meanings]
    repeated += [
        each
        for each in spec.document.sentences
        if each.block.kind != "heading" and " ".join(each.text.lower().split()) in said
    ]
    is_free = is_general if reminder.prompt.text.startswith(SAVE_EXCEPTIONS) else is_ungoverned
    for sentence in repeated:
        in_full = spec.discourse.in_full(sentence).lower() in said
        if not (is_free(spec, sentence) or (in_full and has_known_case(spec, sentence))):
            return f"it repeats {quoted(sentence.text)} without what may govern it"
    return None
