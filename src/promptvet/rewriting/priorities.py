"""Saying which of two conflicting rules wins."""

from collections.abc import Iterable, Iterator

from promptvet.constraints import Spec
from promptvet.constraints.model import Conflict, Constraint
from promptvet.document.edits import Edit
from promptvet.guards.plain_rules import is_bare_order, is_narrowed
from promptvet.guards.room import can_follow
from promptvet.guards.ties import forks
from promptvet.guards.verbatim import may_be_quoted, sentences_by_block
from promptvet.rewriting.editor import Proposal
from promptvet.rewriting.layout import is_plain
from promptvet.rewriting.wording import RULING, can_be_followed, direct, stop_for
from promptvet.rules.finding import Finding

_SINGLE_QUOTES = str.maketrans(dict.fromkeys('"“”„«»', "'"))
_MOST_WORDS = 14
# A ruling settles a conflict only within this many sentences of one of its rules.
_REACH = 2
# In a long guide, the other kinds are mostly about different files, steps or parts.
_OF_THE_REPLY = ("length", "language")


def priorities(spec: Spec, findings: Iterable[Finding]) -> Iterator[Proposal]:
    """A sentence for each reported conflict, at the end of the later rule's paragraph or item.

    Any earlier, and "in case of conflict" would seem to govern the sentences after it.
    """
    reported = {finding.span for finding in findings if finding.category == "conflict"}
    stopped = set()
    for conflict in spec.conflicts if reported else ():
        sides = [side for side, _ in conflict.sides]
        if sides[0].span not in reported or not _is_certain(spec, conflict):
            continue
        winner = max(sides, key=_claim)
        losers = dict.fromkeys(_named(side, winner) for side in sides if side is not winner)
        rival = next(side for side in sides if side is not winner)
        ruling = f"{_named(winner, rival)} takes priority over {' and '.join(losers)}"
        if ruling in spec.prompt.text:
            continue
        host = sentences_by_block(spec)[sides[-1].sentence.block][-1]
        is_near = host.index - sides[-1].sentence.index < _REACH
        has_room = can_be_followed(host) and can_follow(spec, host)
        if not (is_near and has_room) or _has_case_after(spec, sides[-1]):
            continue
        stop = "" if host in stopped else stop_for(host)
        stopped.add(host)
        edit = Edit(host.message, host.end, host.end, f"{stop} {RULING}{ruling}.")
        yield Proposal("priority", f"Say that {ruling}", (edit,), ruling)


def _is_certain(spec: Spec, conflict: Conflict) -> bool:
    """Whether separate rules govern one reply. A ruling on a false conflict does real harm."""
    sides = [side for side, _ in conflict.sides]
    if len({side.sentence for side in sides}) == 1 or not all(side.certain for side in sides):
        return False
    if any(may_be_quoted(spec, side.sentence, side.span.start) for side in sides):
        return False
    # Rules in different cases, or for different tasks, do not meet.
    sentences = spec.document.sentences[min(side.sentence.index for side in sides) :]
    reach = max(side.sentence.index for side in sides) + 1
    own = [side.sentence for side in sides]
    if any(
        forks(each) and each not in own
        for each in sentences
        if each.index <= reach and not each.text.startswith(RULING)
    ):
        return False
    # So may any statement between them, such as "Members get more".
    between = [each for each in sentences if each.index < reach - 1 and each not in own]
    if not all(is_bare_order(spec, each) or each.text.startswith(RULING) for each in between):
        return False
    # "Use emoji with friends" may be an exception to "No emoji", which a ruling would undo.
    if any(is_narrowed(spec, side.sentence) and not side.condition for side in sides):
        return False
    if is_plain(spec):
        return all(side.checkable or side.family == "stylistic" for side in sides)
    return all(side.checkable and side.kind in _OF_THE_REPLY for side in sides)


def _has_case_after(spec: Spec, side: Constraint) -> bool:
    """Whether the paragraph goes on to a case, which would take the ruling in."""
    later = (s for s in sentences_by_block(spec)[side.sentence.block] if s.start > side.span.start)
    return any(forks(each) and not each.text.startswith(RULING) for each in later)


def _claim(side: Constraint) -> tuple[int, bool, bool]:
    """The narrower rule wins, then a ban or a cap, then one without exceptions, then the first."""
    conditions = len(side.condition.clauses) if side.condition else 0
    caps = side.params.get("max") is not None and not side.params.get("min")
    return conditions, side.requirement.forbids or caps, side.absolute


def _named(side: Constraint, rival: Constraint) -> str:
    """A rule's whole sentence, if that is short and its own; else the words that state it."""
    sentence = side.sentence
    alone = rival.sentence is not sentence
    size = len(sentence.text.split())
    text = direct(sentence.text) if alone and size <= _MOST_WORDS else side.quote
    text = " ".join(text.replace("**", "").split()).rstrip(".!:;")
    return f'"{text.translate(_SINGLE_QUOTES)}"'
