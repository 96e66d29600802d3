"""A progress bar on standard error, for runs that outlast a second on a terminal."""

import sys
from collections.abc import Callable
from functools import cache
from time import monotonic

DELAY_SECONDS = 1.0
REDRAW_SECONDS = 0.1
WIDTH = 24

_drawn = False


class Bar:
    """`total` estimates the number of prompts; it is called only once the bar shows."""

    def __init__(self, total: Callable[[], int | None]) -> None:
        self._total = cache(total)
        self._started = monotonic()
        self._due = self._started + DELAY_SECONDS if sys.stderr.isatty() else float("inf")

    def show(self, done: int) -> None:
        now = monotonic()
        if now < self._due:
            return
        self._due = now + REDRAW_SECONDS
        line = f"{done:,} prompts, {done / (now - self._started):,.0f} a second"
        if total := self._total():
            share = min(done / total, 0.99)
            line = f"[{'#' * int(share * WIDTH):-<{WIDTH}}] {share:3.0%}  {line}"
        draw_bar(line)


def draw_bar(line: str) -> None:
    """Show a line that the next one, or any other output, replaces."""
    import shutil

    global _drawn
    sys.stderr.write(f"\x1b[K{line[: shutil.get_terminal_size().columns - 1]}\r")
    sys.stderr.flush()
    _drawn = True


def erase_bar() -> None:
    global _drawn
    if _drawn:
        _drawn = False
        sys.stderr.write("\x1b[K")
        sys.stderr.flush()
