"""A second opinion on whether a changed face is still its owner's, from a network unlike the recogniser."""

from collections.abc import Sequence

import numpy as np
import torch

from afs_models.geometry.crops import arcface_chips
from afs_models.geometry.landmarks import ffhq_square
from afs_models.geometry.square import Pixels, Points
from afs_models.geometry.tensors import to_tensor
from afs_models.latent import Embedding
from afs_models.networks.identity_network import IdentityNetwork

VIEW_SIDE = 256  # of the aligned frames that the network learnt from


@torch.inference_mode()
def resemblance(
    network: IdentityNetwork, pictures: Sequence[Pixels], embeddings: Sequence[Embedding], mesh: Points
) -> float:
    """The cosine between the faces under `mesh` in two pictures: near 0 for strangers, and 1 for the same."""
    square = ffhq_square(mesh)
    frames = to_tensor([square.view(picture, VIEW_SIDE) for picture in pictures], network.head.weight.device)
    meshes = frames.new_tensor(square.from_photo(mesh) * VIEW_SIDE).expand(2, -1, -1)
    first, second = network(arcface_chips(frames, meshes), frames.new_tensor(np.array(embeddings)))
    return float(first @ second)
