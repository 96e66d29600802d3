"""Naming a part of a reply."""

from typing import Literal

from msgspec import Struct


class Scope(Struct, frozen=True):
    """The part of the reply that a constraint is about."""

    part: str = "reply"
    # "each", or a position counted from 1, or -1 for the last.
    which: Literal["each"] | int | None = None
    # A section's or field's name.
    name: str | None = None
    # The enclosing part, as in "each bullet of the section IDEAS".
    within: "Scope | None" = None

    def same_as(self, other: "Scope") -> bool:
        """Whether both name one part, as "the product description" and "the description" do."""
        longer, shorter = sorted((f" {self.part}", f" {other.part}"), key=len, reverse=True)
        return (
            longer.endswith(shorter)
            # "Simple functions" are some of the functions; "the product description" is the one.
            and (longer == shorter or self.which != "each" or other.which != "each")
            and (self.which == other.which or {self.which, other.which} == {"each", None})
            and (self.name or "").lower() == (other.name or "").lower()
            and str(self.within).lower() == str(other.within).lower()
        )

    @property
    def whole(self) -> bool:
        return self.part == "reply"

    def __str__(self) -> str:
        if self.name:
            text = f"{self.part} {self.name}"
        elif self.which == "each":
            text = f"each {self.part}"
        elif self.which is None:
            text = self.part
        else:
            text = f"last {self.part}" if self.which == -1 else f"{self.part} {self.which}"
        return f"{text} of {self.within}" if self.within else text
