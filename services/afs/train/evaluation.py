"""Swaps the photos of a folder, and has the results measured."""

import random
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from tqdm import tqdm

from afs.sdk.engine import OptionKeywords
from afs.sdk.local import LocalEngine
from afs.sdk.results import Result
from afs_models.errors import InvalidInputError, RefusedError
from afs_models.evaluation import expression, identity
from afs_models.evaluation.instruments import Instruments, Observation
from afs_models.evaluation.report import Figure, Findings, Pair
from afs_models.geometry.square import Square
from afs_models.media.photo import Photo, photos_in

CHAIN, SHOWN = 10, 24


class Evaluation:
    def __init__(
        self,
        engine: LocalEngine,
        instruments: Instruments,
        folder: Path,
        person: str,
        seed: int,
        options: OptionKeywords,
    ) -> None:
        self.engine, self.instruments, self.folder, self.options = engine, instruments, folder, options
        self.random, self.skipped = random.Random(seed), list[str]()
        self.seen: dict[Path, Observation] = {}
        self.person: dict[Path, str] = {}
        for path in tqdm(photos_in(folder), desc="photos", disable=None):
            with self._skipping():
                engine.invert(path, aligned=options["aligned"])
                pixels = Photo.decode(path.read_bytes()).pixels
                square = Square.around(pixels) if options["aligned"] else instruments.locate(pixels)
                self.seen[path] = instruments.observe(pixels, square)
                instruments.fid.add(self.seen[path].frame, real=True)
                self.person[path] = _person(person, self._name(path))
        if len(set(self.person.values())) < 2:
            raise InvalidInputError(f"{folder} needs photos of at least two people")

    def _other(self, source: Path) -> Path:
        return self.random.choice([path for path in self.seen if self.person[path] != self.person[source]])

    def _observe(self, result: Result, target: Path) -> Observation:
        """In the target's own frame, so that a swap in which no face is found still counts."""
        pixels = Photo.of(result.image).pixels
        return self.instruments.observe(
            pixels, self.seen[target].square if self.options["composite"] else Square.around(pixels)
        )

    def run(self, count: int, chains: int) -> Findings:
        order = self.random.sample(list(self.seen), len(self.seen))
        pairs, examples = [], []
        for source in tqdm(islice(cycle(order), count), total=count, desc="swaps", disable=None):
            target = self._other(source)
            with self._skipping():
                swap = self._observe(self.engine.swap(source, target, **self.options), target)
                self.instruments.fid.add(swap.frame, real=False)
                pairs.append(self._scored(source, target, swap))
                examples.append([self.seen[source].frame, self.seen[target].frame, swap.frame])
                del examples[SHOWN:]
        if len(pairs) < 2:
            raise InvalidInputError("fewer than two pairs could be swapped")

        values = {name: float(np.mean([pair.scores[name] for pair in pairs])) for name in pairs[0].scores}
        values |= self._drift(order[:chains]) | {"fid": self.instruments.fid.value()}
        names = self.instruments.names
        figures = [Figure(name, x, *names.get(name, names["identity"])) for name, x in values.items()]
        space, method = self.engine.pack.manifest.space, self.options["method"]
        return Findings(space, method, len(self.seen), pairs, self.skipped, figures, examples)

    @contextmanager
    def _skipping(self) -> Iterator[None]:
        try:
            yield
        except (InvalidInputError, RefusedError) as error:
            self.skipped.append(str(error))
            print(f"skipped {error}", file=sys.stderr)

    def _scored(self, source: Path, target: Path, swap: Observation) -> Pair:
        who, where = self.seen[source], self.seen[target]
        nearest = identity.nearest(swap.identity, {path: seen.identity for path, seen in self.seen.items()})
        scores = {
            "identity": float(swap.identity @ who.identity),
            "retrieval": float(self.person[nearest] == self.person[source]),
            "leakage": float(swap.identity @ where.identity),
            "expression": expression.error(swap.mesh, where.mesh),
            "pose": float(np.linalg.norm(swap.pose - where.pose)),
        }
        return Pair(self._name(source), self._name(target), abs(float(where.pose[0])), scores)

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def _drift(self, sources: list[Path]) -> dict[str, float]:
        ends = []
        for source in tqdm(sources, desc="chains", disable=None):
            with self._skipping():
                ends.append(self._chain(source))
        if not ends:
            return {}
        first, last = np.mean(ends, 0).tolist()
        return {"chain_first": first, "chain_tenth": last, "chain_kept": last / first}

    def _chain(self, source: Path) -> tuple[float, float]:
        """It begins and ends on one target, so that any difference is drift alone."""
        targets = [self._other(source) for _ in range(CHAIN - 1)]
        first, *_, last = self.engine.chain(source, [*targets, targets[0]], **self.options)
        a, b = (self._observe(result, targets[0]).identity for result in (first, last))
        return float(a @ self.seen[source].identity), float(b @ self.seen[source].identity)


def _person(pattern: str, path: str) -> str:
    try:
        match = re.search(pattern, path)
    except re.error as error:
        raise InvalidInputError(f"--person is not a regular expression ({error})") from error
    return match[0] if match else path
