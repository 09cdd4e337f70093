"""Finds the named directions of the compact generator's W+, from generated faces alone.

Each face is model-labelled: its age, sex and glasses by SigLIP, and its smile and pose by its mesh. One
regression of the codes on all the labels then gives each label's direction with the others held still.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor
from tqdm import tqdm
from transformers import AutoTokenizer, SiglipModel

from afs_models.faces.pose import pose_of, smile_of
from afs_models.geometry.square import Pixels
from afs_models.geometry.tensors import to_pixels, to_tensor
from afs_models.latent import ROWS, WIDTH
from afs_models.packs.pack import Pack
from afs_models.packs.state import save_state

LABELLER, LABELLER_INPUT_SIDE, PROMPT_TOKENS = "google/siglip-base-patch16-224", 224, 64
# For each label, what a face may be called, and the label's value if so.
PROMPTS = {
    "age": {f"a photo of a {years} year old person.": years for years in (3, 6, 10, 15, *range(20, 90, 5))},
    "male": {"a photo of a female.": 0, "a photo of a male.": 1},
    "glasses": {"a photo of a face.": 0, "a photo of a face with eyeglasses.": 1},
}
FRAME_SIDE, FACES_PER_BATCH = 256, 8
TRUNCATION = 0.85
# The later rows hold colour and light, which no edit should move.
MOVED_ROWS = {"age": 11, "smile": 9, "yaw": 7, "pitch": 7}
# A broad smile is the step from the 16th percentile of `smile_of` to the 84th.
LABEL_PER_UNIT = {"smile": 0.25}


class Labeller:
    """Zero-shot: a label is the mean of its prompts' values, weighted by how well each fits the picture."""

    @torch.inference_mode()
    def __init__(self, pack: Pack) -> None:
        self.pack, self.model = pack, SiglipModel.from_pretrained(LABELLER).to(pack.device)
        tokenizer, self.texts = AutoTokenizer.from_pretrained(LABELLER), {}
        for label, prompts in PROMPTS.items():
            tokens = tokenizer(list(prompts), padding="max_length", max_length=PROMPT_TOKENS).input_ids
            texts = self.model.text_model(torch.tensor(tokens, device=pack.device)).pooler_output
            self.texts[label] = F.normalize(texts) * self.model.logit_scale.exp()

    @torch.inference_mode()
    def __call__(self, frames: Sequence[Pixels]) -> dict[str, NDArray[np.float64]]:
        views = F.interpolate(to_tensor(frames, self.pack.device), LABELLER_INPUT_SIDE, mode="area")
        with self.pack.autocast():
            seen = F.normalize(self.model.vision_model(views).pooler_output.float())
        return {
            label: (seen @ texts.T).softmax(1).cpu().numpy() @ list(PROMPTS[label].values())
            for label, texts in self.texts.items()
        }


@torch.inference_mode()
def labelled_faces(pack: Pack, count: int) -> tuple[NDArray[np.float32], dict[str, NDArray[np.float64]]]:
    """Codes in W, and each label's values."""
    generator, preview, fitter, labeller = pack.generator(), pack.preview(), pack.fitter(), Labeller(pack)
    noise = torch.randn(count, WIDTH, generator=torch.Generator().manual_seed(0))
    codes, batches = generator.sample(noise.to(pack.device), TRUNCATION), []
    for batch in tqdm(codes.split(FACES_PER_BATCH), disable=None):
        with pack.autocast():
            frames = list(to_pixels(preview(generator, batch, FRAME_SIDE)))
        meshes = [fitter.fit_aligned(frame)[0] for frame in frames]
        yaw, pitch, _ = np.transpose([pose_of(mesh) for mesh in meshes])
        smile = np.array([smile_of(mesh) for mesh in meshes])
        batches.append(labeller(frames) | {"smile": smile, "yaw": yaw, "pitch": pitch})
    labels = {label: np.concatenate([batch[label] for batch in batches]) for label in batches[0]}
    return codes[:, 0].cpu().numpy(), labels


def directions(codes: NDArray[np.float32], labels: dict[str, NDArray[np.float64]]) -> dict[str, Tensor]:
    """For each name, the step in W+ that raises its label by one unit."""
    table = np.column_stack([np.ones(len(codes)), *labels.values()])
    slopes = dict(zip(labels, np.linalg.lstsq(table, codes)[0][1:], strict=True))
    steps = {name: torch.zeros(ROWS, WIDTH) for name in MOVED_ROWS}
    for name, rows in MOVED_ROWS.items():
        steps[name][:rows] = torch.from_numpy(slopes[name] * LABEL_PER_UNIT.get(name, 1))
    return steps


def write_directions(pack: Pack, count: int, file: Path) -> None:
    save_state(directions(*labelled_faces(pack, count)), file)
