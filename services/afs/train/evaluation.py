"""Swaps the photos of a folder, and has the results measured."""

import random
import re
import sys
from pathlib import Path

import numpy as np
from tqdm import tqdm

from afs.sdk.engine import OptionKeywords
from afs.sdk.local import LocalEngine
from afs.sdk.results import Result
from afs_models.errors import InvalidInputError, RefusedError
from afs_models.evaluation import expression, identity
from afs_models.evaluation.instruments import Instruments, Observation
from afs_models.evaluation.report import Figure, Findings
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
        self.engine, self.instruments, self.options = engine, instruments, options
        self.random, self.skipped = random.Random(seed), list[str]()
        self.seen: dict[Path, Observation] = {}
        self.person: dict[Path, str] = {}
        for path in tqdm(photos_in(folder), desc="photos", disable=None):
            try:
                engine.invert(path, aligned=options["aligned"])
                pixels = Photo.decode(path.read_bytes()).pixels
                square = Square.around(pixels) if options["aligned"] else instruments.locate(pixels)
            except (InvalidInputError, RefusedError) as error:
                self.skipped.append(str(error))
                print(f"skipped {error}", file=sys.stderr)
            else:
                self.seen[path] = instruments.observe(pixels, square)
                instruments.fid.add(self.seen[path].frame, real=True)
                self.person[path] = _person(person, path.relative_to(folder).as_posix())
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

    def run(self, pairs: int, chains: int) -> Findings:
        order = self.random.sample(list(self.seen), len(self.seen))
        sources = [order[n % len(order)] for n in range(pairs)]
        targets = [self._other(source) for source in sources]
        swaps = [
            self._observe(self.engine.swap(source, target, **self.options), target)
            for source, target in tqdm(list(zip(sources, targets, strict=True)), desc="swaps", disable=None)
        ]
        for swap in swaps:
            self.instruments.fid.add(swap.frame, real=False)
        who, where = ([self.seen[path] for path in paths] for paths in (sources, targets))
        made, named = [swap.identity for swap in swaps], self.instruments.names
        gallery = {path: seen.identity for path, seen in self.seen.items()}
        found = [self.person[identity.nearest(embedding, gallery)] for embedding in made]
        first, last = np.mean(
            [self._chain(source) for source in tqdm(order[:chains], desc="chains", disable=None)], 0
        )
        values = {
            "identity": identity.similarity(made, [seen.identity for seen in who]),
            "retrieval": np.mean(
                [name == self.person[source] for name, source in zip(found, sources, strict=True)]
            ),
            "leakage": identity.similarity(made, [seen.identity for seen in where]),
            "chain_first": first,
            "chain_tenth": last,
            "chain_kept": last / first,
        }
        figures = [Figure(name, float(value), *named["identity"]) for name, value in values.items()]
        figures += [
            Figure(
                "expression",
                expression.error([s.mesh for s in swaps], [t.mesh for t in where]),
                *named["expression"],
            ),
            Figure(
                "pose",
                float(
                    np.linalg.norm(
                        [s.pose - t.pose for s, t in zip(swaps, where, strict=True)], axis=1
                    ).mean()
                ),
                *named["pose"],
            ),
            Figure("fid", self.instruments.fid.value(), *named["fid"]),
        ]
        rows = [[seen.frame for seen in row] for row in zip(who[:SHOWN], where, swaps, strict=False)]
        return Findings(
            self.engine.pack.manifest.space,
            self.options["method"],
            len(self.seen),
            pairs,
            self.skipped,
            figures,
            rows,
        )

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
