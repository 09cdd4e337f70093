"""Times a call against the floor that its arithmetic sets."""

import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch.utils.flop_counter import FlopCounterMode

from afs.batch.in_process import threads_each
from afs.bench.timing import Timing, timed
from afs_models.packs.pack import Pack


def against_floor(call: Callable[[], object], rounds: int, pack: Pack) -> Timing:
    """The floor is the call's operations at the pace of one large convolution."""
    x, weight = (
        torch.randn(shape, device=pack.device, dtype=pack.dtype).to(memory_format=torch.channels_last)
        for shape in ((1, 256, 128, 128), (256, 256, 3, 3))
    )

    def convolve() -> float:
        return F.conv2d(x, weight, padding=1)[0, 0, 0, 0].item()  # which waits for a GPU

    gflop, pace = _gflop(call), timed(convolve, 5)["p50_ms"] / _gflop(convolve)
    return timed(call, rounds) | {"gflop": gflop, "floor_ms": gflop * pace}


def _gflop(call: Callable[[], object]) -> float:
    """Of torch's networks alone: the mesh and image work have no such count."""
    formulas = (
        {torch.ops.mkldnn._convolution_pointwise: _prepacked_flop}
        if torch.backends.mkldnn.is_available()
        else {}
    )
    # On one thread, as the counter sees no other.
    with threads_each(1), FlopCounterMode(display=False, custom_mapping=formulas) as counter:
        call()
    return counter.get_total_flops() / 1e9


def _prepacked_flop(picture: torch.Size, kernel: torch.Size, *_: object, out_shape: torch.Size) -> int:
    return 2 * math.prod(out_shape) * math.prod(kernel) // out_shape[1]
