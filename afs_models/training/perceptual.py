"""LPIPS on VGG-16, for Eq. 11."""

import warnings
from pathlib import Path

import lpips
import safetensors.torch
from torch import nn


def perceptual_distance(vgg: Path) -> nn.Module:
    with warnings.catch_warnings(action="ignore"):  # it calls torchvision in an old way
        network: nn.Module = lpips.LPIPS(net="vgg", pnet_rand=True, verbose=False)
    weights, trunk = safetensors.torch.load_file(vgg), network.get_submodule("net")
    # lpips names a layer `slice2.5` where torchvision has `features.5`.
    trunk.load_state_dict({key: weights[f"features.{key.partition('.')[2]}"] for key in trunk.state_dict()})
    return network.eval().requires_grad_(False)
