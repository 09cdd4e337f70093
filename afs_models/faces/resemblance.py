"""A second opinion on whether a changed face is still its owner's, from a network unlike the recogniser."""

from collections.abc import Sequence

import numpy as np
import torch

from afs_models.geometry.crops import ENCODER_INPUT_SIDE, arcface_chips
from afs_models.geometry.landmarks import ffhq_square
from afs_models.geometry.square import Pixels, Points
from afs_models.geometry.tensors import to_tensor
from afs_models.latent import Embedding
from afs_models.networks.identity_network import IdentityNetwork


@torch.inference_mode()
def resemblance(
    network: IdentityNetwork, pictures: Sequence[Pixels], embeddings: Sequence[Embedding], mesh: Points
) -> float:
    """The cosine between the faces under `mesh` in two pictures: near 0 for strangers, and 1 for the same."""
    square = ffhq_square(mesh)
    views = [square.view(picture, ENCODER_INPUT_SIDE) for picture in pictures]
    frames = to_tensor(views, network.head.weight.device)
    meshes = frames.new_tensor(square.from_photo(mesh) * ENCODER_INPUT_SIDE).expand(2, -1, -1)
    first, second = network(arcface_chips(frames, meshes), frames.new_tensor(np.array(embeddings)))
    return float(first @ second)
