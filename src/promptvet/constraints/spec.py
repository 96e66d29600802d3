"""A prompt read as a specification."""

import re
from functools import cached_property

from promptvet.constraints.actions import read_actions
from promptvet.constraints.conflicts import find_conflicts
from promptvet.constraints.extract.discourse import Discourse
from promptvet.constraints.extract.reader import Reader as TypedReader
from promptvet.constraints.model import Conflict, Constraint
from promptvet.constraints.reading import Reader
from promptvet.document import Document
from promptvet.document.prompt import Prompt
from promptvet.english.masking import POSITIONAL


class Spec:
    """A prompt's document, constraints and conflicts, each worked out when first asked for."""

    def __init__(self, prompt: Prompt) -> None:
        self.prompt = prompt

    @cached_property
    def document(self) -> Document:
        return Document(self.prompt)

    @cached_property
    def discourse(self) -> Discourse:
        return Discourse(self.document)

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.document)

    @cached_property
    def extraction(self) -> TypedReader:
        return TypedReader(self.document, self.discourse)

    @cached_property
    def typed(self) -> list[Constraint]:
        """The constraints that have parameters. They are much cheaper to find than the rest."""
        every = [*self.extraction.constraints, *self.reader.typed()]
        return sorted(every, key=lambda constraint: constraint.span)

    @cached_property
    def constraints(self) -> list[Constraint]:
        """Every constraint, in the order of the text."""
        from promptvet.constraints.extract.open_ended import read_open_ended

        every = [*self.typed, *read_open_ended(self.document, self.discourse, self.typed)]
        return sorted(every, key=lambda constraint: constraint.span)

    @cached_property
    def untyped(self) -> list[Constraint]:
        """Finer readings of open-ended constraints, which serve only to find conflicts."""
        return self.reader.untyped()

    @cached_property
    def conflicts(self) -> list[Conflict]:
        compared = [*self.typed, *self.untyped, *read_actions(self.reader)]
        # Two slots that are filled in order look alike, and hold different values.
        known = [each for each in compared if not re.search(POSITIONAL, each.quote)]
        return find_conflicts(known, self.prompt)
