"""When a model that has failed a call is tried again, and when it is given up."""

import random
import threading
import time

from promptvet.errors import ModelError
from promptvet.models.protocol import CallError, DeniedError, UnreachableError

_LONGEST_WAIT_SECONDS = 300
_LONGEST_BACKOFF_SECONDS = 30
_MOST_GIVEN_UP = 25
# Its own generator, so that retries do not disturb a caller's seeded one.
_jitter = random.Random()


class Pacing:
    """One model's record in a run, shared by the threads that call it."""

    def __init__(self, backoff: float) -> None:
        self.replies = 0
        self._backoff = backoff
        self._lock = threading.Lock()
        # Requests that were denied or used up their retries since the last reply.
        self._given_up = 0
        self._paused_until = 0.0

    def answered(self) -> None:
        with self._lock:
            self.replies += 1
            self._given_up = 0

    def heed(self, failure: CallError, last: bool) -> None:
        """End the run if the failure is hopeless; hold every call back if the server asked to."""
        if isinstance(failure, UnreachableError) and (last or not self.replies):
            raise ModelError(str(failure))
        if failure.wait and failure.wait > _LONGEST_WAIT_SECONDS:
            raise ModelError(f"{failure}; it asks for a wait of {failure.wait:,.0f} seconds")
        with self._lock:
            self._paused_until = max(time.monotonic() + (failure.wait or 0), self._paused_until)
            if isinstance(failure, DeniedError):
                self._given_up += 1
                if not self.replies and self._given_up >= failure.enough:
                    raise ModelError(failure.of_all)
            else:
                self._given_up += last and failure.retry
            if self._given_up >= _MOST_GIVEN_UP:
                raise ModelError(f"{failure}; so did {_MOST_GIVEN_UP} requests in a row")

    def wait(self, attempt: int, failure: CallError | None, stopping: threading.Event) -> None:
        """Return when this attempt may be made, or the run is stopping."""
        own = time.monotonic() + self._pause(attempt, failure)
        while (left := max(own, self._paused_until) - time.monotonic()) > 0:
            if stopping.wait(left):
                return

    def _pause(self, attempt: int, failure: CallError | None) -> float:
        if failure is None:
            return 0
        longest = min(self._backoff * 2.0 ** (attempt - 1), _LONGEST_BACKOFF_SECONDS)
        if failure.wait:
            # The first wait that a server asks for is trusted; after that it may be too short.
            longest = min(longest, failure.wait * 4.0 ** (attempt - 1))
        return _jitter.uniform(longest / 2, longest)
