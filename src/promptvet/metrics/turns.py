"""Which turn of a prompt is the request, and whether its instructions are standing ones."""

from promptvet.document import Document
from promptvet.document.prompt import Prompt
from promptvet.english import Matcher

# A persona is followed by its task within this many sentences, and the prompt ends soon after.
TASK_WITHIN, REQUEST_SENTENCES = 3, 15

_PERSONA = Matcher("you are | act as")
_ONE_TASK = Matcher(
    "please? @one_task_verbs me? ( a | an | this | these | my | our | NUM )"
    " !( _* ( each | every | when | whenever | user ) )"
)


def request_turn(prompt: Prompt) -> int:
    """The number of the user's last turn; without one, of the first turn."""
    asked = (n for n, turn in enumerate(prompt.messages) if turn.role in ("user", None))
    return max(asked, default=0)


def has_standing_rules(document: Document) -> bool:
    """Whether it is, or starts with, a system prompt. A persona before one task is not."""
    prompt = document.prompt
    if prompt.messages[0].role == "system":
        return True
    return prompt.standing and not _sets_one_task(document)


def is_standing(document: Document) -> bool:
    """Whether it holds standing instructions only, so that its input comes later."""
    asked = any(turn.role == "user" for turn in document.prompt.messages)
    return not asked and has_standing_rules(document)


def _sets_one_task(document: Document) -> bool:
    sentences = document.sentences
    return (
        not document.prompt.front_matter
        and 0 < len(sentences) <= REQUEST_SENTENCES
        and _PERSONA.match(sentences[0]) is not None
        and any(_ONE_TASK.match(sentence) for sentence in sentences[1:TASK_WITHIN])
    )
