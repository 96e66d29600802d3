"""Telling a sentence that asks for a piece of work from one that says how to do it."""

from promptvet.constraints import Spec
from promptvet.document.parts import Sentence
from promptvet.english import Clause, Matcher, words
from promptvet.guards.plain_rules import typed_in
from promptvet.guards.ties import topic_words

_STATES_TASK = Matcher(
    "your _? ( task | job | goal ) is | ^ ( i | we ) ( need | want | would like ) ( a | an )"
)
_NEW_THING = Matcher("a | an")
_NEW_TEXT = Matcher("( a | an ) WORD{0,2} @reply_genres")
# What follows the verb says how, or is only the reply.
_NO_OBJECT = Matcher(
    "in | with | using | at | only | it | as | like | sure | clearly | everything | for | all"
    " | each | every | your | ( the | a | an ) ADJ? @whole_reply_nouns~ !( to | about | for )"
    " | the @reply_genres ( a | an )"
)


def sets_task(spec: Spec, sentence: Sentence, *, first: bool) -> bool:
    """After the first task, "create a toolbar" is a part of it, and "write a poem" a second one."""
    if sentence.block.kind == "heading":
        return False
    if "?" in sentence.terms or (first and _STATES_TASK.search(sentence)):
        return True
    clauses = spec.discourse.clauses(sentence)[: None if first else 1]
    asks = any(_asks_for_work(clause, first) for clause in clauses)
    return asks and not _is_all_form(spec, sentence)


def _asks_for_work(clause: Clause, first: bool) -> bool:
    lists = ("task_verbs", "reply_verbs.makes", "reply_verbs.treats")
    asks = any(clause.verb in words(name) for name in lists)
    if not asks or clause.mood != "command" or clause.negated:
        return False
    frame = clause.phrase.cut(end=clause.rest.start).words
    if clause.subject or clause.restrictions or not {"always", "only"}.isdisjoint(frame):
        return False
    is_new = _NEW_THING.match(clause.rest) is not None
    if is_new and clause.verb in words("task_verbs.new_text"):
        return True
    if first:
        return (is_new and clause.verb in words("task_verbs.new_work")) or not _NO_OBJECT.match(
            clause.rest
        )
    return _NEW_TEXT.match(clause.rest) is not None


def _is_all_form(spec: Spec, sentence: Sentence) -> bool:
    """As "Write 3 paragraphs" is, and "Write 3 paragraphs about bees" is not."""
    typed = typed_in(spec, sentence)
    if not typed or any(each.kind == "count" for each in typed):
        return False
    said = words("whole_reply_nouns").union(*(each.phrase.lemmas for each in typed))
    return topic_words(sentence.whole) <= said
