"""The input scale of networks that were trained on ImageNet."""

from torch import Tensor
from torchvision.transforms.functional import normalize


def standardised(frames: Tensor) -> Tensor:
    return normalize((frames + 1) / 2, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
