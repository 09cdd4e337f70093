"""Times the stages of a swap one by one, in this process."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from afs.bench.bench import Bench
from afs.bench.floor import against_floor
from afs.sdk.local import LocalEngine
from afs_models.arithmetic import Form
from afs_models.latent import Code
from afs_models.media.source import PhotoFile
from afs_models.stages.direct import DirectStages
from afs_models.stages.jobs import (
    FaceToRender,
    FileOutput,
    InversionJob,
    InvertedFace,
    Synthesised,
    SynthesisJob,
)

BATCH = 8
Pairs = Sequence[tuple[InvertedFace, InvertedFace]]  # source and target


@dataclass(frozen=True)
class StagedSwaps:
    """`count` swaps that go through each stage as one batch. Each stage decodes afresh, as a replica does."""

    stages: DirectStages
    photos: Sequence[bytes]  # the source and the target
    count: int = 1
    aligned: bool = False

    def __call__(self) -> list[Synthesised]:
        pairs = self.inversion()
        return self.synthesis(pairs, self.style(pairs))

    def inversion(self) -> Pairs:
        photos = [*self.photos] * self.count
        jobs = [InversionJob(PhotoFile(photo, "photo"), aligned=self.aligned) for photo in photos]
        faces = [seen.faces[0] for seen in self.stages.inversion(jobs)]
        return list(zip(faces[::2], faces[1::2], strict=True))

    def style(self, pairs: Pairs) -> list[Code]:
        return self.stages.styles(
            [Form([(1, who.latent.code)], [(1, where.latent.code)]) for who, where in pairs]
        )

    def synthesis(self, pairs: Pairs, codes: Sequence[Code]) -> list[Synthesised]:
        faces = (
            FaceToRender(code, where, who.person) for code, (who, where) in zip(codes, pairs, strict=True)
        )
        target = partial(PhotoFile, self.photos[1], "photo")
        return self.stages.synthesis(
            [SynthesisJob([face], FileOutput(), target(), composite=True) for face in faces]
        )


def time_stages(bench: Bench) -> None:
    engine = bench.engine
    assert isinstance(engine, LocalEngine), "a server's stages are out of reach"
    swap = StagedSwaps(engine.stages, bench.inputs.portraits)
    pairs = swap.inversion()
    calls: dict[str, Callable[[], object]] = {
        "inversion of 2 photos": swap.inversion,
        "style": partial(swap.style, pairs),
        "synthesis": partial(swap.synthesis, pairs, swap.style(pairs)),
    }
    for name, call in calls.items():
        bench.record(name, partial(against_floor, call, bench.rounds, engine.pack))
    bench.time_slow(f"all three, in batches of {BATCH}", replace(swap, count=BATCH), BATCH)
