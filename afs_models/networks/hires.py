"""HiRes (Xu et al., 2022): at the published size, and a narrow one for the compact generator."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.geometry import landmarks
from afs_models.latent import ROWS, WIDTH
from afs_models.methods import POINTS, POINTS_FRAME
from afs_models.networks import mobile_stylegan, stylegan2
from afs_models.networks.compact_encoder import AXES
from afs_models.networks.feature_blender import FeatureBlender
from afs_models.networks.highway import RowLinear
from afs_models.networks.psp import Pyramid

STRUCTURE = 7  # the rows of a code that hold pose and shape; the rest is appearance


def _fused(source: Tensor, direction: Tensor, target: Tensor, kept: int) -> Tensor:
    """The source's first `kept` rows, moved to the target's pose, and then the target's rows."""
    moved = source + F.pad(direction, (0, 0, 0, ROWS - STRUCTURE))
    return torch.cat([moved[:, :kept], target[:, kept:]], 1)


class PublishedHiRes(nn.Module):
    """With the four things that the released checkpoint needs and the paper does not say."""

    KEPT = 11

    def __init__(self) -> None:
        super().__init__()
        self.landmark_encoder = Pyramid(STRUCTURE, 2 * POINTS, POINTS_FRAME)
        self.edit = RowLinear(WIDTH, WIDTH)  # `bald_model`
        self.blender = FeatureBlender(stylegan2.CHANNELS[1:], hidden=16)

    def direction(self, source: Tensor, target: Tensor) -> Tensor:
        """From points (B, 106, 2) in pixels of a 256 px frame. Each lights one pixel of its own map."""
        x, y = torch.cat([source, target], 1).long().unbind(2)
        maps = source.new_zeros(*x.shape, POINTS_FRAME**2).scatter_(2, (y * POINTS_FRAME + x)[..., None], 1)
        return self.landmark_encoder(maps.unflatten(2, (POINTS_FRAME, POINTS_FRAME)))

    def code(self, source: Tensor, direction: Tensor, target: Tensor) -> Tensor:
        w = _fused(source, direction, target, self.KEPT)
        return w + 2 * self.edit(w.transpose(0, 1)).transpose(0, 1)

    def blend(self, layers: Sequence[Tensor], target: Tensor, mask: Tensor) -> Tensor:
        """`layers` are all that the generator yields. Each mask is resized from the last, so from 8 px."""
        features = layers[1::2]
        masks = [mask := F.interpolate(mask, x.shape[2:], mode="bilinear") for x in features]
        return self.blender(features, target, masks)


class NarrowHiRes(nn.Module):
    """Guided by our mesh, or with `pictures` by the faces themselves (the supplement's Var.3).

    The decoder works up to 256 px, and its answer corrects a plain blend of the two pictures,
    which brings the finer detail.
    """

    KEPT = 9  # rows of the source. With the paper's seven, a swap looks more like the target
    BLENDED_SIDE = 256
    WIDTHS = (32, 32, 32, 32, 16, 16)  # at 8, 16, ... 256 px
    LEVELS = ((32, 1), (48, 1), (64, 1), (96, 1))
    axes: Tensor

    def __init__(self, pictures: bool = False) -> None:
        super().__init__()
        self.pictures, self.guide_size = pictures, 64 if pictures else 32
        channels = 2 * (3 if pictures else len(landmarks.GUIDES))
        self.landmark_encoder = Pyramid(STRUCTURE, channels, self.guide_size, self.LEVELS, AXES)
        self.register_buffer("axes", torch.empty(AXES, WIDTH))  # the encoder answers in deviations along them
        sizes = zip(mobile_stylegan.CHANNELS[1:], self.WIDTHS, strict=False)
        self.narrow = nn.ModuleList(nn.Conv2d(wide, width, 1) for wide, width in sizes)
        self.blender = FeatureBlender(self.WIDTHS, hidden=16)

    def guide(self, frames: Tensor, meshes: Tensor) -> Tensor:
        """What the landmark encoder sees of aligned frames, whose meshes are in frames of side 1."""
        if self.pictures:
            return F.adaptive_avg_pool2d(frames, self.guide_size)
        inner = (meshes[:, landmarks.GUIDES, :2, None] - meshes.new_tensor([[0.15], [0.22]])) / 0.7
        pixels = torch.arange(self.guide_size, device=meshes.device) + 0.5
        x, y = torch.exp(-0.5 * (pixels - inner * self.guide_size) ** 2).unbind(2)
        return 8 * y[..., None] * x[..., None, :]  # a blob, which shows a point's place within a pixel

    def deviations(self, source: Tensor, target: Tensor) -> Tensor:
        return self.landmark_encoder(torch.cat([source, target], 1))

    def direction(self, source: Tensor, target: Tensor) -> Tensor:
        return self.deviations(source, target) @ self.axes

    def code(self, source: Tensor, direction: Tensor, target: Tensor) -> Tensor:
        return _fused(source, direction, target, self.KEPT)

    def blend(self, layers: Sequence[Tensor], target: Tensor, mask: Tensor) -> Tensor:
        """`layers` are the generator's, at least up to 256 px, and last its picture at `target`'s size."""
        features = [narrow(x) for narrow, x in zip(self.narrow, layers[1::2], strict=False)]
        masks = [F.adaptive_avg_pool2d(mask, x.shape[-1]) for x in features]
        correction = self.blender(features, F.adaptive_avg_pool2d(target, self.BLENDED_SIDE), masks)
        return (
            target
            + (layers[-1] - target) * mask
            + F.interpolate(correction, target.shape[2:], mode="bilinear")
        )
