import asyncio
import time

from ray.exceptions import ActorUnavailableError

from afs.serve.crashes import CrashGuard
from afs.serve.turns import Turns, call_began


def test_interrupted_jobs_do_not_each_wait_out_the_queue_of_a_busy_stage():
    """Against a stand-in that runs jobs in order, as a real stage cannot be kept this busy for this long."""
    replicas, turns, done = {"first", "second"}, Turns(lambda: 1), []
    doomed = {f"interrupted {n}" for n in range(4)}

    async def stage(job):
        if job in doomed:
            await asyncio.sleep(0)
            doomed.remove(job)
            replicas.discard("first")
            replicas.add("third")
            raise ActorUnavailableError("killed", None)
        async with turns.take():
            await asyncio.sleep(0.001)
            done.append(job)

    async def run():
        guard = CrashGuard("synthesis", stage, lambda: set(replicas))

        async def call(*jobs):
            for job in jobs:
                call_began.set(time.monotonic())
                await guard.run(job)

        await asyncio.gather(*map(call, sorted(doomed)), *(call(*["other"] * 5) for _ in range(10)))

    asyncio.run(run())
    places = [n for n, job in enumerate(done) if job != "other"]
    assert len(places) == 4 and places[-1] - places[0] < 10 and len(done) == 54


def test_a_call_waits_out_the_queue_once_and_one_that_gives_up_holds_no_place():
    turns, done = Turns(lambda: 1), []

    async def call(name, began, jobs):
        call_began.set(began)
        for _ in range(jobs):
            async with turns.take():
                await asyncio.sleep(0)
                done.append(name)

    async def run():
        calls = [asyncio.create_task(call(name, n, 3)) for n, name in enumerate("abcd")]
        await asyncio.sleep(0)
        calls.pop(1).cancel()
        await asyncio.gather(*calls)

    asyncio.run(run())
    assert "".join(done) == "aaacccddd"
