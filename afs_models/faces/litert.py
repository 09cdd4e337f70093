"""Runs a TensorFlow Lite model with one input."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray


@contextmanager
def _quietly() -> Iterator[None]:
    """LiteRT greets on the process's stderr from C, and has no setting against it."""
    with Path(os.devnull).open("w") as nowhere, os.fdopen(os.dup(2), "w") as stderr:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), 2)


class LiteModel:
    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()  # an interpreter has one set of buffers
        self._interpreter = Interpreter(model_content=path.read_bytes(), num_threads=1)
        with _quietly():
            self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, picture: NDArray[np.floating]) -> list[NDArray[np.float32]]:
        with self._lock:
            self._interpreter.set_tensor(self._input, picture[None].astype(np.float32, copy=False))
            self._interpreter.invoke()
            return [self._interpreter.get_tensor(index)[0] for index in self._outputs]
