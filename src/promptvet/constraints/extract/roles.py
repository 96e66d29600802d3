"""What a sentence is for."""

from typing import Literal

from promptvet.constraints.extract.context import Context, Effect
from promptvet.document.parts import Sentence
from promptvet.english import Clause, Matcher, words

# An "order" demands, bans or allows. A "note" is a bare phrase, which may be meant as one:
# "Max 50 words". A "description" says how things are, and "input" what the model will be given.
# A "remark" gives a reason, a "fault" is a thing to look for, an "option" is one branch of a
# choice, and a "quotation" is what someone says or is to say.
Role = Literal[
    "order",
    "note",
    "description",
    "input",
    "example",
    "remark",
    "question",
    "heading",
    "fault",
    "option",
    "quotation",
]

_LISTED: dict[Effect, Role] = {
    "faults": "fault",
    "input": "input",
    "options": "option",
    "speech": "quotation",
    "reasons": "remark",
}
_EXAMPLE = Matcher('( "(" | so | , )* ( for ( example | instance ) | e.g | eg | as an example )')
_REMARK = Matcher(
    '"("? ( because | since | this | that | it | they | these | those | only | so | otherwise )'
)
_GIVEN = Matcher("you ( will | may | also | ADV )* ( receive | get | see | ( be | are ) given )")
_INSISTS = Matcher("always | must | @openers.ensure")


def role_of(
    sentence: Sentence, clauses: list[Clause], context: Context, previous: list[Clause] | None
) -> Role:
    """`previous` holds the clauses of the sentence before, if that is in the same block."""
    if sentence.block.kind == "heading":
        return "heading"
    if _EXAMPLE.match(sentence):
        return "example"
    commands = [clause for clause in clauses if clause.mood == "command"]
    if context.negates:
        return "order"
    if listed := _listed_role(sentence, commands, context, opens_block=previous is None):
        return listed
    if commands:
        return "input" if all(map(_binds_the_sender, commands)) else "order"
    if "QUOTE" in sentence.terms and len(sentence.whole.trimmed()) == 1:
        return "quotation"
    moods = {clause.mood for clause in clauses}
    if "question" in moods:
        return "question"
    if "statement" not in moods:
        return "remark" if sentence.tokens[0].word == "because" else "note"
    if _GIVEN.match(sentence) or _is_about_input(clauses[0]):
        return "input"
    follows_order = any(clause.is_order for clause in previous or ())
    return "remark" if follows_order and _REMARK.match(sentence) else "description"


def _listed_role(
    sentence: Sentence, commands: list[Clause], context: Context, *, opens_block: bool
) -> Role | None:
    """The role that the nearest heading, lead-in or label gives its entries."""
    narrowing = [each for each in context.narrowing if each.effect != "condition"]
    # An entry's own name does not hide the list that it is in.
    if len(narrowing) > 1 and narrowing[-1].effect == "subject" and narrowing[-1].form == "label":
        narrowing.pop()
    if not narrowing or not (role := _LISTED.get(narrowing[-1].effect)):
        return None
    governor = narrowing[-1]
    if not commands or (role in ("option", "quotation") and governor.form == "label"):
        return role if not commands or role == "option" or _is_spoken(sentence) else None
    if role == "quotation":
        return role if governor.form == "lead-in" else None
    is_entry = opens_block and sentence.block.kind == "item"
    is_rule = any(clause.bans or _INSISTS.search(clause.phrase) for clause in commands)
    return role if is_entry and (role == "option" or not is_rule) else None


def _is_spoken(sentence: Sentence) -> bool:
    """ "Assistant: keep it short" may address the model, while "User: keep it short" quotes."""
    return sentence.tokens[0].word not in ("assistant", "agent", "ai", "bot")


def _is_about_input(clause: Clause) -> bool:
    head = clause.subject.head if clause.subject else None
    return head is not None and head.lemma in words("input_subjects")


def _binds_the_sender(clause: Clause) -> bool:
    """ "The user must send a file" is no order to the model. "The user must be told" is."""
    head = clause.subject.head if clause.subject else None
    return head is not None and (
        head.lemma == "input" or (_is_about_input(clause) and clause.verb in words("sending_verbs"))
    )
