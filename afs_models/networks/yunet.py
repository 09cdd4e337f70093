"""YuNet (Wu, Peng and Yu, 2023): a face detector of 53,000 weights, for upright faces of 10 to 300 px."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

STRIDES = (8, 16, 32)  # of the three maps on which it looks for faces
HEADS = {"cls": 1, "obj": 1, "bbox": 4, "kps": 10}  # outputs for each cell of a map


class Separable(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.pointwise = nn.Conv2d(inputs, outputs, 1)
        self.depthwise = nn.Conv2d(outputs, outputs, 3, padding=1, groups=outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.depthwise(self.pointwise(x))


class Stage(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.first, self.second = Separable(inputs, inputs), Separable(inputs, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.second(self.first(x).relu_()).relu_()


class YuNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem, self.stem_end = nn.Conv2d(3, 16, 3, stride=2, padding=1), Separable(16, 16)
        self.stages = nn.ModuleList(map(Stage, (16, 32, 64, 64, 64), (32, 64, 64, 64, 64)))
        self.laterals = nn.ModuleList(Separable(64, 64) for _ in STRIDES)
        self.heads = nn.ModuleList(Separable(64, sum(HEADS.values())) for _ in STRIDES)  # side by side

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """RGB from 0 to 255, with sides that are multiples of 32 -> a guess for each cell of each map.

        They are scores (B, N), boxes (B, N, 4) as centre, width and height, and keypoints (B, N, 5, 2):
        the eyes, the nose's tip and the mouth's corners, each pair from the viewer's left.
        """
        x = self.stem_end(self.stem(pictures).relu_()).relu_()
        x = self.stages[1](self.stages[0](F.max_pool2d(x, 2)))
        maps = [x := stage(F.max_pool2d(x, 2)) for stage in self.stages[2:]]
        guesses, coarser = [], None
        for level in reversed(range(len(STRIDES))):
            x = maps[level] if coarser is None else maps[level] + F.interpolate(coarser, scale_factor=2)
            coarser = self.laterals[level](x).relu_()
            guesses.append(_decoded(self.heads[level](coarser), STRIDES[level]))
        scores, boxes, keypoints = (torch.cat(part, 1) for part in zip(*guesses, strict=True))
        return scores, boxes, keypoints


def _decoded(outputs: Tensor, stride: int) -> tuple[Tensor, Tensor, Tensor]:
    """The network answers in strides, from each cell's corner."""
    cells, width = torch.arange(outputs.shape[2] * outputs.shape[3], device=outputs.device), outputs.shape[3]
    corners = torch.stack([cells % width, cells // width], 1)
    face, thing, box, keypoints = outputs.flatten(2).mT.split(list(HEADS.values()), 2)
    scores = (face.sigmoid() * thing.sigmoid()).sqrt()[..., 0]
    boxes = torch.cat([corners + box[..., :2], box[..., 2:].exp()], 2)
    return scores, stride * boxes, stride * (corners[:, None] + keypoints.unflatten(2, (5, 2)))
