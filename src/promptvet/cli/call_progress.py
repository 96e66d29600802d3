"""How far a batch of model calls has come, and the time left, on standard error."""

import sys
from collections.abc import Callable
from math import ceil
from time import monotonic

from promptvet.cli.output import Console, warn
from promptvet.cli.progress import WIDTH, draw_bar, erase_bar

# A log gets a line this often; a terminal's line is drawn again at each call.
LOG_SECONDS = 10.0


class CallProgress:
    """A `Progress` that takes the time left from the pace of the calls so far."""

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock = clock
        # When the batch began, and how many of its calls were settled by then, from the store.
        self._start: tuple[float, int] | None = None
        self._logged = clock()

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = self._clock()
        if done == total:
            self._start = None
            erase_bar()
            return
        started, stored = self._start = self._start or (now, done)
        line = f"{stage}: {done:,} of {total:,}"
        if done > stored:
            line += f", {_about((now - started) / (done - stored) * (total - done))} left"
        if sys.stderr.isatty():
            draw_bar(f"[{'#' * (WIDTH * done // total):-<{WIDTH}}] {line}")
        elif done > stored and now - self._logged >= LOG_SECONDS:
            self._logged = now
            warn(line)


class CallConsole(Console):
    """A console that also shows the progress of model calls."""

    def __init__(self) -> None:
        self._progress = CallProgress()

    def has_called(self, stage: str, done: int, total: int) -> None:
        self._progress(stage, done, total)


def _about(seconds: float) -> str:
    if seconds < 90:
        return f"about {5 * ceil(seconds / 5)} s"
    return f"about {seconds / 60:.0f} min" if seconds < 5400 else f"about {seconds / 3600:.1f} h"
