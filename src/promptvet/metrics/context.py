"""What a request relies on but does not supply."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from promptvet.document import Document
from promptvet.document.parts import Sentence
from promptvet.english import Matcher
from promptvet.metrics.intent import Intent
from promptvet.metrics.mentions import Mention, first_mention
from promptvet.metrics.turns import is_standing, request_turn

NeedKind = Literal[
    "code_context",
    "document_context",
    "project_context",
    "technical_specifications",
    "session_history",
]

# An earlier turn as short as a greeting supplies nothing.
INFORMATIVE_WORDS = 3
# After a blank line, this many words are taken for the material itself.
PASTED_WORDS = 8
# A request that runs on for this many characters after a mention may well supply it.
ROOM_TO_SUPPLY = 240

_CODE = Matcher("<owned_thing> @code_nouns~")
_DOCUMENT = Matcher("( this | these | the ( attached | following ) ) WORD? @document_nouns~")
_PROJECT = Matcher(
    "( ( <owned_thing> | the ) @project_nouns | <owned_thing> system )"
    " !( prompt | message | should | shall | must | will )"
)
_HISTORY = Matcher("<earlier_turn>")
_STACK = Matcher("@stack_names")
_BEHAVIOUR = Matcher("@specifying_words~")


class Need(NamedTuple):
    """`mention` is the wording that calls for it, where there is one."""

    kind: NeedKind
    mention: Mention | None = None


def context_needs(document: Document, intent: Intent) -> list[Need]:
    """Nothing for standing instructions, or where earlier turns can supply it."""
    turn = request_turn(document.prompt)
    earlier = [each for each in document.prompt.messages[:turn] if each.role != "system"]
    informed = any(len(each.body.split(maxsplit=9)) >= INFORMATIVE_WORDS for each in earlier)
    if informed or is_standing(document):
        return []
    return list(_needs(document, intent, turn))


def _needs(document: Document, intent: Intent, turn: int) -> Iterator[Need]:
    request = [sentence for sentence in document.sentences if sentence.message == turn]
    attached = _has_attachment(document)
    materials: dict[NeedKind, Matcher] = {"code_context": _CODE, "document_context": _DOCUMENT}
    for kind, wording in materials.items():
        mention = first_mention(wording, request)
        if mention and not attached and not _material_follows(document, mention):
            yield Need(kind, mention)
    has_system_turn = turn > 0 and document.prompt.messages[0].role == "system"
    mention = first_mention(_PROJECT, request)
    if mention and not has_system_turn and len(_after(document, mention)) < ROOM_TO_SUPPLY:
        yield Need("project_context", mention)
    builds = intent.label in ("code_generation", "design") and not intent.unclear
    if builds and not attached and not _is_specified(document.sentences):
        yield Need("technical_specifications")
    if mention := first_mention(_HISTORY, request):
        yield Need("session_history", mention)


def _has_attachment(document: Document) -> bool:
    return bool(document.placeholders) or any(
        block.use == "material" or block.kind in ("code", "table", "quote")
        for block in document.blocks
    )


def _material_follows(document: Document, mention: Mention) -> bool:
    after = [s for s in document.sentences if s.message == mention.message and s.end >= mention.end]
    rest = after[0].at(mention.end - after[0].start, len(after[0].text)).words
    text = _after(document, mention)
    set_apart = text.partition("\n\n")[2].split(maxsplit=PASTED_WORDS)
    introduced = ":" in rest and text.partition(":")[2].strip()
    roomy = len(set_apart) >= PASTED_WORDS or len(text) >= ROOM_TO_SUPPLY
    return "QUOTE" in rest or "CODE" in rest or bool(introduced) or roomy


def _after(document: Document, mention: Mention) -> str:
    return document.prompt.messages[mention.message].text[mention.end :]


def _is_specified(sentences: list[Sentence]) -> bool:
    return all(first_mention(wording, sentences) for wording in (_STACK, _BEHAVIOUR))
