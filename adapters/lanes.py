"""Worker threads for the event loop.

`run_in_executor` wakes the loop for every result, and the two threads then trade the interpreter's lock at a
cost greater than a quick answer's. While jobs are queued, a lane hands its results over in batches.
"""

import asyncio
import queue
import threading
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")

_BATCH_SECONDS = 0.004  # the longest that a result waits for others
_CROWD = 20
_LONGEST_HOLD = 1.0  # for each job, so that a platform that hangs cannot stop the other


class RightOfWay:
    """Holds the lanes while the loop has a crowd of deadlines to meet.

    The loop gives up the interpreter's lock at each socket call and waits milliseconds to win it back from a
    busy worker, which is enough to make most of a burst miss its deadline.
    """

    def __init__(self) -> None:
        self._urgent = 0
        self._clear = threading.Event()
        self._clear.set()

    def __enter__(self) -> None:
        self._urgent += 1
        if self._urgent == _CROWD:
            self._clear.clear()

    def __exit__(self, *_: object) -> None:
        self._urgent -= 1
        if self._urgent == _CROWD - 1:
            self._clear.set()

    def give_way(self) -> None:
        if not self._clear.is_set():
            self._clear.wait(_LONGEST_HOLD)


class Lane:
    def __init__(self, name: str, threads: int, right_of_way: RightOfWay) -> None:
        self._right_of_way = right_of_way
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._results: deque[tuple[asyncio.Future[Any], Callable[[Any], None], Any]] = deque()
        self._batch_is_open = False
        self._threads = [threading.Thread(target=self._work, name=name, daemon=True) for _ in range(threads)]
        for thread in self._threads:
            thread.start()

    def run(self, work: Callable[[], T]) -> asyncio.Future[T]:
        """Work that is cancelled before its turn is never started."""
        future = asyncio.get_running_loop().create_future()
        self._jobs.put(partial(self._do, work, future))
        return future

    def close(self) -> None:
        for _ in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        while job := self._jobs.get():
            job()
            del job  # or an idle thread would keep the last member's text

    def _do(self, work: Callable[[], T], future: asyncio.Future[T]) -> None:
        self._right_of_way.give_way()
        if future.cancelled():
            return
        try:
            self._results.append((future, future.set_result, work()))
        except Exception as error:
            self._results.append((future, future.set_exception, error))
        loop = future.get_loop()
        if self._jobs.empty():
            loop.call_soon_threadsafe(self._hand_over)
        elif not self._batch_is_open:
            self._batch_is_open = True
            loop.call_soon_threadsafe(loop.call_later, _BATCH_SECONDS, self._hand_over)

    def _hand_over(self) -> None:
        self._batch_is_open = False
        while self._results:
            future, settle, outcome = self._results.popleft()
            if not future.cancelled():
                settle(outcome)
