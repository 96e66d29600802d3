"""An example that breaks one of the prompt's own rules.

## What it does

Checks each sample reply, fenced or not, and each earlier assistant turn, against the rules that
code can check. Counter-examples, samples of input, and sketches with blanks or `...` are left
alone.

## Why is this bad?

Models copy examples more faithfully than they follow rules.

## Example

```text
Respond with valid JSON.

Example output:
{'status': 'ok',}
```

Write `{"status": "ok"}` instead.

## Fix

None: either the example or the rule may be the one that is wrong.
"""

import re
from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.constraints.checking import check_constraint
from promptvet.constraints.kinds.count import Count
from promptvet.constraints.kinds.formats import Format
from promptvet.constraints.kinds.length import Length
from promptvet.constraints.model import Constraint, Result
from promptvet.constraints.replies import Passage
from promptvet.constraints.samples import Sample, find_samples
from promptvet.constraints.vocabulary import table
from promptvet.rules.evidence import cite, cite_constraint
from promptvet.rules.finding import Fault

# In a prompt this short, an example can only be an example of the reply.
_SHORT = 12
# Only so many rules are tried on each example, which keeps the time linear.
_MOST_RULES = 60
_STRINGS = re.compile(r'\[(?:\s*+"[^"]*+",?)++\s*\]')
_COMMA_LIST = re.compile(r"(?:[\w-]++(?: [\w-]++)?, ){2,}+[\w-]++(?: [\w-]++)?")
_SKETCH = re.compile(
    r"\.\.\.|…|<[\w /|-]+>(?![^<]*</)|(?<!:)//|/\*|\{\{|\$\{|\{[a-z_]+\}|\[[A-Za-z][^\]\"\n]*\]"
    r"(?!\()|\betc\b"
    r"|: *(?:string|number|bool(?:ean)?|int(?:eger)?|float|str|\d+ ?- ?\d+|[A-Z]\w*)\b"
    r"(?=[ ,|\[\n}])|\" ?\| ?\"|true ?[|/] ?false|\d(?:\.\d)? ?- ?\d[.\d]*,?\n"
)


def check(spec: Spec) -> Iterator[Fault]:
    stated = (c for c in spec.untyped if not (c.implied and c.scope.whole))
    plain = (c for c in (*spec.typed, *stated) if not (c.condition or c.yields or _is_narrowed(c)))
    rules = [c for c in plain if c.checkable or _counts_things(c)][:_MOST_RULES]
    reported: set[Constraint] = set()
    for sample in find_samples(spec.document) if rules else ():
        text = spec.document.text(sample.message, sample.start, sample.end)
        passage = Passage(text)
        for rule in rules:
            if rule not in reported and _applies(spec, rule, sample, passage):
                result = _judge(
                    rule, sample, passage, is_only_rule=len(spec.document.sentences) <= 2
                )
                if result.outcome == "fail":
                    reported.add(rule)
                    yield _fault(spec, rule, sample, text, result)
                    break


def _is_narrowed(rule: Constraint) -> bool:
    return bool(rule.limits) and rule.requirement.restricts and rule.scope.whole


def _counts_things(rule: Constraint) -> bool:
    count = rule.requirement
    return (
        isinstance(count, Count) and rule.scope.whole and not (rule.doubt or count.bounds.variable)
    )


def _judge(rule: Constraint, sample: Sample, passage: Passage, *, is_only_rule: bool) -> Result:
    if isinstance(count := rule.requirement, Count) and not rule.checkable:
        # An example that is nothing but a list shows one item for each thing asked for.
        items = _items(passage)
        if not sample.scope.whole or not items:
            return Result.unchecked("the example is not a list")
        return Result.of(len(items) in count.bounds, f"{len(items)} {count.unit}; {count.bounds}")
    if (
        sample.scope.same_as(rule.scope)
        or sample.scope.same_as(rule.stated)
        or _is_its_value(rule, sample)
        or (rule.scope.whole and rule.requirement.forbids)
    ):
        return rule.requirement.check(passage)
    # With one rule and one example, the example is of whatever the rule is about.
    if (
        is_only_rule
        and sample.scope.whole
        and not sample.labelled
        and not passage.parts(rule.scope)
    ):
        return rule.requirement.check(passage)
    if sample.scope.part in table("parts").values() or sample.scope.part == "subject":
        return Result.unchecked("the example shows only a part")
    return check_constraint(rule, passage, assume_conditions=False)


