"""The range that an amount must lie in."""

import math

from msgspec import Struct

TOLERANCE = 0.1


class Bounds(Struct, frozen=True):
    """An inclusive range. An approximate one holds to within TOLERANCE."""

    min: int | None = None
    max: int | None = None
    approximate: bool = False
    # The placeholder that stands for the number, where a test case supplies it.
    variable: str | None = None

    @property
    def low(self) -> int:
        return math.ceil(round((self.min or 0) * (1 - TOLERANCE * self.approximate), 6))

    @property
    def high(self) -> float:
        if self.max is None:
            return math.inf
        return math.floor(round(self.max * (1 + TOLERANCE * self.approximate), 6))

    def __contains__(self, amount: int) -> bool:
        return self.low <= amount <= self.high

    def __str__(self) -> str:
        if self.variable:
            return self.variable
        if self.max is None:
            return f"at least {self.min}"
        if self.min is None:
            return f"at most {self.max}"
        amount = str(self.min) if self.min == self.max else f"{self.min} to {self.max}"
        if self.approximate:
            return f"about {amount}"
        return f"exactly {amount}" if self.min == self.max else amount

    def params(self) -> dict[str, int | bool | str | None]:
        named = {"variable": self.variable} if self.variable else {}
        return {"min": self.min, "max": self.max, "approximate": self.approximate, **named}


NEVER, AT_ALL = Bounds(max=0), Bounds(min=1)
