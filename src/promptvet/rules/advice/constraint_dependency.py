"""One constraint can be met only after another.

A tone is applied to content, so the content has to be understood first. This is an observation,
not a fault: it says where to look when a reply has the right tone and the wrong substance.

    Summarize the report in a formal tone.
"""

from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.english import Matcher
from promptvet.metrics.load import counted_constraints
from promptvet.metrics.quoting import quoted
from promptvet.rules.evidence import cite, cite_constraint
from promptvet.rules.finding import Fault

_NEEDS_UNDERSTANDING = Matcher("( ^ | please | then ) task=@comprehending_verbs")


def check(spec: Spec) -> Iterator[Fault]:
    constraints = [each for each in counted_constraints(spec) if not each.condition]
    topics = {each.sentence: each for each in reversed(constraints) if each.family == "semantic"}
    styles = {each.sentence: each for each in constraints if each.family == "stylistic"}
    for sentence, style in styles.items():
        if task := _NEEDS_UNDERSTANDING.search(sentence):
            start, end = (sentence.start + offset for offset in task["task"].offsets)
            content = cite(spec, sentence.message, start, end, "comes first")
        elif topic := topics.get(sentence):
            content = cite_constraint(topic, "comes first")
        else:
            continue
        if not content.span.overlaps(style.span):
            yield Fault(
                "info",
                f"this style can be applied only once {quoted(content.quote)} is met",
                cite_constraint(style),
                "if replies have the style but not the substance, ask for the substance first",
                (content,),
            )
            return
