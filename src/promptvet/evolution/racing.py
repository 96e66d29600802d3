"""Two prompts on the same cases, a few at a time, until one is clearly behind."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from promptvet.evolution.results import Testing
from promptvet.evolution.scoring import OutOfCallsError, ScoredCandidate, Scorer

# A lead of this many cases settles a race.
_CLEAR_LEAD = 2.5
_FIRST_FAILURES = 5
_EPSILON = 1e-9
# A saving below this share of the cost may be noise.
_LEAST_SAVING = 0.1


class Outcome(NamedTuple):
    won: bool
    # Whether it went the distance, and so may be built on even if it lost.
    finished: bool
    reason: str
    testing: Testing


class Race:
    """The challenger runs the holder's failures, then its passes; then both run new cases."""

    def __init__(
        self, scorer: Scorer, challenger: ScoredCandidate, holder: ScoredCandidate, batch: int
    ) -> None:
        self._scorer, self._challenger, self._holder, self._batch = (
            scorer,
            challenger,
            holder,
            batch,
        )
        shown = challenger.candidate.shown | holder.candidate.shown
        known = [case for case in holder.results if case not in shown]
        self._failures = [case for case in known if not holder.passes(case)]
        self._passes = [case for case in known if holder.passes(case)]
        self._new: list[int] = []

    def run(self, rounds: int, economy: bool = False) -> Outcome:
        """A narrow lead is tried on up to `rounds` new batches. `economy` lets cost break a tie."""
        try:
            if loss := self._on_known_cases(economy):
                return Outcome(False, False, loss, self._testing())
            self._on_new_cases(rounds)
        except OutOfCallsError:
            if self._waiting():
                return Outcome(False, False, "the budget ended its race", self._testing())
        return Outcome(*self._decide(economy), self._testing())

    def _on_known_cases(self, economy: bool) -> str | None:
        """Why the challenger was dropped early, if it was."""
        first = self._failures[: max(_FIRST_FAILURES, self._batch)]
        self._scorer.run(self._challenger, first)
        if first and not economy and all(self._gain(case) <= _EPSILON for case in first):
            return f"it did no better on any of {len(first)} earlier failures"
        while waiting := self._waiting():
            hope = sum(1 - self._scorer.merit(self._holder, case) for case in waiting)
            if self._lead() + hope < -1 - _EPSILON:
                return f"after {len(self._shared())} cases it could no longer catch up"
            self._scorer.run(self._challenger, waiting[: self._batch])
        if self._lead() < -1 - _EPSILON:
            return f"it was behind after {len(self._shared())} cases"
        return None

    def _on_new_cases(self, rounds: int) -> None:
        for number in range(rounds):
            size = min(self._batch, self._scorer.left // 2)
            cases = self._scorer.unseen(self._holder, self._challenger)[:size]
            if not cases or (number and not 0 < self._lead() < _CLEAR_LEAD):
                return
            # A holder that is clearly beaten is not worth more calls.
            if self._lead() < 2 * _CLEAR_LEAD:
                self._scorer.run(self._holder, cases)
            self._scorer.run(self._challenger, cases)
            self._new += cases

    def _decide(self, economy: bool) -> tuple[bool, bool, str]:
        shared, lead = self._shared(), self._lead()
        ours, theirs = (sum(map(e.passes, shared)) for e in (self._challenger, self._holder))
        score = f"it passed {ours} of {len(shared)} cases against {theirs}"
        if ours > theirs and lead > _EPSILON:
            return True, True, score
        if ours == theirs and lead > _EPSILON:
            return True, True, f"{score}, and came nearer on the others"
        if economy and shared and ours >= theirs and lead > -_EPSILON and self._is_cheaper(shared):
            return True, True, f"{score}, at less cost"
        return False, True, score

    def _is_cheaper(self, cases: Sequence[int]) -> bool:
        pair = self._challenger, self._holder
        new, old = (self._scorer.measures(entrant, cases) for entrant in pair)
        if self._scorer.targets.seconds and new.seconds < (1 - _LEAST_SAVING) * old.seconds:
            return True
        return new.tokens < old.tokens

    def _waiting(self) -> list[int]:
        known = (*self._failures, *self._passes)
        return [case for case in known if case not in self._challenger.results]

    def _shared(self) -> list[int]:
        cases = (*self._failures, *self._passes, *self._new)
        return [c for c in cases if c in self._challenger.results and c in self._holder.results]

    def _gain(self, case: int) -> float:
        return self._scorer.merit(self._challenger, case) - self._scorer.merit(self._holder, case)

    def _lead(self) -> float:
        return sum(map(self._gain, self._shared()))

    def _testing(self) -> Testing:
        challenger = self._challenger
        retested, rechecked, new = (
            [challenger.passes(case) for case in cases if case in challenger.results]
            for cases in (self._failures, self._passes, self._new)
        )
        every = [*retested, *rechecked, *new]
        return Testing(
            len(retested),
            sum(retested),
            len(rechecked),
            rechecked.count(False),
            len(new),
            sum(new),
            fmean(every) if every else None,
        )


def front(
    scorer: Scorer, entrants: Sequence[ScoredCandidate], best: ScoredCandidate
) -> list[ScoredCandidate]:
    """`best`, and then each entrant that is best on a case where all ahead of it fall short."""

    def standing(entrant: ScoredCandidate) -> float:
        shared = [case for case in entrant.results if case in best.results]
        gains = [scorer.merit(entrant, case) - scorer.merit(best, case) for case in shared]
        return fmean(gains) if gains else -1

    kept = [best]
    tops = {case: scorer.merit(best, case) for case in best.results}
    for entrant in sorted((e for e in entrants if e is not best), key=standing, reverse=True):
        merits = {case: scorer.merit(entrant, case) for case in entrant.results if case in tops}
        if gains := {case: merit for case, merit in merits.items() if merit > tops[case]}:
            kept.append(entrant)
            tops |= gains
    return kept
