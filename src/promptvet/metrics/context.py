"""What a request relies on but does not supply."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from promptvet.document import Document
from promptvet.document.parts import Sentence
from promptvet.english.masking import FILL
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

_OWNED = r"\b(?:this|these|my|our|(?:the )?(?:existing|current|attached))(?: [\w+#.-]+){0,2}? "
_CODE = re.compile(
    _OWNED + r"(?:code|functions?|methods?|class|scripts?|modules?|components?|query|snippet|regex"
    r"|implementation|tests|schema|config|endpoint|pull request|diff|program)\b"
)
_DOCUMENT = re.compile(
    r"\b(?:this|these|the attached|the following)(?: \w+)? (?:documents?|articles?|text|reports?"
    r"|paper|essay|e-?mail|transcript|passage|paragraph|pdf|spreadsheet|data|dataset|files?)\b"
)
_PROJECT = re.compile(
    rf"(?:(?:{_OWNED}|\bthe )(?:project|application|app|repo|repository|codebase)|{_OWNED}system)\b"
    r"(?! (?:prompt|message|should|shall|must|will))"
)
_HISTORY = re.compile(
    r"\b(?:(?:you|we|i) (?:just |had |have |already )?(?:discussed|mentioned|agreed|talked about)"
    r"|(?:you|we) (?:just )?(?:said|wrote|suggested|gave me)|as (?:discussed|agreed)"
    r"|(?:as|like|from|than) (?:before|earlier|last time)|(?:did|said|sent|made) (?:before|earlier)"
    r"|(?:previous|earlier|your last|our last) (?:answer|reply|response|message|conversation|chat"
    r"|session|version|question|discussion|solution|suggestion|approach|code|one)s?)\b"
)
_STACK = re.compile(
    r"\b(?:python|java|javascript|typescript|js|node|rust|golang|in (?:go|c|r)|c\+\+|c#|php|ruby"
    r"|kotlin|swift|scala|haskell|lua|perl|matlab|vba|bash|shell|powershell|sql|postgres\w*|mysql"
    r"|sqlite|html|css|react|vue|angular|svelte|django|flask|fastapi|rails|spring|laravel|pandas"
    r"|pytorch|flutter|unity|terraform|docker\w*|kubernetes|aws|regex|excel)(?!\w)"
)
_BEHAVIOUR = re.compile(
    r"\b(?:should|must|takes?|accepts?|returns?|given|inputs?|outputs?|prints?|requirements?)\b"
)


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
    patterns: dict[NeedKind, re.Pattern[str]] = {
        "code_context": _CODE,
        "document_context": _DOCUMENT,
    }
    for kind, pattern in patterns.items():
        mention = first_mention(pattern, request)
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
    rest = after[0].masked[mention.end - after[0].start :]
    text = _after(document, mention)
    set_apart = text.partition("\n\n")[2].split(maxsplit=PASTED_WORDS)
    introduced = ":" in rest and text.partition(":")[2].strip()
    roomy = len(set_apart) >= PASTED_WORDS or len(text) >= ROOM_TO_SUPPLY
    return FILL in rest or bool(introduced) or roomy


def _after(document: Document, mention: Mention) -> str:
    return document.prompt.messages[mention.message].text[mention.end :]


def _is_specified(sentences: list[Sentence]) -> bool:
    return all(first_mention(pattern, sentences) for pattern in (_STACK, _BEHAVIOUR))
