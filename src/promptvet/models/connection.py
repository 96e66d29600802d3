"""HTTP on an event loop of its own, so that callers need none and may have one."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import CancelledError
from typing import Any, TypeVar

import httpx2
import msgspec

from promptvet.models.protocol import CallError

_T = TypeVar("_T")
_CONNECT_SECONDS = 10


class Connection:
    """Gives a call what a blocking socket cannot: one deadline for all of it, and cancellation.

    It follows no redirect, so a key goes only where it was sent.
    """

    def __init__(self, *, use_proxy: bool) -> None:
        self.client = httpx2.AsyncClient(
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            trust_env=use_proxy,
        )
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def send(
        self, url: str, body: object, headers: dict[str, str], timeout: float
    ) -> httpx2.Response:
        """Post `body` as JSON, or get the URL if it is None."""
        headers = {"Content-Type": "application/json", **headers}
        method, content = ("GET", None) if body is None else ("POST", msgspec.json.encode(body))
        return self.wait(
            self.client.request(method, url, content=content, headers=headers), timeout
        )

    def wait(self, work: Coroutine[Any, Any, _T], timeout: float) -> _T:
        """The result of the work. Running out of time, or being cancelled, is a CallError."""
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result(timeout)
        except TimeoutError:
            raise CallError(f"timed out after {timeout:g} s") from None
        except CancelledError:
            raise CallError("the run was stopped") from None
        finally:
            future.cancel()

    def cancel(self) -> None:
        """Cancel all work, and wait for it to unwind."""
        asyncio.run_coroutine_threadsafe(_cancel_others(), self._loop).result()

    def close(self) -> None:
        self.cancel()
        self.wait(self.client.aclose(), _CONNECT_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


def bearer(key: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


async def _cancel_others() -> None:
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
