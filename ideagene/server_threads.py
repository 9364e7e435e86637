"""The threads of the built-in server, which take short requests one after another.

Threads that compute at once hand Python's lock back and forth at every column that SQLite reads, and each finds its
connection's cache emptied by the others' writes. So one thread works through the queue, and another joins in only
when a request has run for longer than its turn.
"""

import logging
import threading
import time
from collections import deque
from typing import Protocol

TURN_SECONDS = 0.02
SHUTDOWN_SECONDS = 5

logger = logging.getLogger(__name__)


class Task(Protocol):
    def service(self) -> None: ...

    def cancel(self) -> None: ...


class TakingTurns:
    """A task dispatcher for waitress."""

    def __init__(self, threads: int, turn_seconds: float = TURN_SECONDS) -> None:
        self._threads, self._turn_seconds = threads, turn_seconds
        self._lock = threading.Lock()
        self._queue: deque[Task] = deque()
        # What each idle thread waits on. The thread that worked last is at the end.
        self._idle: list[threading.Condition] = []
        self._turn_ends = 0.0
        for number in range(threads):
            threading.Thread(target=self._work, name=f"waitress-{number}", daemon=True).start()

    def add_task(self, task: Task) -> None:
        with self._lock:
            self._queue.append(task)
            self._call_next_thread()

    def shutdown(self) -> None:
        """Drop the requests that wait, and give those that run some time to finish."""
        with self._lock:
            while self._queue:
                self._queue.popleft().cancel()
        deadline = time.monotonic() + SHUTDOWN_SECONDS
        while len(self._idle) < self._threads and time.monotonic() < deadline:
            time.sleep(TURN_SECONDS)

    def _call_next_thread(self) -> None:
        if self._queue and self._idle:
            self._idle[-1].notify()

    def _work(self) -> None:
        called, own_turn_ends = threading.Condition(self._lock), 0.0
        while True:
            with self._lock:
                if self._turn_ends == own_turn_ends:
                    self._turn_ends = 0.0
                self._idle.append(called)
                while not self._queue or time.monotonic() < self._turn_ends:
                    called.wait(self._turn_ends - time.monotonic() if self._queue else None)
                self._idle.remove(called)
                task = self._queue.popleft()
                self._turn_ends = own_turn_ends = time.monotonic() + self._turn_seconds
                self._call_next_thread()
            try:
                task.service()
            except BaseException:
                logger.exception("The server could not answer %r", task)
