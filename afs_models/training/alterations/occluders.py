"""Things in front of a face: objects, food, tongues, hands and other heads."""

import torch
from torch import Tensor

from afs_models.compositing.region import depth_inside
from afs_models.geometry.crops import as_complex, sample
from afs_models.training.alterations.donors import Donor
from afs_models.training.alterations.scene import Scene, inside, to_rounded_box, to_segment
from afs_models.training.data.attributes import skin_colour


def _rounded(scene: Scene, distance: Tensor) -> Tensor:
    """Shading that darkens towards a shape's edge."""
    return 1 - scene.uniform(-0.2, 0.45).relu() * (distance.clamp(max=0) / scene.uniform(2, 8)).exp()


def _ragged(scene: Scene) -> Tensor:
    return scene.pixels + torch.complex(*scene.field(6, 2).chunk(2, 1)) * scene.uniform(-3, 6).relu()


def objects(scene: Scene, donor: Donor) -> None:
    """Half are at the mouth, as food, cups and microphones are. Some are as large as a mask or a phone."""
    at_mouth = scene.landmark(13, 14) + torch.complex(scene.normal(14), scene.normal(10) + 6)
    centre = torch.where(scene.chance(0.5) > 0, at_mouth, scene.near_face(42))
    width, height = scene.log_uniform(7, 60), scene.log_uniform(4, 38)
    offsets = (_ragged(scene) - centre) * scene.direction()
    distance = to_rounded_box(offsets, width, height, scene.uniform(0.2, 1.5).clamp(max=1))

    corner = torch.complex(256 * scene.chance(0.5), 256 * scene.chance(0.3))  # background, hair or clothes
    borrowed = (
        sample(donor.frames, (corner.lerp(128 + 128j + 0 * corner, 0.3) + offsets * 0.7)[:, 0]) / 2 + 0.5
    )
    skin = skin_colour(scene.pictures[0], scene.meshes)  # biscuits and bread are close to it
    plain = torch.where(scene.chance(0.3) > 0, skin * scene.normal(0.22, 3).exp(), scene.uniform(0, 1, 3))
    plain = plain.lerp(plain.mean(1, keepdim=True) ** 2, scene.chance(0.2))
    texture = scene.uniform(0, 0.2) * scene.field(8) + scene.log_uniform(0.005, 0.15) * scene.field(64)
    colours = torch.where(scene.chance(0.3) > 0, borrowed, plain * texture.exp()) * _rounded(scene, distance)
    scene.cover(scene.happens(0.4) * inside(distance, scene.log_uniform(0.8, 2.5)), colours, shadow=0.45)


def tongues(scene: Scene) -> None:
    offsets = (scene.pixels - scene.landmark(13, 14)) * scene.direction(-0.4, 0.4)
    distance = to_rounded_box(offsets, scene.uniform(10, 19), scene.uniform(14, 40), scene.uniform(0.8, 1))
    pink = (
        scene.pictures.new_tensor([0.75, 0.4, 0.43]).view(3, 1, 1)
        * (scene.normal(0.15) + scene.normal(0.06, 3)).exp()
    )
    groove = 1 - scene.uniform(0, 0.25) * inside(offsets.real.abs() - 0.5, 2)
    colours = pink * groove * _rounded(scene, distance) * (0.04 * scene.field(32)).exp()
    scene.cover(scene.chance(0.06) * inside(torch.maximum(distance, -offsets.imag)), colours, shadow=0.3)


def hands(scene: Scene) -> None:
    """They have the face's own colour, so only their edges, and what they hide, tell them from it."""
    reach = scene.direction()  # from the knuckles to the fingertips
    knuckles, radius = scene.near_face(28) - reach * scene.uniform(45, 85), scene.uniform(6, 10.5)
    pixels, fingers = _ragged(scene).lerp(scene.pixels + 0 * reach, 0.6), []
    for place in (-1.5, -0.5, 0.5, 1.5):
        root = knuckles + 1j * reach * place * 2 * radius
        tip = root + reach * scene.direction(-0.2, 0.2) * scene.uniform(55, 90) * scene.chance(0.8)
        fingers.append(to_segment(pixels, root, tip) - radius)
    palm = to_segment(pixels, knuckles - reach * 3 * radius, knuckles - reach * 120) - 4.2 * radius
    distance = torch.stack([*fingers, palm]).amin(0)
    skin = skin_colour(scene.pictures[0], scene.meshes) * (scene.normal(0.13) + scene.normal(0.03, 3)).exp()
    edges = 1 - scene.uniform(0.15, 0.5) * (distance.clamp(max=0) / scene.uniform(1.5, 5)).exp()
    colours = skin * edges * (0.08 * scene.field(10) + 0.025 * scene.field(48)).exp()
    scene.cover(scene.happens(0.2) * inside(distance, 1.3), colours, shadow=0.5)


def other_heads(scene: Scene, donor: Donor) -> None:
    """Cheek to cheek, or half in front."""
    beside = scene.direction(-0.6, 0.6) * (2 * scene.chance(0.5) - 1) * scene.uniform(95, 150)
    own_centre, its_centre = (as_complex(m.mean(1)).view(-1, 1, 1, 1) for m in (scene.meshes, donor.meshes))
    places = its_centre + (scene.pixels - own_centre - beside) * scene.direction(-0.4, 0.4)
    distance = -depth_inside(donor.meshes, donor.frames.shape[-1]) - scene.uniform(-10, 28).relu()
    head = sample(torch.cat([donor.frames / 2 + 0.5, inside(distance, 1.5)], 1), places[:, 0])
    scene.cover(scene.happens(0.14) * head[:, 3:], head[:, :3], shadow=0.4)
