"""A batch of faces while it is being altered, and the dice that decide how."""

import torch
import torch.nn.functional as F
from torch import Tensor

from afs_models.geometry.blur import blur_each
from afs_models.geometry.crops import as_complex, pixel_centres


class Scene:
    """`pictures` is (versions, B, 3, S, S) from 0 to 1, and each version of a face is altered alike.

    Lengths are in pixels, at the scale of a 256 px frame. Every random value is (B, channels, 1, 1).
    """

    def __init__(self, pictures: Tensor, meshes: Tensor) -> None:
        self.pictures, self.meshes = pictures, meshes
        self.count, self.side, self.device = len(meshes), pictures.shape[-1], meshes.device
        self.pixels = pixel_centres(self.side, self.device)
        self.busy = self.uniform(0, 1.4)  # so that some faces are nearly plain, and some have all at once
        self.covered = torch.zeros_like(pictures[0, :, :1])

    def uniform(self, low: float, high: float, channels: int = 1) -> Tensor:
        return torch.empty(self.count, channels, 1, 1, device=self.device).uniform_(low, high)

    def log_uniform(self, low: float, high: float) -> Tensor:
        return low * (high / low) ** self.uniform(0, 1)

    def normal(self, spread: float, channels: int = 1) -> Tensor:
        return spread * torch.randn(self.count, channels, 1, 1, device=self.device)

    def chance(self, probability: float) -> Tensor:
        """1 for some faces, and 0 for the rest."""
        return (self.uniform(0, 1) < probability).float()

    def happens(self, probability: float) -> Tensor:
        """As `chance`, for whether a whole alteration is made."""
        return (self.uniform(0, 1) < probability * self.busy).float()

    def direction(self, low: float = -torch.pi, high: float = torch.pi) -> Tensor:
        """A complex number of length 1, at an angle in that range."""
        angles = self.uniform(low, high)
        return torch.complex(angles.cos(), angles.sin())

    def field(self, cells: int, channels: int = 1) -> Tensor:
        """Smooth noise of spread about 1, with so many bumps across the picture."""
        noise = torch.randn(self.count, channels, cells + 1, cells + 1, device=self.device)
        unit = torch.eye(cells + 1, device=self.device)[None, None]
        enlarge = F.interpolate(unit, (self.side, cells + 1), mode="bicubic")  # as a matrix, which is quicker
        return enlarge @ noise @ enlarge.mT

    def noise(self, down: Tensor, across: Tensor | None = None, channels: int = 1) -> Tensor:
        """Noise of spread 1, with a grain of that size."""
        white = torch.randn(self.count, channels, self.side, self.side, device=self.device)
        noise = blur_each(white, down, across)
        return noise / noise.std((2, 3), keepdim=True)

    def landmark(self, *points: int) -> Tensor:
        """The mean of some points of the mesh, as a complex number."""
        return as_complex(self.meshes[:, list(points)].mean(1)).view(-1, 1, 1, 1)

    def near_face(self, spread: float) -> Tensor:
        return self.landmark(4) + torch.complex(self.normal(spread), self.normal(spread))

    def light(self, gain: Tensor) -> None:
        self.pictures = self.pictures * gain

    def cover(self, mask: Tensor, colours: Tensor, shadow: float = 0) -> None:
        """Put something in front of the face. `shadow` is the darkest that its own shadow may be."""
        if shadow:
            cast = blur_each(mask.roll((3, 1), (2, 3)), self.log_uniform(1, 5))
            self.light(1 - self.uniform(-shadow, shadow).relu() * cast)
        self.pictures = self.pictures.lerp(colours.clamp(0, 1), mask)
        self.covered = torch.maximum(self.covered, mask)


def inside(distance: Tensor, softness: Tensor | float = 1) -> Tensor:
    """The mask of a shape, from the signed distance to its edge, which is negative within."""
    return (0.5 - distance / softness).clamp(0, 1)


def to_segment(pixels: Tensor, start: Tensor, end: Tensor) -> Tensor:
    """Each pixel's distance from a straight line between two places."""
    along = ((pixels - start) / (end - start + 1e-3)).real.clamp(0, 1)
    return (pixels - start - along * (end - start)).abs()


def to_rounded_box(offsets: Tensor, width: Tensor, height: Tensor, roundness: Tensor) -> Tensor:
    """The signed distance to a box of those half-sides about 0. `roundness` is from 0 to 1."""
    radius = roundness * torch.minimum(width, height)
    x, y = offsets.real.abs() - width + radius, offsets.imag.abs() - height + radius
    return torch.hypot(x.relu(), y.relu()) + torch.maximum(x, y).clamp(max=0) - radius
