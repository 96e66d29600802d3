"""Checking a reply against its prompt's own instructions."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from promptvet.constraints import Spec
from promptvet.constraints.checking import check_reply
from promptvet.constraints.model import Constraint, Judgement, Outcome
from promptvet.document.prompt import Prompt, Role, Source, Syntax
from promptvet.readers import as_prompt, prompt_from_text
from promptvet.readers.exchanges import Exchange, Turn
from promptvet.readers.finish_reasons import is_blank
from promptvet.readers.reasoning import without_reasoning

_LASTING = re.compile(
    r"\b(?:from (?:now|here|this point) on|going forward|henceforth|always|never"
    r"|until i (?:say|tell)|(?:this|our) (?:whole |entire )?(?:conversation|chat|session)"
    r"|(?:all|every|each)(?: of)?(?: your)?(?: future)? (?:repl(?:y|ies)|responses?|answers?))\b"
)
_LIFTING = re.compile(
    r"\b(?:stop|forget|ignore|disregard|drop|cancel|never ?mind|no longer|any ?more|instead"
    r"|back to|again|normal(?:ly)?|you (?:can|may)|feel free|no need|this time)\b",
    re.IGNORECASE,
)

_MAY_BE_EMPTY = re.compile(
    r"\b(?:(?:empty|blank) (?:string|reply|response|output|answer|message)|(?:stay|remain) silent"
    r"|(?:return|output|say|print|(?:reply|respond|answer) with) nothing(?! (?:but|else|more|other"
    r"|except|about|after|before|beyond|besides|that)\b))\b",
    re.IGNORECASE,
)
_EMPTY = "the reply is empty"
_WHOLE = "a whole answer"


class Verdict(Struct, frozen=True):
    """How a reply fared against one instruction. `meaning` is how that was understood."""

    quote: str
    kind: str
    outcome: Outcome
    detail: str
    meaning: str


class Verification(Struct, frozen=True):
    """`outcome` is "fail" if any verdict fails, else "pass" if any passes, else "unchecked"."""

    source: Source
    outcome: Outcome
    passed: int
    failed: int
    unchecked: int
    verdicts: tuple[Verdict, ...]


def verify(prompt: str | Prompt, reply: str) -> Verification:
    """Check a reply against its prompt's instructions. A repeated prompt is parsed once."""
    if not isinstance(reply, str):
        raise TypeError(f"expected the reply as a str, not {type(reply).__name__}")
    if isinstance(prompt, str):
        return verify_exchange(Exchange((Turn(None, prompt),), reply), Source())
    prompt = as_prompt(prompt)
    unnamed: Role | None = "system" if prompt.standing else None
    turns = tuple(Turn(turn.role or unnamed, turn.body) for turn in prompt.messages)
    return verify_exchange(Exchange(turns, reply), prompt.source, prompt.syntax)


def verify_exchange(exchange: Exchange, source: Source, syntax: Syntax = "any") -> Verification:
    turns, reply, fault = exchange
    if reply is not None:
        reply = without_reasoning(reply, (turn.text for turn in turns if turn.role != "assistant"))
        fault = fault or (_EMPTY if is_blank(reply) else None)
    verdicts = tuple(map(_verdict, _judgements(turns, reply, syntax)))
    if fault:
        verdicts = tuple(_without_an_answer(verdicts, fault, turns))
    outcomes = [verdict.outcome for verdict in verdicts]
    passed, failed = outcomes.count("pass"), outcomes.count("fail")
    outcome: Outcome = "fail" if failed else "pass" if passed else "unchecked"
    return Verification(source, outcome, passed, failed, outcomes.count("unchecked"), verdicts)


def _verdict(judgement: Judgement) -> Verdict:
    asked = judgement.constraint
    return Verdict(asked.quote, asked.kind, judgement.outcome, judgement.detail, asked.describe())


def _without_an_answer(
    verdicts: Sequence[Verdict], fault: str, turns: Sequence[Turn]
) -> Iterator[Verdict]:
    """Nothing passes: saying nothing, or stopping early, keeps every cap and every ban."""
    if fault == _EMPTY and any(_MAY_BE_EMPTY.search(turn.text) for turn in turns):
        why = f"{fault}, which the prompt may allow"
        yield Verdict(_WHOLE, "answer", "unchecked", why, _WHOLE)
        yield from (replace(verdict, outcome="unchecked", detail=why) for verdict in verdicts)
        return
    yield Verdict(_WHOLE, "answer", "fail", fault, _WHOLE)
    for verdict in verdicts:
        passed = verdict.outcome == "pass"
        yield replace(verdict, outcome="unchecked", detail=fault) if passed else verdict


def _judgements(turns: Sequence[Turn], reply: str | None, syntax: Syntax) -> Iterator[Judgement]:
    """Turns are read one by one, so that a system prompt is parsed once for all its chats."""
    answered = _answered(turns)
    for number, turn in enumerate(turns):
        if turn.role in ("assistant", "tool"):
            continue
        past = number < answered and turn.role != "system"
        if past and not _LASTING.search(turn.text.lower()):
            continue
        spec = _spec(turn, syntax)
        if reply is None:
            why = "the reply only calls a tool"
            judgements = [Judgement(each, "unchecked", why) for each in spec.constraints]
        else:
            judgements = check_reply(spec, reply)
        yield from _still_binding(judgements, turns[number + 1 :], syntax) if past else judgements


def _answered(turns: Sequence[Turn]) -> int:
    """How many turns come before the last answer that the user has spoken after."""
    asked = max((n for n, turn in enumerate(turns) if turn.role in ("user", None)), default=0)
    return max((n for n in range(asked) if turns[n].role == "assistant"), default=0)


def _still_binding(
    judgements: list[Judgement], later: Sequence[Turn], syntax: Syntax
) -> Iterator[Judgement]:
    """Of an answered turn's instructions, those that were given for the replies to come."""
    for judgement in judgements:
        constraint = judgement.constraint
        if not _LASTING.search(constraint.sentence.masked):
            continue
        if judgement.outcome != "unchecked" and any(_lifts(t, constraint, syntax) for t in later):
            yield Judgement(constraint, "unchecked", "a later turn may have lifted it")
        else:
            yield judgement


def _lifts(turn: Turn, constraint: Constraint, syntax: Syntax) -> bool:
    if turn.role in ("assistant", "tool"):
        return False
    topics = set(constraint.requirement.topics)
    return bool(_LIFTING.search(turn.text)) or any(
        topics.intersection(other.requirement.topics) for other in _spec(turn, syntax).typed
    )


def _parse(turn: Turn, syntax: Syntax) -> Spec:
    return Spec(replace(prompt_from_text(turn.text, role=turn.role), syntax=syntax))


# A parsed prompt's memory grows with its length, so fewer long ones are kept.
_CACHES = [
    (longest, lru_cache(kept)(_parse))
    for longest, kept in ((500, 2048), (4_000, 256), (32_000, 32), (float("inf"), 2))
]


def _spec(turn: Turn, syntax: Syntax) -> Spec:
    return next(parse for longest, parse in _CACHES if len(turn.text) <= longest)(turn, syntax)
