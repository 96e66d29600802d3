"""Signs that text which reads as instructions may be material that was pasted in."""

import re
from functools import lru_cache

from promptvet.constraints import Spec
from promptvet.document.parts import Block, Sentence
from promptvet.english import Clause, Matcher, Reading, words
from promptvet.metrics.turns import is_standing

# A line of source code that was pasted in without a fence.
CODE_LINE = re.compile(
    r"^[ \t]*(?:(?:import|package|using) [\w.*]+(?: as \w+)?;?|from [\w.]+ import .*"
    r"|(?:def|class|fun|func|fn|function) \w+ ?[(:{].*|[\w.\[\]]+ [+:]?= .*|[\w.]+\(.*\);?"
    r"|.*(?:\);|[ )]\{)|\}[);,]*)[ \t]*$",
    re.MULTILINE,
)

_POINTS_AT_MATERIAL = Matcher(
    "below | following !@rule_list_nouns | here ( is | are ) | ( this | these | given | attached"
    " | provided ) WORD? ( @reply_genres~ | text | passage | sentence~ )"
)
_THIS = Matcher("( this | these ) !@rule_list_nouns")
_UNNAMED_TEXT = Matcher("( ( the | my ) WORD )?")
_HOLDS_MATERIAL = Matcher("( : | ^ WORD ( the | this )? ( WORD&!to&!in )? ) ( LITERAL | SLOT )")
_ONLY_MATERIAL = Matcher("( WORD{1,5} : )? ( LITERAL | SLOT )+ PUNCT*")
_REPORTS_SPEECH = Matcher(
    "( sent | wrote | said | says | reads | told | received | got ) WORD{0,4} : !LITERAL !SLOT WORD"
)


def needs_material(sentence: Sentence) -> bool:
    """Whether it points at a text, or asks for work on one."""
    return bool(
        _POINTS_AT_MATERIAL.search(sentence)
        or reports_speech(sentence)
        or any(map(_works_on_text, sentence.clauses[:1]))
        or (sentence.index == 0 and _THIS.search(sentence))
    )


def reports_speech(sentence: Sentence) -> bool:
    return _REPORTS_SPEECH.search(sentence) is not None


@lru_cache(maxsize=2)
def is_set_apart(spec: Spec, pointer: Sentence) -> bool:
    """Whether what it points at is to be seen: a fence, a tag, a quotation or a slot after it."""
    document = spec.document
    if is_standing(document) or _HOLDS_MATERIAL.search(pointer):
        return True
    return any(
        block.use == "material" or _ONLY_MATERIAL.fullmatch(Reading(document.content(block)))
        for block in document.blocks
        if block.message == pointer.message and block.start >= pointer.start
    )


@lru_cache(maxsize=2)
def unfenced_code(spec: Spec) -> set[Block]:
    paragraphs = (block for block in spec.document.blocks if block.kind == "paragraph")
    return {block for block in paragraphs if CODE_LINE.search(spec.document.content(block))}


def _works_on_text(clause: Clause) -> bool:
    if not clause.is_order or clause.negated or clause.subject:
        return False
    if clause.verb in words("task_verbs.on_text"):
        return _UNNAMED_TEXT.fullmatch(clause.rest) is not None
    return clause.verb in words("task_verbs.rewording") | words("task_verbs.editing")
