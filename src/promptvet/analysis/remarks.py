"""Suggestions and notes about a prompt as a whole."""

from collections.abc import Iterator, Sequence

from promptvet.analysis.scores import has_serious, is_unbroken
from promptvet.constraints import Spec
from promptvet.document import Document
from promptvet.metrics.complexity import Complexity, count_words
from promptvet.metrics.context import Need, NeedKind
from promptvet.metrics.intent import Intent, Label
from promptvet.metrics.load import REASONING, entries
from promptvet.metrics.mentions import first_mention
from promptvet.metrics.quoting import quoted
from promptvet.metrics.turns import has_standing_rules
from promptvet.rules.finding import Finding

# A request shorter than this cannot hold the details that its intent calls for.
TERSE_WORDS = 12
MANY_REQUIREMENTS = 5

_SUPPLY: dict[NeedKind, str] = {
    "code_context": "paste the code that {} refers to",
    "document_context": "paste the material that {} refers to",
    "project_context": "say what {} does and what it is built with",
    "technical_specifications": "state the language or platform, the inputs and the outputs",
    "session_history": "restate what {} refers to, or include the earlier turns",
}
_DETAILS: dict[Label, str] = {
    "code_generation": "give an example of the input and the result that you expect",
    "debugging": "add the error, what you expected, and what happened instead",
    "explanation": "say what you already know and how deep to go",
    "refactoring": "say what should improve and what must stay the same",
    "research": "name the criteria that the options are to be judged by",
    "design": "state the scale, and the limits that the design must respect",
    "planning": "state the deadline, the people and what counts as done",
    "review": "say what to look for, such as correctness, security or style",
}


def suggestions(
    spec: Spec,
    findings: Sequence[Finding],
    intent: Intent,
    complexity: Complexity,
    needs: Sequence[Need],
) -> tuple[str, ...]:
    """Those of the findings, then those about the request as a whole."""
    faults = [finding for finding in findings if finding.severity != "info"]
    vague = [finding.span for finding in faults if finding.category == "ambiguity"]
    unsaid = [
        need
        for need in needs
        if not (need.mention and any(map(spec.document.span(*need.mention).overlaps, vague)))
    ]
    general = _request_suggestions(spec, intent, complexity, unsaid)
    return (*dict.fromkeys(map(finding_suggestion, faults)), *general)


def finding_suggestion(finding: Finding) -> str:
    return f"{quoted(finding.quote)}: {finding.suggestion}"


def _request_suggestions(
    spec: Spec, intent: Intent, complexity: Complexity, needs: Sequence[Need]
) -> Iterator[str]:
    document = spec.document
    for kind, mention in needs:
        yield _SUPPLY[kind].format(quoted(document.text(*mention)) if mention else "")
    if has_standing_rules(spec.document) or not document.sentences:
        return
    if is_unbroken(document):
        yield f"break these {count_words(document)} words into paragraphs or a list"
    if intent.unclear:
        return
    if count_words(document) < TERSE_WORDS and len(spec.prompt.messages) == 1:
        yield _DETAILS[intent.label]
    elif not spec.constraints:
        yield "state what the reply must meet, such as its length or format"
    if complexity == "complex" and len(entries(spec)) >= MANY_REQUIREMENTS:
        yield f"split the {len(entries(spec))} requirements into sub-tasks and ask for each in turn"


def notes(spec: Spec, findings: Sequence[Finding]) -> Iterator[str]:
    """What was treated specially or left out."""
    document, prompt = spec.document, spec.prompt
    if document.foreign:
        yield f"Text that is not in English was not analysed ({_lines(document)})."
    elif not document.sentences:
        yield "No instructions were found."
    if has_standing_rules(document):
        yield "Standing instructions are dense and mixed by nature, so splitting is not advised."
    if any(block.use == "example" for block in document.blocks):
        yield "Examples are compared with the instructions, and not counted."
    if reasoning := first_mention(REASONING, document.sentences):
        yield f"{quoted(document.text(*reasoning))} is about reasoning, and is not counted."
    if prompt.tools:
        yield "The tool definitions count as one structural constraint."
    if document.sentences and has_serious(findings) and len(entries(spec)) <= 1:
        yield "With at most one constraint, the verdict is always OK."


def _lines(document: Document) -> str:
    first, *rest = document.foreign
    line = document.span(first.message, first.start, first.end).line
    return f"line {line} and {len(rest):,} more" if rest else f"line {line}"
