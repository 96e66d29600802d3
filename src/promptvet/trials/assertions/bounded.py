"""Work that may never end, such as a pattern that backtracks, in a process that can be stopped."""

import atexit
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from promptvet.errors import InputError
from promptvet.trials.assertion_types import UncheckableError

SECONDS = 2.0
_BYTES = 2 << 30
# A rule that keeps overrunning is given less time, so that a long run still ends soon.
_OVERRUNS, _SECONDS_AFTER_OVERRUNS = 3, 0.2
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"

Found = TypeVar("Found")

_lock = threading.Lock()
# By process id, since a forked child must not use its parent's pipes.
_workers: dict[int, subprocess.Popen[bytes]] = {}
_overruns: Counter[tuple[str, str]] = Counter()


def bounded(what: str, work: Callable[..., Found], rule: str, *more: object) -> Found:
    """`work(rule, *more)`, which must be a module's own function. `what` names the rule."""
    with _lock:
        key = (what, rule)
        seconds = _SECONDS_AFTER_OVERRUNS if rule and _overruns[key] >= _OVERRUNS else SECONDS
        worker = _worker()
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(pickle.dumps((what, seconds, work, (rule, *more))))
            worker.stdin.flush()
            found: Found | Exception = pickle.load(worker.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            _stop()
            _overruns[key] += 1
            raise InputError(
                f"{what} needs more than {seconds:g} seconds, or too much memory; simplify it"
            ) from None
        except BaseException:
            # Its answer would be taken for the next one.
            _stop()
            raise
    if isinstance(found, Exception):
        raise found
    return found


def serve() -> None:
    """The worker's loop. It ends with its input, or when its own timer kills it."""
    with suppress(ImportError, OSError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (_BYTES, _BYTES))
    while True:
        what, seconds, work, arguments = pickle.load(sys.stdin.buffer)
        _set_timer(seconds)
        try:
            found = work(*arguments)
        except MemoryError:
            return
        except (InputError, UncheckableError) as error:
            found = error
        except Exception as error:
            # An odd schema can make its library raise anything.
            found = InputError(f"{what} cannot be used: {str(error).partition(os.linesep)[0]}")
        _set_timer(0)
        sys.stdout.buffer.write(pickle.dumps(found))
        sys.stdout.buffer.flush()


def _set_timer(seconds: float) -> None:
    """Either timer ends the process even inside native code."""
    if hasattr(signal, "setitimer"):
        # It counts processor time, so a busy machine changes no verdict.
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def _worker() -> subprocess.Popen[bytes]:
    if (worker := _workers.get(os.getpid())) and worker.poll() is None:
        return worker
    _stop()
    worker = _workers[os.getpid()] = subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM, *filter(None, map(str, sys.path))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    return worker


@atexit.register
def _stop() -> None:
    if worker := _workers.pop(os.getpid(), None):
        with suppress(OSError), worker:
            worker.kill()
