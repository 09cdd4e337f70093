"""Finds tensors on the wrong device without a GPU.

Tensors that are sent to "cuda" stay in main memory, and their storage is marked. They then say that they are on a GPU,
and refuse what such tensors refuse. This shows nothing of CUDA's kernels, precision or speed.
"""

import threading
from contextlib import contextmanager
from unittest.mock import patch

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

from afs.batch.in_process import threads_each

PROPERTIES = {"device": torch.device("cuda", 0), "is_cuda": True, "is_cpu": False}
UNTOUCHED = {"device", "_parse_to", "_has_compatible_shallow_copy_type", "__set__", "copy_"}
INDEXING = {"__getitem__", "__setitem__"}  # a GPU's tensor takes the CPU's as indices and values


def _on_gpu(tensor):
    return tensor.layout == torch.strided and hasattr(tensor.untyped_storage(), "on_gpu")


def _is_device(value):
    return isinstance(value, torch.device) or (isinstance(value, str) and value in ("cpu", "cuda"))


def _is_cuda(value):
    return _is_device(value) and str(value).startswith("cuda")


class _Marking(TorchFunctionMode):
    def __torch_function__(self, func, types, args=(), kwargs=None):
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        if name == "__get__" and _on_gpu(args[0]) and (asked := func.__self__.__name__) in PROPERTIES:
            return PROPERTIES[asked]
        if name in UNTOUCHED:
            return func(*args, **kwargs)
        leaves = tree_leaves((args, kwargs))
        tensors = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
        from_gpu = any(map(_on_gpu, tensors))
        if from_gpu:
            _check(name, tensors)
        devices = ["cpu"] if name == "cpu" else list(filter(_is_device, leaves))
        to_gpu = _is_cuda(devices[0]) if devices else _on_gpu(tensors[-1]) if name == "to" else from_gpu
        args, kwargs = tree_map(lambda leaf: "cpu" if _is_cuda(leaf) else leaf, (args, kwargs))
        result = func(*args, **kwargs)
        if tensors and _on_gpu(tensors[0]) != to_gpu and (devices or name == "to"):
            result = result.clone()  # as a move copies
        for tensor in tree_leaves(result) if to_gpu else ():
            if isinstance(tensor, torch.Tensor):
                tensor.untyped_storage().on_gpu = True
        return result


def _check(name, tensors):
    """Of a call with a tensor on the GPU."""
    if name in ("numpy", "__array__"):
        raise TypeError("a tensor on the GPU cannot become an array")
    allowed = name == "to" or (name in INDEXING and _on_gpu(tensors[0]))
    if not allowed and any(tensor.ndim and not _on_gpu(tensor) for tensor in tensors):
        raise RuntimeError(f"{name} got tensors on both the GPU and the CPU")


@contextmanager
def simulated_gpu():
    """In this thread, and in those that start meanwhile."""
    run = threading.Thread.run

    def run_marking(thread):
        with _Marking():
            run(thread)

    with (
        patch("torch.cuda.is_available", return_value=True),
        patch("threading.Thread.run", run_marking),
        threads_each(1),  # so that no work goes to a pool whose threads started earlier
        _Marking(),
    ):
        yield
