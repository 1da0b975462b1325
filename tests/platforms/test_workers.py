import asyncio
import contextlib
import random
import threading
import time
from types import SimpleNamespace

import pytest

from adapters.dispatch import Member
from adapters.workers import HEAVY_SECONDS, BurstGate, Workers
from tests.platforms.conftest import eventually
from tests.platforms.loopback.service import PATIENCE


@pytest.fixture
def gate():
    gate = threading.Event()
    yield gate
    gate.set()


@contextlib.contextmanager
def working(threads, burst_gate=None):
    with contextlib.closing(Workers("test", threads, burst_gate or BurstGate())) as workers:
        yield workers


async def test_each_job_gets_its_own_outcome_and_the_cancelled_are_skipped(gate):
    with working(1) as workers:
        started = []
        first, dropped = workers.run(gate.wait), workers.run(lambda: started.append(True))
        jobs = [workers.run(lambda n=n: 12 // n) for n in range(4)]
        dropped.cancel()
        gate.set()
        failure, *results = await asyncio.gather(*jobs, return_exceptions=True)
    assert await first and isinstance(failure, ZeroDivisionError) and results == [12, 6, 4] and not started


async def test_cheap_jobs_go_first_but_none_waits_longer_than_its_cost_for_them(gate):
    with working(1) as workers:
        order = []
        jobs = [workers.run(gate.wait), workers.run(lambda: order.append("has waited"), 0.01)]
        jobs.append(workers.run(lambda: order.append("dear"), 100))
        await asyncio.sleep(0.02)
        jobs.append(workers.run(lambda: order.append("cheap")))
        gate.set()
        await asyncio.gather(*jobs)
    assert order == ["has waited", "cheap", "dear"]


async def test_heavy_jobs_leave_half_the_threads_free(gate):
    with working(4) as workers:
        started = []
        heavy = [workers.run(lambda: started.append(1) or gate.wait(), 2 * HEAVY_SECONDS) for _ in range(9)]
        await eventually(lambda: len(started) == 2)
        surprise = workers.run(gate.wait)  # taken for light
        assert await workers.run(lambda: "light") and len(started) == 2
        gate.set()
        assert all(await asyncio.gather(surprise, *heavy))


async def test_no_job_is_lost_in_any_mixture():
    chance = random.Random(0)
    with working(4) as workers:
        jobs = []
        for number in range(400):
            pause, cost = chance.choice([0, 0, 0, 0.001, 0.008]), chance.choice([0, 0, 1])
            jobs.append(workers.run(lambda n=number, pause=pause: time.sleep(pause) or n, cost))
            await asyncio.sleep(chance.choice([0, 0, 0.002]))
        assert await asyncio.wait_for(asyncio.gather(*jobs), PATIENCE) == list(range(400))


async def test_a_members_measured_use_and_a_texts_size_both_put_them_behind_others(gate, monkeypatch):
    monkeypatch.setattr("adapters.dispatch.time", clock := SimpleNamespace(monotonic=lambda: 0))
    monkeypatch.setattr("adapters.workers.time", SimpleNamespace(monotonic=lambda: 0))
    with working(1) as workers:
        greedy, wordy, modest, order = Member(60), Member(60), Member(60), []
        await greedy.run(workers, lambda: setattr(clock, "monotonic", lambda: 0.2))
        jobs = [
            workers.run(gate.wait),
            wordy.run(workers, lambda: order.append("wordy"), size=100_000),
            greedy.run(workers, lambda: order.append("greedy")),
            modest.run(workers, lambda: order.append("modest")),
        ]
        gate.set()
        await asyncio.gather(*jobs)
    assert order == ["modest", "greedy", "wordy"]


async def test_a_crowd_of_deadlines_holds_the_workers_but_not_for_ever(monkeypatch):
    monkeypatch.setattr("adapters.workers._LONGEST_HOLD", 60)
    burst_gate = BurstGate()
    with working(1, burst_gate) as workers, burst_gate:
        assert await workers.run(lambda: "one deadline is no crowd")
        with contextlib.ExitStack() as crowd:
            for _ in range(100):
                crowd.enter_context(burst_gate)
            held = workers.run(lambda: "afterwards")
            assert not (await asyncio.wait([held], timeout=0.05))[0]
        assert await held

        monkeypatch.setattr("adapters.workers._LONGEST_HOLD", 0.01)
        with contextlib.ExitStack() as hanging:
            for _ in range(100):
                hanging.enter_context(burst_gate)
            assert await workers.run(lambda: "all the same")
