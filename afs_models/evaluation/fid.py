"""The Fréchet distance between swaps and real photos, by torchmetrics."""

from pathlib import Path

import safetensors.torch
import torch
import torchvision
from huggingface_hub import hf_hub_download
from torch import Tensor, nn
from torchmetrics.image.fid import FrechetInceptionDistance

from afs_models.errors import ModelError
from afs_models.evaluation.imagenet import standardised
from afs_models.geometry.square import Pixels

STAND_IN = "timm/resnet18.a1_in1k"


class ResNetFeatures(nn.Module):
    num_features = 512

    def __init__(self, models: Path) -> None:
        super().__init__()
        self.resnet = torchvision.models.resnet18()
        file = hf_hub_download(STAND_IN, "model.safetensors", cache_dir=models / "hub")
        self.resnet.load_state_dict(safetensors.torch.load_file(file))
        self.resnet.fc = nn.Identity()

    def forward(self, pictures: Tensor) -> Tensor:
        return self.resnet(standardised(pictures / 127.5 - 1))


class Fid:
    def __init__(self, inception: Path | None, models: Path) -> None:
        if inception is None:
            self.metric = FrechetInceptionDistance(ResNetFeatures(models).eval())
            return
        try:
            self.metric = FrechetInceptionDistance(2048, feature_extractor_weights_path=str(inception))
        except Exception as error:  # a pickle can fail in any way at all
            raise ModelError(f"{inception} does not hold torch-fidelity's Inception weights") from error

    @torch.no_grad()
    def add(self, frame: Pixels, real: bool) -> None:
        self.metric.update(torch.from_numpy(frame).permute(2, 0, 1)[None], real)

    def value(self) -> float:
        return float(self.metric.compute())
