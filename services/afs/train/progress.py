"""Brings a run's progress from its workers to the terminal, apart from Ray's own chatter."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ray.util.queue import Queue
from tqdm import tqdm


class Progress:
    def __init__(self) -> None:
        self.queue = Queue(actor_options={"num_cpus": 0})

    def say(self, text: str) -> None:
        self.queue.put(text)

    def step(self, done: int, steps: int) -> None:
        self.queue.put((done, steps))

    @contextmanager
    def shown(self, name: str) -> Iterator[None]:
        reader = threading.Thread(target=self._show, args=[name], daemon=True)
        reader.start()
        try:
            yield
        finally:
            self.queue.put(None)
            reader.join()

    def _show(self, name: str) -> None:
        with tqdm(desc=name, unit="step", disable=None) as bar:
            while (event := self.queue.get()) is not None:
                if isinstance(event, str):
                    bar.write(event, sys.stderr)
                else:
                    done, bar.total = event
                    bar.update(done - bar.n)
