"""Linear forms and seeds -> codes in W+."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from afs_models.arithmetic import Form, evaluate
from afs_models.latent import WIDTH, Code
from afs_models.packs.manifest import read_axes
from afs_models.packs.pack import Pack
from afs_models.stages.jobs import Draw, StyleJob


class Style:
    def __init__(self, pack: Pack) -> None:
        self.device, self.h, self.prior = pack.device, pack.style(), pack.prior()
        self.axes = read_axes(pack.folder)

    def __call__(self, jobs: Sequence[StyleJob]) -> list[Code]:
        values = iter(evaluate([job for job in jobs if isinstance(job, Form)], self._h, self.axes))
        return [next(values) if isinstance(job, Form) else self._draw(job) for job in jobs]

    def warm_up(self) -> None:
        self([Form([(1, self._draw(Draw(0)))])])

    @torch.inference_mode()
    def _h(self, codes: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.asarray(self.h(torch.from_numpy(codes).to(self.device)).cpu())

    @torch.inference_mode()
    def _draw(self, job: Draw) -> Code:
        z = np.random.RandomState(job.seed).standard_normal((1, WIDTH))  # a stream that never changes
        return self.prior.sample(torch.from_numpy(z).float().to(self.device), job.truncation)[0].cpu().numpy()
