"""Assertions as they are written, checked on one reply without a run around them."""

from promptvet.models.protocol import Reply, Request
from promptvet.readers.plain import as_prompt
from promptvet.trials.assertions.evaluation import Evidence, assertions_for, check, combine
from promptvet.trials.assertions.reading import read_assertions
from promptvet.trials.cases import Case
from promptvet.trials.verdicts import Verdict

PROMPT = as_prompt("Answer.")


def ready(written, dialect="promptfoo", values=None, prompt=PROMPT):
    case = Case(values or {}, assertions=read_assertions(written, dialect))
    return assertions_for(prompt, case, case.values)


def verdicts(assertions, reply, tools=(), values=None):
    reply = Reply(reply) if isinstance(reply, str) else reply
    no_judge = Verdict("", "", "unchecked", "no judge")
    evidence = Evidence(Request((), tools=tools), reply, lambda _: no_judge, {"vars": values})
    return [check(assertion, evidence) for assertion in assertions]


def outcome(reply, written, dialect="promptfoo", *, threshold=None, tools=(), values=None):
    assertions = ready(written, dialect, values)
    return combine(assertions, verdicts(assertions, reply, tools, values), threshold)