def _items(passage: Passage) -> list[str]:
    """The items of a text that is nothing but a list: in Markdown or JSON, or with commas."""
    if _COMMA_LIST.fullmatch(passage.text):
        return passage.text.split(",")
    if _STRINGS.fullmatch(passage.unfenced):
        return passage.unfenced.split('"')[1::2]
    items = passage.layout.bullets or passage.layout.numbered
    return items if len(items) == len(passage.lines) else []


def _is_its_value(rule: Constraint, sample: Sample) -> bool:
    """ "Example status" shows one of the "status values"."""
    return rule.scope.part in (f"{sample.scope.part} {noun}" for noun in ("value", "name", "text"))


def _applies(spec: Spec, rule: Constraint, sample: Sample, passage: Passage) -> bool:
    turns = spec.prompt.messages
    if sample.block is None and turns[rule.span.message].role != "system":
        return False
    if rule.implied and not sample.scope.same_as(rule.scope):
        return False
    requirement, block = rule.requirement, sample.block
    short = len(spec.document.sentences) <= _SHORT
    is_sketch = _SKETCH.search(passage.text) is not None
    if isinstance(requirement, Format) and requirement.is_data:
        looks_like_it = _looks_like(requirement.format, sample, passage.unfenced)
        return not is_sketch and (looks_like_it if not short else looks_like_it or sample.labelled)
    is_code = (
        block is not None and block.fence is not None and block.fence.language not in _PROSE_FENCES
    )
    elsewhere = (
        rule.topic and block is not None and rule.sentence.block.section is not block.section
    )
    if is_code or elsewhere or not (sample.labelled or short):
        return False
    if isinstance(requirement, Length):
        amount = max(passage.counts(requirement.unit), default=len(_items(passage)))
        # Examples are often cut short, so falling short of a minimum says little.
        abridged = (is_sketch or not (short and sample.labelled)) and (
            amount < requirement.bounds.low or (not rule.scope.whole and requirement.bounds.min)
        )
        return not abridged and not requirement.bounds.approximate
    # An example may show one part of a reply, and so lack what the whole must hold.
    shows_all = (
        short
        and (sample.labelled or rule.kind == "format")
        and not (block and block.lead_in and block.lead_in.kind == "item")
    )
    is_pervasive = rule.kind in (
        "case",
        "language",
        "choice",
        "starts_with",
        "ends_with",
        "notation",
    )
    return requirement.forbids or (not is_sketch and (is_pervasive or shows_all))


_PROSE_FENCES = ("", "text", "txt", "markdown", "md", "plaintext")


def _looks_like(format: str, sample: Sample, text: str) -> bool:
    fence = sample.block.fence if sample.block else None
    if fence and fence.language == format:
        return sample.labelled or (sample.block is not None and sample.block.use == "example")
    if format == "json":
        return (
            text[:1] in "{["
            and text[-1:] in "}]"
            and (not fence or fence.language in _PROSE_FENCES)
        )
    return format == "csv" and sample.labelled and "\t" in text


def _fault(spec: Spec, rule: Constraint, sample: Sample, text: str, result: Result) -> Fault:
    first_line = text.partition("\n")[0].rstrip()
    example = cite(
        spec, sample.message, sample.start, sample.start + len(first_line), result.detail
    )
    return Fault(
        "high",
        "the example breaks a rule of the prompt",
        example,
        f"make the example obey “{rule.quote}”, or change the rule",
        (cite_constraint(rule),),
    )
