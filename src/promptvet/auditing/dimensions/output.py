"""Output architecture: the reply's format, length, layout and example."""

import re

from promptvet.auditing.model import Cap
from promptvet.auditing.rubric import Mark, Marks, lose
from promptvet.auditing.subject import Subject
from promptvet.constraints.model import Constraint
from promptvet.document.parts import Block
from promptvet.english import Matcher, Reading
from promptvet.rules.finding import Evidence

_PLAIN_FENCES = ("", "markdown", "md", "text", "txt", "json", "yaml", "xml", "csv")
_SHELLS = ("bash", "sh", "shell", "zsh", "powershell")
_BLANK = re.compile(r"\[[A-Za-z][^\[\]]{2,80}\](?![(\[])|<[A-Za-z\d][^<>]{0,30} [^<>=]{1,60}>")
_REPLY_LABEL = Matcher("^ _{0,4}? ( output | response | reply | answer | assistant ) WORD? :")
# A layout has at least this many parts, and a template this many blanks.
_PARTS = 3


def assess(subject: Subject) -> Marks:
    template = template_of(subject)
    structure = _structure(subject, template)
    return {
        "format": _format(subject, template, structure),
        "length": _length(subject),
        "structure": structure,
        "example": _example(subject, template),
    }


def on_reply(subject: Subject) -> list[Constraint]:
    """The constraints on the reply. Most of those in a skill or in conventions are on the work."""
    persona = subject.persona.sentence if subject.persona else None
    for_output = set(subject.under("output"))
    named = set(subject.cues.all("reply"))
    return [
        each
        for each in subject.constraints
        if each.sentence in named
        or each.sentence.block in for_output
        or (subject.needs_persona and not (each.sentence is persona and each.kind == "format"))
    ]


def contents(subject: Subject) -> Evidence | None:
    """A lead-in such as "For each issue, provide:", with the reply's parts listed under it."""
    for sentence in subject.cues.all("handing"):
        if sum(b.kind == "item" for b in subject.document.followers(sentence.block)) >= _PARTS:
            return subject.quote(sentence)
    return None


def _stated(subject: Subject, *kinds: str) -> list[Evidence]:
    return [
        subject.quote(each.sentence)
        for each in on_reply(subject)
        if each.kind in kinds and each.polarity == "require"
    ]


def template_of(subject: Subject) -> Evidence | None:
    """A block that shows the reply itself, rather than a command or an input."""
    for_output = set(subject.under("output"))
    leads = (each for each in subject.cues.all("format") if each.text.endswith(":"))
    announced = {each.block for each in (*subject.cues.all("template"), *leads)}
    blanks: list[Block] = []
    previous = None
    for block in subject.document.blocks:
        if (block in for_output or previous in announced) and _is_specimen(subject, block):
            return subject.quote(block)
        if block.kind != "code" or (block.fence and block.fence.language in _PLAIN_FENCES):
            content = " ".join(subject.document.content(block).split())
            blanks += [block] * len(_BLANK.findall(content))
        previous = block
    laid_out = len(blanks) >= _PARTS and (for_output or announced or subject.titled("output"))
    return subject.quote(blanks[0]) if laid_out else None


def _is_specimen(subject: Subject, block: Block) -> bool:
    """Whether a block shows something: it is no label, lone placeholder or shell command."""
    content = subject.document.content(block).strip()
    if block is subject.fields or content.endswith(":") or len(content.split()) < 2:
        return False
    if block.fence and block.fence.language in _SHELLS:
        return False
    return block.kind in ("code", "table") or (
        block.use == "example" and block.kind in ("paragraph", "quote")
    )


def _format(subject: Subject, template: Evidence | None, structure: Mark) -> Mark:
    stated = _stated(subject, "format", "choice")
    if subject.prompt.response_format == "json" or subject.prompt.response_schema:
        return Mark()
    if evidence := next(iter(stated), None) or template or subject.cue("format"):
        return Mark(evidence=evidence)
    if natural := subject.cue("natural"):
        cap = Cap(7, "the format is left to the model", critical=False)
        return lose(4, "the format is left to the model", natural, cap)
    cap = Cap(9, "no format is named", critical=False)
    if subject.is_image:
        return lose(1, "a picture is described, but no medium or resolution is named", cap=cap)
    if not structure.losses:
        return lose(1, "the reply's parts are given, but no format is named", cap=cap)
    if structure.losses[0].evidence:
        return lose(3, "no format is named for the reply", cap=cap)
    cap = Cap(5, "the reply has neither a format nor a structure", critical=True)
    if hint := subject.titled("output"):
        return lose(3, "the output is mentioned, but neither its format nor its layout", hint, cap)
    return lose(3 if subject.task else 4, "no format or layout is given for the reply", cap=cap)


def _length(subject: Subject) -> Mark:
    if length := next(iter(_stated(subject, "length", "choice")), None) or subject.cue("length"):
        return Mark(evidence=length)
    if counts := _stated(subject, "count"):
        return lose(1, "items are counted, but their length is open", counts[0])
    if subject.is_image and (size := subject.cue("picture_size")):
        return lose(1, "the picture's shape is given, but not its size", size)
    if loose := subject.cue("loose_length", "bare"):
        return lose(2, "the length is given without a number", loose)
    return lose(3, "no size is given" if subject.is_image else "no length is given for the reply")


def _structure(subject: Subject, template: Evidence | None) -> Mark:
    if subject.prompt.response_schema:
        return Mark(evidence=template)
    keyed = (
        subject.quote(each.sentence) for each in subject.constraints if each.params.get("keys")
    )
    named = [*_stated(subject, "section", "choice"), *keyed]
    if evidence := template or next(iter(named), None) or subject.cue("layout"):
        return Mark(evidence=evidence)
    listed = [block for block in subject.under("output") if block.kind in ("item", "heading")]
    if len(listed) >= _PARTS and subject.titled("layout"):
        return Mark(evidence=subject.quote(listed[0]))
    if parts := contents(subject):
        return lose(1, "the reply's parts are listed, but their order is not fixed", parts)
    if bare := subject.cue("bare"):
        return lose(2, "the reply is kept bare, but its shape is not spelled out", bare)
    if len(listed) >= _PARTS:
        reason = "the reply's contents are listed, but not as a fixed layout"
        return lose(3, reason, subject.quote(listed[0]))
    if subject.is_image:
        return lose(2, "the picture's elements are described, but their layout is not fixed")
    if partial := _stated(subject, "count", "starts_with", "ends_with", "title", "heading_level"):
        return lose(2, "only part of the layout is fixed", partial[0])
    return lose(4, "the reply's parts and their order are not given")


def _example(subject: Subject, template: Evidence | None) -> Mark:
    if template or subject.prompt.response_schema:
        return Mark(evidence=template)
    if turn := next((b for b in subject.document.blocks if _is_shown_reply(subject, b)), None):
        return Mark(evidence=subject.quote(turn))
    examples = [b for b in subject.document.blocks if b.use == "example" and b.kind != "heading"]
    if examples:
        reason = "there is an example, but it is not marked as a whole reply"
        shown = any(block.kind == "code" for block in examples)
        return lose(2 if shown else 3, reason, subject.quote(examples[0]))
    return lose(4, "no example or template of a reply is given")


def _is_shown_reply(subject: Subject, block: Block) -> bool:
    if subject.prompt.messages[block.message].role == "assistant":
        return True
    opening = Reading(subject.document.content(block)[:40])
    return block.use == "example" and _REPLY_LABEL.search(opening) is not None
