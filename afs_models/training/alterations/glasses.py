"""Glasses and sunglasses, of many shapes."""

import torch

from afs_models.training.alterations.scene import Scene, inside, to_rounded_box, to_segment


def glasses(scene: Scene) -> None:
    worn, slip = scene.happens(0.36), 1j * scene.uniform(-2, 8)
    left, right = scene.landmark(33, 133) + slip, scene.landmark(362, 263) + slip
    apart, middle = right - left, (left + right) / 2
    # Mirrored about the nose, so that one lens draws both.
    level = (scene.pixels - middle) * apart.conj() / apart.abs()
    offsets = torch.complex(level.real.abs() - apart.abs() * scene.uniform(0.5, 0.58), level.imag)
    width, height = apart.abs() * scene.uniform(0.34, 0.47), scene.uniform(11, 27)
    slanted = (
        offsets + offsets.real * offsets.imag * scene.uniform(0, 0.008) + offsets.imag * scene.normal(0.08)
    )
    to_lens = to_rounded_box(slanted, width, height, scene.uniform(0.35, 1))
    _lenses(scene, worn * inside(to_lens))

    thickness = scene.log_uniform(0.35, 3.4) * (
        1 - scene.uniform(0, 0.6) * (offsets.imag / height).clamp(-1, 1)
    )
    hinge = -1j * height * scene.uniform(0.1, 0.65)
    to_bridge = to_segment(level, hinge - 0.2 * apart.abs(), hinge + 0.2 * apart.abs()) + 9 * (to_lens < 0)
    arms = [
        to_segment(scene.pixels, eye + hinge + side * 1.08 * width, scene.landmark(temple))
        for eye, side, temple in ((left, -1, 127), (right, 1, 356))
    ]
    to_frame = torch.stack([to_lens.abs(), to_bridge, *(arm + 9 * (to_lens < 0) for arm in arms)]).amin(0)

    brown = offsets.real.new_tensor([1, 0.65, 0.42]).view(3, 1, 1)
    hue = torch.where(scene.chance(0.2) > 0, scene.uniform(0.1, 1, 3), brown ** scene.uniform(-1, 1.3).relu())
    glints = (scene.field(20) * scene.uniform(0, 0.6)).exp()
    scene.cover(worn * inside(to_frame - thickness), scene.log_uniform(0.04, 0.8) * hue * glints, shadow=0.5)


def _lenses(scene: Scene, lenses: torch.Tensor) -> None:
    """Eyes behind clear or tinted lenses are still swapped. Dark or mirrored lenses hide them."""
    kind = scene.uniform(0, 1)
    tint = torch.where(kind < 0.2, scene.uniform(0.2, 0.9), scene.uniform(-0.05, 0.12))
    scene.light((-lenses * tint * (1 + scene.normal(0.25, 3))).exp())
    glare = lenses * scene.chance(0.35) * scene.uniform(0.1, 0.5) * inside(1 - scene.field(12), 0.6)
    scene.pictures = scene.pictures.lerp(scene.uniform(0.6, 1, 3), glare)
    dark = (
        scene.log_uniform(0.02, 0.25) * (scene.normal(0.25, 3) + scene.uniform(0, 0.7) * scene.field(8)).exp()
    )
    seen_through = scene.pictures[0] * scene.uniform(-0.15, 0.15).relu()
    scene.cover(lenses * (kind > 0.8), dark + seen_through)
