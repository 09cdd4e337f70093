"""Light that the generator seldom draws: hard shadows, highlights and coloured lamps."""

import torch
from torch import Tensor

from afs_models.compositing.region import depth_inside
from afs_models.geometry.blur import blur
from afs_models.training.alterations.scene import Scene, inside


def _shade(scene: Scene, mask: Tensor) -> None:
    """Shade is seldom grey: the sky or a wall fills it."""
    darkness = scene.uniform(0.25, 1.3) * (1 + scene.normal(0.1, 3))
    scene.light((darkness * (scene.uniform(0, 0.3) * mask.amax((2, 3), keepdim=True) - mask)).exp())


def cast_shadows(scene: Scene) -> None:
    """The edge of a wall or a brim, blinds, or leaves."""
    across = ((scene.pixels - scene.near_face(25)) * scene.direction()).real
    across = across + scene.field(4) * scene.uniform(-10, 15).relu()
    period = scene.log_uniform(14, 90)
    bars = (across.remainder(period) - period / 2).abs() - period * scene.uniform(0.12, 0.35)
    leaves = 15 * (scene.field(7) + scene.uniform(0, 0.6) * scene.field(16) + scene.normal(0.4))
    kind = scene.uniform(0, 1)
    distance = torch.where(kind < 0.45, across, torch.where(kind < 0.75, bars, leaves))
    _shade(scene, scene.happens(0.4) * (-4 * distance / scene.log_uniform(1.5, 25)).sigmoid())


def _heights(scene: Scene) -> Tensor:
    """(B, 1, S, S): how far the face stands out towards the camera, spread from the mesh's points."""
    steps = torch.arange(scene.side, device=scene.device) + 0.5
    x, y, depth = scene.meshes[..., None].unbind(2)
    across, down = (1 / (1 + ((steps - centres) / 16).square()) ** 4 for centres in (x, y))
    return blur(((down * -depth).mT @ across / (down.mT @ across + 1e-20))[:, None], 3.0)


def sun(scene: Scene) -> None:
    """Light that follows the face's shape: a dark side, the nose's shadow, and a shine on the skin."""
    heights = _heights(scene)
    slope_y, slope_x = torch.gradient(heights, dim=(2, 3))
    normals = torch.cat([-1.5 * slope_x, -1.5 * slope_y, torch.ones_like(heights)], 1)
    normals = normals * normals.square().sum(1, keepdim=True).rsqrt()
    lamp = torch.cat([scene.normal(0.9), scene.uniform(-1.2, 0.2), scene.uniform(0.3, 1)], 1)
    lamp = lamp / lamp.norm(dim=1, keepdim=True)
    on_face = inside(-6 - depth_inside(scene.meshes, scene.side), 8)
    facing = (normals * lamp).sum(1, keepdim=True) + 0.02 * scene.field(8)
    unlit = inside(facing - scene.uniform(0, 0.5), scene.log_uniform(0.08, 1))
    _shade(scene, scene.happens(0.3) * unlit * on_face)

    halfway = lamp + lamp.new_tensor([0, 0, 1]).view(3, 1, 1)
    mirrored = (normals * halfway).sum(1, keepdim=True).relu() / halfway.norm(dim=1, keepdim=True)
    shine = mirrored ** scene.log_uniform(20, 200) * (1 + 0.3 * scene.field(24)).relu() * on_face
    shine = shine * scene.happens(0.3) * scene.uniform(0.1, 0.5) * (1 - scene.covered)
    scene.pictures = scene.pictures + shine * (1 - scene.pictures).relu()


def overhead(scene: Scene) -> None:
    """Light from above leaves the eyes in shadow, which must not pass for sunglasses."""
    width, height, drop = scene.uniform(18, 30), scene.uniform(9, 18), 1j * scene.uniform(-6, 3)
    offsets = torch.stack([scene.pixels - scene.landmark(*eye) - drop for eye in ((33, 133), (362, 263))])
    distance = torch.hypot(offsets.real / width, offsets.imag / height).amin(0) + 0.12 * scene.field(8)
    _shade(scene, scene.chance(0.3) * scene.uniform(0.3, 0.8) * inside(distance - 1, scene.uniform(0.5, 1.5)))


def lamps(scene: Scene) -> None:
    """Two lamps of any colours, one from each side."""
    across = ((scene.pixels - scene.near_face(15)) * scene.direction()).real
    first, second = (scene.uniform(-1.2, 0.25, 3) for _ in range(2))
    gains = first.exp().lerp(second.exp(), inside(across, scene.log_uniform(25, 220)))
    scene.light(gains ** (scene.happens(0.25) * scene.uniform(0.3, 1.1)))
    scene.light((scene.chance(0.3) * scene.field(3) * scene.uniform(0, 0.3)).exp())
