"""What a camera, a filter or age does to a whole photo: exposure, toning, focus and grain."""

import torch
from torch import Tensor

from afs_models.geometry.blur import blur, blur_each
from afs_models.training.alterations.scene import Scene


def crisper(pictures: Tensor) -> Tensor:
    """Real faces have sharper, deeper features than generated ones. For (..., B, 3, S, S) in [-1, 1]."""
    for width, most in ((1.2, 0.8), (5.0, 0.35)):
        amounts = most * torch.rand(pictures.shape[-4], 1, 1, 1, device=pictures.device)
        pictures = pictures + amounts * (pictures - blur(pictures, width))
    return pictures.clamp(-1, 1)


def exposure(scene: Scene) -> None:
    strength = 0.3 + scene.chance(0.4)
    gamma, gain = (strength * scene.normal(0.2)).exp(), (strength * (scene.normal(0.15) - 0.05)).exp()
    balance = (strength * scene.normal(0.05, 3)).exp()
    haze = scene.chance(0.25) * scene.uniform(0, 0.4)
    veil = scene.uniform(0.4, 1)
    scene.pictures = (
        scene.pictures.clamp(1e-4, 1) ** gamma * gain * balance * (1 - haze) + haze * veil
    ).clamp(0, 1)


def toning(scene: Scene) -> None:
    """Faded or vivid colour, black and white, or shades of one tint such as sepia."""
    weights = (scene.normal(0.4, 3) + scene.pictures.new_tensor([0, 0.3, -0.4]).view(3, 1, 1)).softmax(1)
    grey = (scene.pictures * weights).sum(2, keepdim=True)
    toned = scene.happens(0.2)
    saturation = (1 - toned) * (1 + scene.chance(0.25) * scene.uniform(-0.7, 0.4))
    sepia = scene.pictures.new_tensor([0.1, -0.02, -0.24]).view(3, 1, 1) * scene.uniform(0.4, 2)
    tint = torch.where(scene.chance(0.5) > 0, sepia, scene.normal(0.2, 3)) * toned * scene.chance(0.7)
    # A toner leaves white paper white; a filter tints it too.
    tinted = (tint * (1 - scene.uniform(-0.5, 1).relu() * grey)).exp()
    scene.pictures = (grey.lerp(scene.pictures, saturation) * tinted).clamp(0, 1)


def focus(scene: Scene) -> None:
    """Soft, small or shaken faces, and some that a phone has sharpened."""
    width = scene.chance(0.4) * scene.log_uniform(0.5, 3.5)
    across = width * (scene.chance(0.25) * scene.normal(0.5)).exp()
    scene.pictures = blur_each(scene.pictures, width, across)
    sharpening = scene.chance(0.15) * scene.uniform(0, 1)
    scene.pictures = scene.pictures + sharpening * (scene.pictures - blur(scene.pictures, 1.0))


def grain(scene: Scene) -> None:
    size = scene.log_uniform(0.25, 1)
    noise = scene.noise(size) + scene.chance(0.3) * 0.5 * scene.noise(size, channels=3)
    scene.pictures = (scene.pictures + scene.chance(0.45) * scene.log_uniform(0.004, 0.045) * noise).clamp(
        0, 1
    )
