"""What a rewrite returns."""

from typing import Literal, get_args

from msgspec import Struct

from promptvet.document.edits import with_text
from promptvet.document.prompt import Prompt, Source

Target = Literal["claude", "gpt", "any", "small"]
Status = Literal["rewritten", "unchanged", "refused"]
EditKind = Literal[
    "concrete_value",
    "repeat_removed",
    "blank",
    "priority",
    "expectation",
    "length_limit",
    "reorder",
    "list",
    "paragraphs",
    "system_style",
    "xml_tags",
    "numbering",
    "bold",
    "reminder",
    "hints",
    "template",
    "wording",
]

TARGETS: tuple[Target, ...] = get_args(Target)


def with_turns(prompt: Prompt, texts: tuple[str, ...]) -> Prompt:
    for number, text in enumerate(texts):
        prompt = with_text(prompt, number, text)
    return prompt


class Change(Struct, frozen=True):
    kind: EditKind
    description: str


class Quality(Struct, frozen=True):
    before: float
    after: float


class Variant(Struct, frozen=True):
    """The prompt for one target. Unless its status is `rewritten`, `text` is the original."""

    status: Status
    text: str
    # A first prompt, and a second to send after its reply.
    chain: tuple[str, str] | None
    changes: tuple[Change, ...]
    assumptions: tuple[str, ...]
    quality: Quality
    # What was left undone and why, and what only the author can settle.
    notes: tuple[str, ...] = ()
    # For a chat, the text of each turn.
    turns: tuple[str, ...] | None = None

    def applied_to(self, prompt: Prompt) -> Prompt:
        return with_turns(prompt, self.turns or (self.text,))


class Rewrite(Struct, frozen=True):
    """A variant for each target. The first one's fields can be read here too."""

    source: Source
    variants: dict[Target, Variant]

    @property
    def variant(self) -> Variant:
        return next(iter(self.variants.values()))

    @property
    def status(self) -> Status:
        return self.variant.status

    @property
    def text(self) -> str:
        return self.variant.text

    @property
    def chain(self) -> tuple[str, str] | None:
        return self.variant.chain

    @property
    def changes(self) -> tuple[Change, ...]:
        return self.variant.changes

    @property
    def assumptions(self) -> tuple[str, ...]:
        return self.variant.assumptions

    @property
    def quality(self) -> Quality:
        return self.variant.quality
