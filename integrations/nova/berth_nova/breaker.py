"""Spares each request the wait for a Berth that keeps failing."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable


class Breaker:
    """Opens after `failures` in a row. While open it admits one trial every `seconds`."""

    def __init__(
        self, failures: int, seconds: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._limit = failures
        self._seconds = seconds
        self._clock = clock
        self._lock = threading.Lock()
        self._failures = 0
        self._next_trial = 0.0

    def admits(self) -> bool:
        with self._lock:
            if self._failures < self._limit:
                return True
            if self._clock() < self._next_trial:
                return False
            # Booked now, so that a trial which never reports cannot keep it open for good.
            self._next_trial = self._clock() + self._seconds
            return True

    def failed(self) -> bool:
        """Returns whether this opened it."""
        with self._lock:
            self._failures += 1
            self._next_trial = self._clock() + self._seconds
            return self._failures == self._limit

    def succeeded(self) -> bool:
        """Returns whether this closed it."""
        with self._lock:
            was_open = self._failures >= self._limit
            self._failures = 0
            return was_open
