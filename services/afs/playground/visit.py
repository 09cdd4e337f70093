"""One open page: its state, the jobs that follow from it, and their files until they are forgotten."""

import asyncio
import logging
import secrets
import shutil
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, get_args

from afs.playground.dials import NamedDials
from afs.playground.job import Done, Dropped, Failed, Job, Status, Working, Workspace
from afs.playground.plan import Plan
from afs.playground.state import State, Tool
from afs.sdk.engine import Engine
from afs_models.errors import AfsError, InvalidInputError, RefusedError

KEPT_SECONDS = 600  # without a change or any progress, after which a visit's photos are deleted
BUG = "Something went wrong in AFS. The terminal that runs `afs ui` has the details"


@dataclass
class _Run:
    folder: Path
    status: Status[Any] = field(default_factory=Working)
    wanted: bool = True


class Visit:
    """All but the jobs themselves happens on the event loop."""

    def __init__(self, engine: Engine, folder: Path) -> None:
        self.engine, self.folder = engine, folder
        self.state = State()
        self.on_change: Callable[[], None] = lambda: None
        self._runs: dict[Job[Any], _Run] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        # One job of a kind at a time, so that a dragged slider costs its first and its last value.
        self._turns = defaultdict[type, asyncio.Lock](asyncio.Lock)
        self._expiry: asyncio.TimerHandle | None = None

    @property
    def plan(self) -> Plan:
        return Plan(self.state, {job: run.status for job, run in self._runs.items()})

    def change(self, state: State) -> None:
        if state != self.state:
            self.state = state
            self._follow_state()

    def start(self, job: Job[Any]) -> None:
        """Run a job that waits to be asked for."""
        self._start(job)
        self._follow_state()

    def cancel(self, job: Job[Any]) -> None:
        self._drop(job)
        self._follow_state()

    def try_again(self) -> None:
        for job, status in self.plan.statuses.items():
            if isinstance(status, Failed) and status.temporary:
                self._drop(job)
                self._start(job)
        self._follow_state()

    def close(self) -> None:
        self.on_change = lambda: None
        self.change(State())
        self._drop(NamedDials())

    def _follow_state(self) -> None:
        """Drop each job that the state no longer leads to, and start those that the present tool needs."""
        plan, tool = self.plan, self.state.tool
        jobs = {tool: job for tool in get_args(Tool) if isinstance(job := plan.job(tool), Job)}
        for job in self._runs.keys() - {*plan.inputs, *jobs.values(), NamedDials()}:
            self._drop(job)
        for needed in (*plan.inputs, jobs.get(tool), NamedDials() if tool == "edit" else None):
            if needed and not needed.on_request:
                self._start(needed)
        if self._expiry:
            self._expiry.cancel()
        if plan.inputs:
            self._expiry = asyncio.get_running_loop().call_later(KEPT_SECONDS, self._expire)
        self.on_change()

    def _expire(self) -> None:
        self.change(self.state.emptied(forgotten=True))

    def _start(self, job: Job[Any]) -> None:
        if job not in self._runs:
            run = self._runs[job] = _Run(self.folder / secrets.token_urlsafe(16))
            run.folder.mkdir(parents=True)
            self._tasks.add(task := asyncio.create_task(self._carry_out(job, run)))
            task.add_done_callback(self._tasks.discard)

    def _drop(self, job: Job[Any]) -> None:
        if run := self._runs.pop(job, None):
            run.wanted = False
            shutil.rmtree(run.folder, ignore_errors=True)

    async def _carry_out(self, job: Job[Any], run: _Run) -> None:
        work = Workspace(self.engine, run.folder, partial(self._progress, asyncio.get_running_loop(), run))
        try:
            await job.prepare(work)
            self._report(run, Working())
            async with self._turns[type(job)]:
                if run.wanted:
                    self._report(run, Done(await asyncio.to_thread(job.run, work)))
        except Exception as error:
            if run.wanted:  # or else its files were deleted under it
                self._report(run, self._failure(error))
        if not run.wanted:
            shutil.rmtree(run.folder, ignore_errors=True)  # whatever it wrote since it was dropped

    def _progress(self, loop: asyncio.AbstractEventLoop, run: _Run, share: float) -> None:
        """From any thread."""
        if not run.wanted:
            raise Dropped
        loop.call_soon_threadsafe(self._report, run, Working(round(100 * share)))

    def _report(self, run: _Run, status: Status[Any]) -> None:
        if run.wanted and isinstance(run.status, Working) and status != run.status:
            run.status = status
            self._follow_state()

    def _failure(self, error: Exception) -> Failed:
        if not isinstance(error, AfsError):
            logging.getLogger(__name__).error("A job of the playground failed", exc_info=error)
            return Failed(BUG, temporary=True)
        message = str(error)
        # The engine knows a photo by its path here, and the visitor by its name.
        for given in self.plan.inputs:
            if run := self._runs.get(given):
                for path in run.folder.iterdir():
                    message = message.replace(str(path), given.name)
        return Failed(message, temporary=not isinstance(error, InvalidInputError | RefusedError))
