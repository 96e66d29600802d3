"""Whether a block is an instruction, an example, or material to work on."""

from collections import Counter
from functools import cached_property

from promptvet.document import cues
from promptvet.document.lines import ends_in_colon
from promptvet.document.marks import SLOT
from promptvet.document.parts import Block, Use

_OPENING = 100
_LONGEST_NAME = 24


class Uses:
    """Decides for each block of a turn in order, as it is opened."""

    def __init__(self, text: str) -> None:
        self._text = text
        # The labels seen in the run of examples under way, which the next shot will repeat.
        self._shot_names: set[str] = set()

    def of(self, block: Block, previous: Block | None) -> Use:
        if block.section and block.section.use != "instruction":
            return block.section.use
        use = (block.lead_in and self._by_lead_in(block.lead_in, block)) or self._by_itself(
            block, previous
        )
        if use == "example" and (name := self._name(block)):
            self._shot_names.add(name)
        elif use == "instruction" and block.kind != "tag":
            self._shot_names.clear()
        return use

    def _by_lead_in(self, lead_in: Block, block: Block) -> Use | None:
        if lead_in.use == "example":
            return "example"
        if not ends_in_colon(self._text, lead_in):
            return None
        said = self._text[max(lead_in.content_start, lead_in.end - 400) : lead_in.end]
        use = lead_in.use if lead_in.use == "material" else cues.use_after(said)
        is_set_apart = use == "example" or (
            use == "material" and not cues.gives_order(self._opening(block))
        )
        return use if is_set_apart else None

    def _by_itself(self, block: Block, previous: Block | None) -> Use:
        if block.kind in ("code", "table"):
            return "material"
        if block.kind == "heading" or ":" not in (opening := self._opening(block)):
            return "instruction"
        kind = cues.label_kind(opening)
        if kind == "example" or (self._shot_names and self._name(block) in self._shot_names):
            return "example"
        if kind in ("answering_speaker", "answering_field"):
            return "example" if previous and self._answers(block, previous) else "instruction"
        if kind in ("asking_speaker", "asking_field") and previous and previous.use == "example":
            return "example"
        holds_material = kind in ("material", "asking_field") and block.kind == "paragraph"
        is_told = holds_material and cues.gives_order(opening.partition(":")[2])
        return "material" if holds_material and not is_told else "instruction"

    def _answers(self, block: Block, question: Block) -> bool:
        """Whether the two are a shot. If so, the question is an example too."""
        opening, asked = self._opening(block), cues.label_kind(self._opening(question))
        if asked not in ("asking_speaker", "asking_field"):
            return False
        said = opening.partition(":")[2].lstrip("* ")
        is_talk = asked == "asking_speaker" and cues.label_kind(opening) == "answering_speaker"
        is_filled = SLOT.search(self._text, question.start, question.end) is not None
        is_repeated = self._names[self._name(block)] > 1
        if question.use != "example" and (is_filled or not (is_talk or is_repeated)):
            # One "Input:" with one "Output:" describes the task, unless it shows a value.
            is_shown = asked == "asking_speaker" or not said[:1].isalpha()
            if not is_shown or cues.gives_order(said):
                return False
        if not is_filled:
            question.use = "example"
        return True

    def _opening(self, block: Block) -> str:
        return self._text[block.content_start : min(block.end, block.content_start + _OPENING)]

    def _name(self, block: Block) -> str:
        return _name_of(self._opening(block)) if block.kind in ("paragraph", "item") else ""

    @cached_property
    def _names(self) -> Counter[str]:
        return Counter(map(_name_of, self._text.split("\n")))


def _name_of(line: str) -> str:
    name, colon, _ = line[:_LONGEST_NAME].partition(":")
    return name.strip(" *-0123456789").lower() if colon else ""
