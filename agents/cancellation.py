"""Stopping a run from another thread."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


class Cancelled(Exception):
    """Somebody withdrew the request."""


class Cancellation:
    def __init__(self) -> None:
        self._signal: Future[Any] = Future()
        self._once = threading.Lock()

    def cancel(self) -> None:
        if self._once.acquire(blocking=False):
            self._signal.set_result(None)

    def on_cancel(self, action: Callable[[], object]) -> None:
        """Run the action when the run is cancelled, or now if it has been."""
        self._signal.add_done_callback(lambda _: action())

    def check(self) -> None:
        if self._signal.done():
            raise Cancelled

    def pause(self, seconds: float) -> None:
        """Sleep, unless cancelled first."""
        with suppress(TimeoutError):
            self._signal.result(seconds)
        self.check()

    def race(self, work: Callable[[], T]) -> T:
        """The work's result, unless cancelled first. For calls that block where nothing can wake them."""
        result: Future[T] = Future()

        def deliver() -> None:
            try:
                result.set_result(work())
            except BaseException as error:  # noqa: BLE001 - raised again in the waiting thread
                result.set_exception(error)

        threading.Thread(target=deliver, daemon=True).start()
        wait([result, self._signal], return_when=FIRST_COMPLETED)
        self.check()
        return result.result()
