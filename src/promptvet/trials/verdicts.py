"""How one reply fared."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from promptvet.models.protocol import Reply

Outcome = Literal["pass", "fail", "error", "unchecked"]


class Verdict(Struct, frozen=True, omit_defaults=True):
    """One reply against one instruction or assertion. `kind` is a constraint's kind or a type."""

    quote: str
    kind: str
    outcome: Outcome
    detail: str
    judged: bool = False
    # It comes from a judge that failed its own test, so it is shown but decides nothing.
    unreliable: bool = False
    # Its condition did not hold.
    inapplicable: bool = False
    # What a `python` assertion or a set scored, where that is more than pass or fail.
    score: float | None = None
    # Only this much of the instruction was checked.
    part: str | None = None

    @property
    def counted(self) -> Outcome:
        return "unchecked" if self.unreliable else self.outcome


# Asked of every reply, whatever its case says. It is recorded only where it fails.
COMPLETE = Verdict("a complete reply", "complete-reply", "pass", "the reply is complete")


class Graded(Struct, frozen=True):
    """One sample of one case. `instructions` has a verdict for each of the prompt's constraints.

    Those of one sentence share a `quote`, which is the whole instruction.
    """

    case: int
    sample: int
    outcome: Outcome
    reply: Reply | None
    error: str | None
    instructions: tuple[Verdict, ...]
    assertions: tuple[Verdict, ...]
    # From 1 to 5, if the judge was asked.
    quality: int | None = None
    # A call that it needed was not made because the budget was spent.
    over_budget: bool = False
    # An assertion, or a member of a set, could not be checked on the reply.
    not_run: bool = False

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return self.instructions + self.assertions

    @property
    def complete(self) -> bool:
        return all(verdict.kind != COMPLETE.kind for verdict in self.assertions)

    @property
    def failures(self) -> list[Verdict]:
        """The failed instructions and assertions that count."""
        return list(dict.fromkeys(v for v in self.verdicts if v.counted == "fail"))


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    """The outcome of things that must all pass. Of nothing, it is unchecked."""
    found = set(outcomes)
    order: tuple[Outcome, ...] = ("fail", "error", "unchecked", "pass")
    return next((outcome for outcome in order if outcome in found), "unchecked")
