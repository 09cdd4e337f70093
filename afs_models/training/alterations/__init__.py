"""Changes that belong to a target and not to a person: what covers the face, its light, and the camera.

For any such change T, the swap of T(target) should be T(swap). That gives exact labels from generated faces.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from afs_models.geometry.blur import blur
from afs_models.training.alterations import camera, glasses, hair, light, occluders
from afs_models.training.alterations.donors import Donor
from afs_models.training.alterations.scene import Scene
from afs_models.training.data.samples import Samples


def _scene(versions: Sequence[Tensor], meshes: Tensor) -> Scene:
    return Scene(torch.stack(list(versions)) / 2 + 0.5, meshes)


def _photograph(scene: Scene) -> list[Tensor]:
    for change in (camera.exposure, camera.toning, camera.focus, camera.grain):
        change(scene)
    return list(scene.pictures * 2 - 1)


@torch.no_grad()
def altered(versions: Sequence[Tensor], meshes: Tensor, samples: Samples) -> tuple[list[Tensor], Tensor]:
    """Alter each version (B, 3, S, S) of some faces alike. Also gives where they are now covered."""
    scene = _scene(versions, meshes)
    bearded, fringed, other = (
        Donor.draw(samples, kind, scene.count, scene.side) for kind in ("beard", "fringe", "anyone")
    )
    hair.beards(scene, bearded)
    light.overhead(scene)
    occluders.tongues(scene)
    glasses.glasses(scene)
    hair.fringes(scene, fringed)
    light.sun(scene)
    hair.strands(scene)
    occluders.hands(scene)
    occluders.objects(scene, other)
    occluders.other_heads(scene, other)
    light.cast_shadows(scene)
    light.lamps(scene)
    return _photograph(scene), blur(scene.covered, 0.5)


@torch.no_grad()
def rephotographed(frames: Tensor, meshes: Tensor) -> Tensor:
    """For sources, which are seldom covered: other light, and another camera."""
    scene = _scene([frames], meshes)
    scene.busy = scene.busy / 2
    light.cast_shadows(scene)
    light.lamps(scene)
    return _photograph(scene)[0]
