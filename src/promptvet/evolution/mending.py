"""Turning a reply that broke rules of form into one that keeps them, to serve as an example."""

from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.constraints.checking import check_reply
from promptvet.constraints.model import Constraint
from promptvet.english import Matcher, Reading
from promptvet.english.masking import mask
from promptvet.english.sentences import split_sentences

_PAUSE = Matcher(", | ; | : | but")
_NO_MARKUP = str.maketrans("", "", "*`#")
_MOST_SENTENCES = 4
_MOST_STEPS = 6


def mended(spec: Spec, reply: str) -> str | None:
    """The reply after small mechanical edits, if code then finds no fault in it."""
    broken = _broken(spec, reply)
    for _ in range(_MOST_STEPS):
        if not broken:
            break
        attempts = (text for rule in broken for text in _attempts(rule, reply) if text.strip())
        scored = ((text, _broken(spec, text)) for text in attempts)
        best = min(scored, key=lambda pair: len(pair[1]), default=None)
        if best is None or best[0] == reply:
            return None
        reply, broken = best
    return None if broken else reply


def _broken(spec: Spec, reply: str) -> list[Constraint]:
    return [found.constraint for found in check_reply(spec, reply) if found.outcome == "fail"]


def _sentences(reply: str) -> list[str]:
    return [reply[start:end] for start, end in split_sentences(reply, mask(reply))]


def _attempts(rule: Constraint, reply: str) -> Iterator[str]:
    params, forbids = rule.params, rule.requirement.forbids
    if rule.kind == "length":
        sentences = _sentences(reply)
        yield from (" ".join(sentences[:count]) for count in range(_MOST_SENTENCES, 0, -1))
        if sentences and (pause := _PAUSE.search(Reading(sentences[0]))):
            yield sentences[0][: pause.first.start].rstrip() + "."
    elif rule.kind == "word" and forbids:
        sentences = _sentences(reply)
        yield from (" ".join(other for other in sentences if other != one) for one in sentences)
    elif rule.kind == "case":
        yield from (reply.lower(), reply.upper())
    elif rule.kind == "punctuation" and forbids:
        for mark in params["terms"]:
            reply = reply.replace(mark, "." if mark in "!?" else "")
        yield reply
    elif rule.kind == "format":
        yield reply.translate(_NO_MARKUP)
    elif rule.kind == "wrapping_quotes":
        yield reply.strip('"') if forbids else f'"{reply}"'
    elif rule.kind in ("starts_with", "ends_with") and not forbids:
        edge = params["options"][0]
        yield f"{edge} {reply}" if rule.kind == "starts_with" else f"{reply} {edge}"
