"""Worker threads for the event loop, which take the cheapest job first.

An executor has one queue in order of arrival, and its threads and the loop trade the interpreter's lock at
every database or socket call, which costs more than a quick answer does. Here quick jobs run in batches on
one thread while the loop stands aside, and another thread steps in only when a job turns out slow.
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
_SLICE_SECONDS = 0.005  # a job that runs longer is slow, and nothing else waits for it
_BURST = 20
_LONGEST_HOLD = 1.0  # for each job, so that a platform that hangs cannot stop the other


class BurstGate:
    """Holds the workers while the loop has many acknowledgements to send.

    The loop gives up the interpreter's lock at each socket call and waits to win it back from a busy worker,
    which is enough to make most of a burst miss its deadline.
    """

    def __init__(self) -> None:
        self._urgent = 0
        self._clear = threading.Event()
        self._clear.set()

    def __enter__(self) -> None:
        self._urgent += 1
        if self._urgent == _BURST:
            self._clear.clear()

    def __exit__(self, *_: object) -> None:
        self._urgent -= 1
        if self._urgent == _BURST - 1:
            self._clear.set()

    def wait(self) -> None:
        if not self._clear.is_set():
            self._clear.wait(_LONGEST_HOLD)


class _Job(NamedTuple):
    due: float  # its arrival plus its cost: cheap jobs overtake it, but not for ever
    number: int
    is_heavy: bool
    work: Callable[[], Any]
    future: asyncio.Future[Any]


class Workers:
    def __init__(self, name: str, threads: int, burst_gate: BurstGate) -> None:
        self._burst_gate = burst_gate
        self._numbers = itertools.count()
        self._results: deque[tuple[asyncio.Future[Any], Callable[[Any], None], Any]] = deque()
        self._next_poll: asyncio.Handle | None = None
        self._batch_done = threading.Event()  # clear while the loop stands aside
        self._batch_done.set()
        self._closed = False

        self._lock = threading.Lock()  # guards what follows
        self._light: list[_Job] = []
        self._heavy: list[_Job] = []
        self._room_for_heavy = max(1, threads // 2)
        # The thread that rested last is woken first: its database connections have warm caches.
        self._idle = [threading.Semaphore(0) for _ in range(threads)]
        self._wakeups = self._idle.copy()
        self._leader: threading.Semaphore | None = None  # of the thread that began a job last
        self._slice_ends = 0.0

        self._threads = [
            threading.Thread(target=self._work, args=[one], name=name, daemon=True) for one in self._wakeups
        ]
        for thread in self._threads:
            thread.start()

    def run(self, work: Callable[[], T], cost: float = 0.0) -> asyncio.Future[T]:
        """`cost` is in seconds. Work that is cancelled before its turn is never started."""
        loop = asyncio.get_running_loop()
        future = loop.create_future()
        job = _Job(time.monotonic() + cost, next(self._numbers), cost > HEAVY_SECONDS, work, future)
        with self._lock:
            heapq.heappush(self._heavy if job.is_heavy else self._light, job)
        if self._next_poll is None or isinstance(self._next_poll, asyncio.TimerHandle):
            self._schedule_poll(loop.call_soon(self._poll))
        return future

    def close(self) -> None:
        """Waits for the jobs that have begun, since closing a database under one would crash the process."""
        self._closed = True
        self._schedule_poll(None)
        for wakeup in self._wakeups:
            wakeup.release()
        for thread in self._threads:
            thread.join()

    def _poll(self) -> None:
        """Runs on the loop, after new jobs arrive and then once a slice until all have begun."""
        with self._lock:
            is_needed = self._idle and self._next_queue() and time.monotonic() >= self._slice_ends
            wakeup = self._lead(self._idle.pop()) if is_needed else None
        if wakeup:
            self._batch_done.clear()
            wakeup.release()
            self._batch_done.wait(_SLICE_SECONDS)
            self._batch_done.set()
        loop, is_queued = asyncio.get_running_loop(), self._light or self._heavy
        self._schedule_poll(loop.call_later(_SLICE_SECONDS, self._poll) if is_queued else None)
        self._set_results()

    def _schedule_poll(self, poll: asyncio.Handle | None) -> None:
        if self._next_poll:
            self._next_poll.cancel()
        self._next_poll = poll

    def _set_results(self) -> None:
        while self._results:
            future, settle, outcome = self._results.popleft()
            if not future.cancelled():
                settle(outcome)

    def _work(self, wakeup: threading.Semaphore) -> None:
        while wakeup.acquire() and not self._closed:
            while job := self._take(wakeup):
                self._do(job)
                with self._lock:
                    self._room_for_heavy += job.is_heavy
            self._batch_done.set()

    def _take(self, wakeup: threading.Semaphore) -> _Job | None:
        """None sends the thread to rest: nothing is left, or another is getting through it quickly."""
        with self._lock:
            may_lead = self._leader is wakeup or time.monotonic() >= self._slice_ends
            if may_lead and (queue := self._next_queue()) and not self._closed:
                self._lead(wakeup)
                self._room_for_heavy -= queue is self._heavy
                return heapq.heappop(queue)
            if self._leader is wakeup:
                self._slice_ends = 0.0
            self._idle.append(wakeup)
            return None

    def _lead(self, wakeup: threading.Semaphore) -> threading.Semaphore:
        self._leader, self._slice_ends = wakeup, time.monotonic() + _SLICE_SECONDS
        return wakeup

    def _next_queue(self) -> list[_Job]:
        if self._heavy and self._room_for_heavy and (not self._light or self._heavy[0] < self._light[0]):
            return self._heavy
        return self._light

    def _do(self, job: _Job) -> None:
        self._burst_gate.wait()
        future = job.future
        try:
            if not future.cancelled():
                self._results.append((future, future.set_result, job.work()))
        except Exception as error:
            self._results.append((future, future.set_exception, error))
        # Otherwise the loop is about to poll anyway.
        if self._batch_done.is_set() and not self._light and not self._closed:
            future.get_loop().call_soon_threadsafe(self._set_results)
