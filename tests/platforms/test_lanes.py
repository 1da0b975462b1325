import asyncio
import contextlib
import threading

from adapters.lanes import Lane, RightOfWay


async def test_a_lane_gives_each_job_its_own_outcome_and_skips_the_cancelled():
    lane, gate, started = Lane("test", 1, RightOfWay()), threading.Event(), []
    first, dropped = lane.run(gate.wait), lane.run(lambda: started.append(True))
    jobs = [lane.run(lambda n=n: 12 // n) for n in range(4)]
    dropped.cancel()
    gate.set()
    failure, *results = await asyncio.gather(*jobs, return_exceptions=True)
    lane.close()
    assert await first and isinstance(failure, ZeroDivisionError) and results == [12, 6, 4] and not started


async def test_a_crowd_of_deadlines_holds_a_lane_but_not_for_ever(monkeypatch):
    monkeypatch.setattr("adapters.lanes._LONGEST_HOLD", 60)
    right_of_way = RightOfWay()
    with contextlib.closing(Lane("test", 1, right_of_way)) as lane, right_of_way:
        assert await lane.run(lambda: "one deadline is no crowd")
        with contextlib.ExitStack() as crowd:
            for _ in range(100):
                crowd.enter_context(right_of_way)
            held = lane.run(lambda: "afterwards")
            assert not (await asyncio.wait([held], timeout=0.05))[0]
        assert await held

        monkeypatch.setattr("adapters.lanes._LONGEST_HOLD", 0.01)
        with contextlib.ExitStack() as hanging:
            for _ in range(100):
                hanging.enter_context(right_of_way)
            assert await lane.run(lambda: "all the same")
