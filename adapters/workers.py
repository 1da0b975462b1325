"""Worker threads for the event loop, which take the cheapest job first.

An executor has one queue in order of arrival and wakes the loop for every result, and its threads trade the
interpreter's lock at a cost greater than a quick answer's. Here quick jobs follow each other on one thread,
another steps in only when a job turns out slow, and results are handed over in batches while jobs are queued.
"""

import asyncio
import heapq
import itertools
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

HEAVY_SECONDS = 0.25  # jobs that are expected to cost more get half of the threads at most
_ALONE_SECONDS = 0.005  # how long a job runs before another may start beside it
_BATCH_SECONDS = 0.004  # the longest that a result waits for others
_CLOSING_SECONDS = 2.0  # nobody is left to read what a job finishes after `close`
_CROWD = 20
_LONGEST_HOLD = 1.0  # for each job, so that a platform that hangs cannot stop the other


class RightOfWay:
    """Holds the workers while the loop has a crowd of deadlines to meet.

    The loop gives up the interpreter's lock at each socket call and waits to win it back from a busy worker,
    which is enough to make most of a burst miss its deadline.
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


class _Job(NamedTuple):
    due: float  # its arrival plus its cost: cheap jobs overtake it, but not for ever
    number: int
    is_heavy: bool
    work: Callable[[], Any]
    future: asyncio.Future[Any]


class Workers:
    def __init__(self, name: str, threads: int, right_of_way: RightOfWay) -> None:
        self._right_of_way = right_of_way
        self._numbers = itertools.count()
        self._changed = threading.Condition(threading.Lock())
        self._light: list[_Job] = []
        self._heavy: list[_Job] = []
        self._room_for_heavy = max(1, threads // 2)
        self._latest: int | None = None  # the job that started last, while it runs
        self._alone_until = 0.0
        self._watchers = 0  # threads that will look again by then
        self._closed = False
        self._results: deque[tuple[asyncio.Future[Any], Callable[[Any], None], Any]] = deque()
        self._batch_is_open = False
        self._threads = [threading.Thread(target=self._work, name=name, daemon=True) for _ in range(threads)]
        for thread in self._threads:
            thread.start()

    def run(self, work: Callable[[], T], cost: float = 0.0) -> asyncio.Future[T]:
        """`cost` is in seconds. Work that is cancelled before its turn is never started."""
        future = asyncio.get_running_loop().create_future()
        job = _Job(time.monotonic() + cost, next(self._numbers), cost > HEAVY_SECONDS, work, future)
        with self._changed:
            heapq.heappush(self._heavy if job.is_heavy else self._light, job)
            if self._latest is None or not self._watchers:
                self._changed.notify()
        return future

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        deadline = time.monotonic() + _CLOSING_SECONDS
        for thread in self._threads:
            thread.join(deadline - time.monotonic())

    def _work(self) -> None:
        while job := self._take():
            self._do(job)
            with self._changed:
                self._room_for_heavy += job.is_heavy
                if self._latest == job.number:
                    self._latest = None
            del job  # or an idle thread would keep the last member's text

    def _take(self) -> _Job | None:
        with self._changed:
            while not self._closed:
                if not (queue := self._next_queue()):
                    self._changed.wait()
                elif self._latest is not None and (pause := self._alone_until - time.monotonic()) > 0:
                    self._watchers += 1
                    self._changed.wait(pause)
                    self._watchers -= 1
                else:
                    job = heapq.heappop(queue)
                    self._room_for_heavy -= job.is_heavy
                    self._latest, self._alone_until = job.number, time.monotonic() + _ALONE_SECONDS
                    if not self._watchers and self._next_queue():
                        self._changed.notify()
                    return job
        return None

    def _next_queue(self) -> list[_Job]:
        if self._heavy and self._room_for_heavy and (not self._light or self._heavy[0] < self._light[0]):
            return self._heavy
        return self._light

    def _do(self, job: _Job) -> None:
        self._right_of_way.give_way()
        future = job.future
        try:
            if not future.cancelled():
                self._results.append((future, future.set_result, job.work()))
        except Exception as error:
            self._results.append((future, future.set_exception, error))
        loop = future.get_loop()
        if self._closed:
            return
        if not self._light:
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
