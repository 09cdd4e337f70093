"""Beards, fringes and strands. Facial hair belongs to the target, and is kept whole."""

import torch
from torch import Tensor

from afs_models.geometry.blur import blur
from afs_models.geometry.crops import sample
from afs_models.training.alterations.donors import Donor
from afs_models.training.alterations.scene import Scene, inside
from afs_models.training.data.attributes import beard_zone, hair_zone, skin_colour, unlike_skin


def _hair_colour(scene: Scene) -> Tensor:
    """From black through brown and ginger to blond and grey."""
    warmth = scene.pictures.new_tensor([1, 0.72, 0.5]).view(3, 1, 1) ** scene.uniform(-0.2, 1.4).relu()
    return scene.log_uniform(0.05, 0.8) * warmth * (scene.chance(0.05) * scene.normal(0.5, 3)).exp()


def _fibres(scene: Scene, length: Tensor) -> Tensor:
    """Noise that is drawn out into gently waving hairs."""
    straight = scene.noise(length, scene.uniform(0.4, 0.9))
    return sample(straight, (scene.pixels + scene.field(3) * scene.uniform(2, 16))[:, 0])


def _worn_like(scene: Scene, donor: Donor) -> tuple[Tensor, Tensor]:
    """The donor laid on each face and given its skin's brightness, and where the donor is not skin."""
    laid = donor.laid_on(scene.meshes)
    own, lent = skin_colour(scene.pictures[0], scene.meshes), (skin_colour(laid, scene.meshes) + 1) / 2
    return (laid + 1) / 2 * (own / (lent + 0.02)).clamp(0.3, 1.3), unlike_skin(laid, scene.meshes)


def beards(scene: Scene, donor: Donor) -> None:
    zone, kind = beard_zone(scene.meshes, scene.side), scene.uniform(0, 1)
    colours, foreign = _worn_like(scene, donor)
    scene.cover((kind < 0.1) * zone * (2 * blur(foreign, 2.0)).clamp(max=1), colours)

    # Drawn ones: full, a goatee or a moustache. They thin out at their edges.
    offsets = scene.pixels - scene.landmark(13)
    reach = torch.where(scene.chance(0.6) > 0, 200, scene.uniform(26, 42))
    lowest = torch.where(scene.chance(0.85) > 0, 200, scene.uniform(-1, 6))
    cheeks = (offsets.imag + 0.25 * offsets.real.abs() + scene.uniform(8, 30)) / 12 + (
        offsets.real.abs() < 28
    )
    shape = (
        zone * inside(offsets.real.abs() - reach, 8) * inside(offsets.imag - lowest, 4) * cheeks.clamp(0, 1)
    )
    density = blur(shape, 1.5) * (1 + 0.15 * scene.field(10))
    fibres = _fibres(scene, scene.log_uniform(0.6, 2.5))
    drawn, stubble = (kind > 0.1) & (kind < 0.2), kind > 0.88
    hairs = (density * scene.uniform(0.6, 1.1) * (1 + scene.uniform(0.05, 0.3) * fibres)).clamp(0, 1) * drawn
    scene.cover(hairs, _hair_colour(scene) * (scene.uniform(0.05, 0.3) * fibres.roll(7, 3)).exp())
    scene.covered = torch.maximum(scene.covered, density.clamp(0, 1) * drawn)
    # Stubble is too thin to keep as it is, so it is to be carried over like a shadow.
    shade = density * scene.uniform(0.1, 0.5) * (1 + 0.35 * fibres) * stubble
    scene.light((-shade * scene.pictures.new_tensor([1.15, 1, 0.85]).view(3, 1, 1)).exp())


def fringes(scene: Scene, donor: Donor) -> None:
    colours, foreign = _worn_like(scene, donor)
    lent = blur(foreign, 1.0) * hair_zone(scene.meshes, scene.side)
    drop = 1j * scene.uniform(-4, 22).relu()  # so that many hide the brows
    lowered = sample(torch.cat([colours, lent], 1), (scene.pixels - drop)[:, 0])
    scene.cover(scene.chance(0.3) * lowered[:, 3:], lowered[:, :3], shadow=0.4)

    # Drawn locks hang from above or from one side, and fray at their ends.
    fibres = _fibres(scene, scene.log_uniform(6, 20))
    beyond = ((scene.pixels - scene.landmark(168)) * scene.direction(-0.2, torch.pi + 0.2)).real
    edge = scene.uniform(-5, 45) - beyond + 7 * scene.field(6) + scene.uniform(2, 14) * fibres
    locks = scene.happens(0.14) * inside(edge, scene.uniform(2, 12))
    scene.cover(locks, _hair_colour(scene) * (0.22 * fibres + 0.25 * scene.field(5)).exp(), shadow=0.4)


def strands(scene: Scene) -> None:
    """Loose hairs, and anything else that is thin: string, wire, lettering or paint."""
    upright = scene.chance(0.7)
    turn = upright * scene.direction(-0.6, 0.6) + (1 - upright) * scene.direction()
    across = (scene.pixels * turn).real + scene.field(3) * scene.uniform(1, 16) + scene.uniform(0, 200)
    period = scene.log_uniform(16, 160)
    distance = (across.remainder(period) - period / 2).abs() - scene.log_uniform(0.25, 3)
    extent = inside(scene.field(3) - scene.uniform(-0.3, 1.8), 0.2)
    colours = torch.where(scene.chance(0.7) > 0, _hair_colour(scene), scene.uniform(0, 1, 3))
    mask = scene.happens(0.25) * inside(distance, scene.uniform(0.8, 1.5)) * extent
    scene.cover(mask, colours * (scene.uniform(0, 0.3) * scene.field(14)).exp(), shadow=0.3)
