"""Shows a run's progress in the terminal."""

import sys
from typing import Protocol, Self

from tqdm import tqdm


class Progress(Protocol):
    def say(self, text: str) -> None: ...
    def step(self, done: int, steps: int) -> None: ...


class Terminal:
    def __init__(self, name: str) -> None:
        self.bar = tqdm(desc=name, unit="step", disable=None)

    def say(self, text: str) -> None:
        self.bar.write(text, sys.stderr)

    def step(self, done: int, steps: int) -> None:
        self.bar.total = steps
        self.bar.update(done - self.bar.n)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.bar.close()
