"""Readies a frozen network for a CPU, where it then runs up to twice as fast, and gives no gradients.

On every call, torch copies a convolution's kernel into the layout that oneDNN computes in. For one small
picture that takes as long as the convolution, so here it is done once, by the operators that torch's own
compiler uses.
"""

from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

Network = TypeVar("Network", bound=nn.Module)


class PrepackedConv(nn.Module):
    """It computes in its kernel's precision."""

    def __init__(self, conv: nn.Conv2d) -> None:
        super().__init__()
        self.weight: Tensor = conv.weight.data
        self.bias = None if conv.bias is None else conv.bias.data.to(self.weight.dtype)
        self.geometry = conv.padding, conv.stride, conv.dilation, conv.groups

    def forward(self, x: Tensor) -> Tensor:
        weight = self.weight
        if not weight.is_mkldnn:  # the best layout depends on the picture's size
            weight = self.weight = torch.ops.mkldnn._reorder_convolution_weight(
                weight, *self.geometry, x.shape
            )
        x = x.to(weight.dtype)
        return torch.ops.mkldnn._convolution_pointwise(x, weight, self.bias, *self.geometry, "none", [], "")


def _can_prepack(conv: nn.Conv2d) -> bool:
    if not (conv.weight.is_cpu and torch.backends.mkldnn.is_available()):
        return False
    return conv.weight.dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported()


def prepacked(network: Network) -> Network:
    """The same network, changed in place. Batch norms are folded into the convolutions before them."""
    for parent in list(network.modules()):
        if [type(layer) for layer in parent.children()] == [nn.Conv2d, nn.BatchNorm2d]:
            assert isinstance(parent, nn.Sequential), "so the norm does follow the convolution"
            parent[0] = fuse_conv_bn_eval(parent[0], parent.pop(1))  # type: ignore[arg-type,type-var]
        for name, layer in parent.named_children():
            if isinstance(layer, nn.Conv2d) and _can_prepack(layer):
                setattr(parent, name, PrepackedConv(layer))
    return network
