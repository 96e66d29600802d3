"""The terminal that a text report is drawn for."""

from click import style
from msgspec import Struct


class Screen(Struct, frozen=True):
    width: int = 100
    colour: bool = False

    def paint(self, text: str, colour: str | None = None) -> str:
        return style(text, fg=colour, bold=True) if self.colour else text
