"""Other generated faces, from which alterations borrow hair, heads and textures."""

from dataclasses import dataclass

from torch import Tensor

from afs_models.compositing.spline import origins
from afs_models.geometry.crops import sample
from afs_models.training.data.samples import Samples


@dataclass(frozen=True)
class Donor:
    frames: Tensor
    meshes: Tensor
    side: int  # of the pictures that borrow from it

    @classmethod
    def draw(cls, samples: Samples, kind: str, count: int, side: int) -> "Donor":
        rows = samples.draw(kind, count)
        return cls(samples.frames(rows), samples.meshes[rows], side)

    def laid_on(self, meshes: Tensor) -> Tensor:
        return sample(self.frames, origins(self.meshes, meshes, self.side))
