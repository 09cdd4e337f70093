"""Draws faces and fits their meshes, a batch at a time and all on one device."""

from functools import cached_property

import torch
from torch import Tensor, nn

from afs_models.compositing.region import SMALL_FRAME_SIDE
from afs_models.faces.mesh import ALIGNED_FACE
from afs_models.geometry.crops import crop, mesh_squares, out_of_squares
from afs_models.latent import WIDTH
from afs_models.networks import face_mesh
from afs_models.networks.face_mesh import FaceMesh
from afs_models.networks.identity_projection import BANDS
from afs_models.networks.mobile_stylegan import MobileStyleGan
from afs_models.networks.preview import Preview
from afs_models.networks.window import FRAME, Window
from afs_models.training.objectives.objective import mixed_precision
from afs_models.training.regression import ridge

TRUNCATION = 0.9  # any wider, and many of this generator's faces break up
TURNED_SHARE = 0.35  # of the faces; FFHQ itself has few beyond 25 degrees
TURNED_YAW = (28.0, 65.0)  # degrees aimed at; the generator falls short at the far end


def mixed_codes(generator: MobileStyleGan, count: int) -> Tensor:
    """Codes in W+ whose bands come partly from other faces, as those of swaps do."""
    z = torch.randn(count, 1 + max(BANDS) + 1, WIDTH, device=generator.w_avg.device)
    offsets = generator.mapping(z.flatten(0, 1)).view_as(z) - generator.w_avg
    angles = 0.9 * torch.rand_like(z[:, 1:, :1]) * torch.rand_like(z[:, :1, :1])
    bands = offsets[:, :1] * angles.cos() + offsets[:, 1:] * angles.sin()  # which keeps their spread
    return generator.w_avg + TRUNCATION * bands[:, BANDS]


def yaw(meshes: Tensor) -> Tensor:
    """In degrees, from the line between the two sides of the face."""
    across = meshes[:, 454] - meshes[:, 234]
    return torch.atan2(across[:, 2], across[:, :2].norm(dim=1)).rad2deg()


class GeneratedFaces(nn.Module):
    """Frames are (B, 3, 256, 256) in [-1, 1], and meshes (B, 468, 3) in their pixels."""

    def __init__(self, generator: MobileStyleGan, preview: Preview, mesher: FaceMesh) -> None:
        super().__init__()
        self.generator, self.preview, self.mesher = generator, preview, mesher
        self.device = generator.w_avg.device

    def render(self, w: Tensor, window: Window = FRAME) -> Tensor:
        with mixed_precision(self.device):
            return self.preview(self.generator, w, SMALL_FRAME_SIDE, window).float().clamp(-1, 1)

    def mesh_in(self, pictures: Tensor, squares: Tensor) -> Tensor:
        return out_of_squares(self.mesher(crop(pictures, squares, face_mesh.INPUT_SIDE)), squares)

    def fit(self, frames: Tensor) -> Tensor:
        """The second round is centred by the first."""
        square = torch.tensor([ALIGNED_FACE.centre, ALIGNED_FACE.axis], device=self.device)
        usual = SMALL_FRAME_SIDE * square.expand(len(frames), 2)
        return self.mesh_in(frames, mesh_squares(self.mesh_in(frames, usual)))

    @cached_property
    @torch.no_grad()
    def _turning(self) -> tuple[Tensor, Tensor, Tensor]:
        """A linear reading of yaw from W, as a weight and a bias, and the step that adds one degree."""
        count = 2048 if self.device.type == "cuda" else 64  # a CPU gets a rough one, quickly
        z = torch.randn(count, WIDTH, generator=torch.Generator().manual_seed(0)).to(self.device)
        w = self.generator.sample(z, TRUNCATION)
        degrees = torch.cat([yaw(self.fit(self.render(part))) for part in w.split(count // 16)])[:, None]
        weight, bias = ridge(w[:, 0], degrees, penalty=0.02)
        step, _ = ridge(degrees, w[:, 0], penalty=0)  # how codes usually differ, which keeps them faces
        return weight[0], bias, step[:, 0]

    def turned(self, w: Tensor) -> Tensor:
        """The same codes, of which some now look well to one side."""
        weight, bias, step = self._turning
        now = w[:, 0] @ weight + bias
        wanted = now.sign() * torch.empty_like(now).uniform_(*TURNED_YAW)
        change = (wanted - now) * (torch.rand_like(now) < TURNED_SHARE)
        return w + change[:, None, None] * step
