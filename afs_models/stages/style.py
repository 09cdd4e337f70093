"""Linear forms and seeds -> codes in W+."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from afs_models.arithmetic import Form, evaluate
from afs_models.latent import WIDTH, Code
from afs_models.packs.manifest import read_axes
from afs_models.packs.pack import Pack
from afs_models.stages.jobs import Sample, StyleJob


class Style:
    def __init__(self, pack: Pack) -> None:
        self.pack, self.device, self.prior, self.axes = (
            pack,
            pack.device,
            pack.prior(),
            read_axes(pack.folder),
        )

    @cached_property
    def h(self) -> nn.Module:
        return self.pack.style()

    def __call__(self, jobs: Sequence[StyleJob]) -> list[Code]:
        forms = [job for job in jobs if isinstance(job, Form)]
        values = iter(evaluate(forms, partial(self._apply, self.h), self.axes) if forms else ())
        return [next(values) if isinstance(job, Form) else self._sample(job) for job in jobs]

    def warm_up(self) -> None:
        code = self._sample(Sample(0))
        self([Form([(1, code)])] if self.pack.manifest.style else [])

    @torch.inference_mode()
    def _apply(self, h: nn.Module, codes: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.asarray(h(torch.from_numpy(codes).to(self.device)).cpu())

    @torch.inference_mode()
    def _sample(self, job: Sample) -> Code:
        z = np.random.RandomState(job.seed).standard_normal((1, WIDTH))  # a stream that never changes
        return self.prior.sample(torch.from_numpy(z).float().to(self.device), job.truncation)[0].cpu().numpy()
