import asyncio

from ray.exceptions import ActorUnavailableError

from afs.serve.crashes import CrashGuard


def test_interrupted_jobs_do_not_each_wait_out_the_queue_of_a_busy_stage():
    """Against a stand-in that runs jobs in order, as a real stage cannot be kept this busy for this long."""
    replicas, worker, done = {"first", "second"}, asyncio.Lock(), []
    doomed = {f"interrupted {n}" for n in range(4)}

    async def stage(job):
        if job in doomed:
            doomed.remove(job)
            replicas.discard("first")
            replicas.add("third")
            raise ActorUnavailableError("killed", None)
        async with worker:
            await asyncio.sleep(0.001)
            done.append(job)

    async def run():
        guard = CrashGuard("synthesis", stage, lambda: {"first", "second"} if doomed else set(replicas))

        async def caller():
            for _ in range(5):
                await guard.run("other")

        await asyncio.gather(*(caller() for _ in range(10)), *map(guard.run, sorted(doomed)))

    asyncio.run(run())
    places = [n for n, job in enumerate(done) if job != "other"]
    assert len(places) == 4 and places[-1] - places[0] < 10 and len(done) == 54
