"""Generated faces with all that the compact recipe needs to know of them."""

from collections import defaultdict

import torch
import torch.nn.functional as F
from torch import Tensor
from tqdm import trange

from afs_models.faces.mesh import MeshFitter
from afs_models.geometry.tensors import to_pixels
from afs_models.latent import WIDTH
from afs_models.networks.compact_encoder import SIZE, CompactEncoder
from afs_models.networks.mobile_stylegan import MobileStyleGan
from afs_models.training.preview import Preview

Samples = dict[str, Tensor]  # "w", "frame" (8-bit) and the encoder's raw cues, one row a face
BATCH = 4
TRUNCATION = 0.95
CLEARLY_A_FACE = 8.0  # log-odds


def frames_and_meshes(samples: Samples, rows: Tensor) -> tuple[Tensor, Tensor]:
    return samples["frame"][rows].permute(0, 3, 1, 2) / 127.5 - 1, samples["mesh"][rows].unflatten(1, (-1, 3))


def rims(frames: Tensor, meshes: Tensor) -> Tensor:
    """(B, 3): the strength of level edges on the nose's bridge and under each eye, as glasses make."""
    down = torch.linspace(-0.022, 0.022, 10, device=frames.device)
    places = meshes[:, [168, 119, 348], None, :2] + torch.stack([torch.zeros_like(down), down], 1)
    grey = F.grid_sample(frames, 2 * places - 1, padding_mode="border", align_corners=False).mean(1)
    return (grey.diff(n=2).abs().mean(2) / (grey.mean(2).clamp(min=-1) + 1.3) + 1e-4).sqrt()


def relit(frames: Tensor) -> Tensor:
    """Vary exposure, contrast, colour and grain as cameras do."""

    def jitter(spread: float, channels: int = 1) -> Tensor:
        return (spread * torch.randn(len(frames), channels, 1, 1, device=frames.device)).exp()

    x = ((frames + 1) / 2).clamp(1e-3, 1) ** jitter(0.12) * jitter(0.06) * jitter(0.025, 3)
    x = x.mean(1, keepdim=True).lerp(x, jitter(0.12))
    return (2 * x - 1 + 0.012 * jitter(0.6) * torch.randn_like(x[:, :1])).clamp(-1, 1)


@torch.no_grad()
def draw_samples(
    count: int, generator: MobileStyleGan, preview: Preview, fitter: MeshFitter, encoder: CompactEncoder
) -> Samples:
    """About `count` faces: the few in which no mesh is found are left out."""
    device = generator.w_avg.device
    columns = defaultdict(list)
    for _ in trange(count // BATCH, desc="samples", unit_scale=BATCH, disable=None):
        w = generator.sample(torch.randn(BATCH, WIDTH, device=device), TRUNCATION)
        frames = relit(preview.render(generator, w))
        pixels = to_pixels(frames)
        meshes, odds = zip(*map(fitter.fit_aligned, pixels), strict=True)
        batch = encoder.observe(frames, torch.stack([torch.from_numpy(m) for m in meshes]).to(device) / SIZE)
        batch |= {"w": w[:, 0], "frame": torch.stack([torch.from_numpy(p) for p in pixels])}
        for name, values in batch.items():
            columns[name].append(values.cpu()[torch.tensor(odds) > CLEARLY_A_FACE])
    return {name: torch.cat(parts) for name, parts in columns.items()}
