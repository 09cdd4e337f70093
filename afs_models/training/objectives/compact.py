"""The compact recipe: the encoder's heads, and with them `h`, learn from swaps of generated faces.

A swap is warped and composited by the code that does so in use, before the recognisers see it. The style
head is shown an altered target and scored on the bare one, so it learns to render no glasses, beard or
shadow: those are the compositor's to keep.
"""

from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.func import functional_call

from afs_models.compositing.region import CROP, CROP_CORNER, CROP_SIDE, SMALL_FRAME_SIDE, face_region
from afs_models.compositing.spline import origins
from afs_models.geometry.blur import blur
from afs_models.geometry.crops import mesh_squares, sample
from afs_models.geometry.square import Pixels
from afs_models.geometry.tensors import to_pixels
from afs_models.latent import ROWS
from afs_models.networks.compact_encoder import PERSON_FEATURES, Features, Heads
from afs_models.networks.discriminator import Discriminator
from afs_models.networks.identity_projection import IdentityProjection
from afs_models.networks.preview import BLOCKS_RUN
from afs_models.packs.axes import MOST_LATENTS, write_axes
from afs_models.packs.manifest import Manifest, space_of
from afs_models.packs.pack import Pack
from afs_models.packs.state import load_network, save_state
from afs_models.training.alterations import altered, rephotographed
from afs_models.training.alterations.camera import crisper
from afs_models.training.data.attributes import rims, whisker_shade
from afs_models.training.data.generated import GeneratedFaces
from afs_models.training.data.observed import features_of, people_of
from afs_models.training.data.samples import Samples, batch_size
from afs_models.training.export import export_with
from afs_models.training.heads import deviations, identity_reader, initialise
from afs_models.training.losses import IdentityLoss, People, Recognisers, contrast_loss, geometry_losses
from afs_models.training.objectives.objective import Losses, Objective, mixed_precision, soap
from afs_models.training.regression import ridge

IN_CROP = (..., *CROP.slices(SMALL_FRAME_SIDE))
INNER = (..., slice(8, -8), slice(8, -8))  # of a crop: clear of the edge, where the preview pads
FEATURE_NOISE = 0.08  # stands for what photographs add to the style head's inputs
FURTHEST_MOVE = 1.2  # of a source, whose embedding has length 1
# Shares of the pairs.
COVERED = 0.25  # whose target is covered as well as relit
GUESSED = 0.08  # whose source is known only by dlib's embedding, as faces of an older space are
SELF_SWAPS = 0.06  # so that a face's own code looks like it
EYES_REPLACED = 0.15


class Swaps(NamedTuple):
    log_norms: Tensor  # of the generator's features
    renders: Tensor
    rendered_meshes: Tensor
    warped: Tensor
    targets: Tensor
    meshes: Tensor
    region: Tensor
    composites: Tensor


def _some(share: float, rows: Tensor) -> Tensor:
    return torch.rand(len(rows), 1, device=rows.device) < share


def _evened(gradients: Tensor) -> Tensor:
    """A few pairs have gradients several times the usual, and would drown the others in their batch."""
    norms = torch.linalg.vector_norm(gradients.nan_to_num(0, 0, 0), dim=(1, 2), keepdim=True)
    return gradients.nan_to_num(0, 0, 0) * (norms.median() / (norms + 1e-12)).clamp(max=1)


class CompactObjective(Objective):
    def __init__(
        self,
        pack: Pack,
        faces: GeneratedFaces,
        recognisers: Recognisers,
        samples: Samples,
        fine_tune: bool,
        compiled: bool,
    ) -> None:
        super().__init__()
        self.pack, self.faces, self.samples = pack, faces, samples
        self.identity = identity = pack.identity_network()
        self.people = people_of(samples, recognisers)
        self.identity_loss = IdentityLoss(recognisers, self.people)
        self.dlib_from_teacher, _ = ridge(*self.people, penalty=0.1)
        self.plain = features_of(samples, rephotographed, faces, recognisers, identity)
        coverable = samples.rows("bare")[::2]  # covering a face costs more than all else here
        covered = features_of(
            samples,
            lambda frames, meshes: altered([frames], meshes, samples)[0][0],
            faces,
            recognisers,
            identity,
            coverable,
        )

        self.heads, self.discriminator = Heads().to(pack.device), Discriminator().to(pack.device)
        self.fine_tune = fine_tune
        self.heads.whiten.requires_grad_(False)
        if fine_tune:
            self.heads.load_state_dict(pack.encoder().get_submodule("heads").state_dict())
        else:
            initialise(self.heads, self.plain, samples.w)
        self.whitened = self.heads.whitened(self.plain)
        self.whitened_covered = self.whitened.index_copy(0, coverable, self.heads.whitened(covered))
        self.own_codes = deviations(self.heads, samples.w)
        ordinary = samples.w[samples.draw("bare", 4 * max(batch_size(pack.device), 16))]
        with mixed_precision(pack.device):
            norms = torch.cat([self._render(w.expand(-1, ROWS, -1))[1] for w in ordinary[:, None].chunk(4)])
        self.usual_norm, self.norm_spread = norms.mean(0), norms.std(0)
        self.harmoniser = pack.harmoniser()
        # Fusing the generator's many small passes over memory saves up to a third of a step.
        self._render_to_learn = torch.compile(self._render, dynamic=False) if compiled else self._render

    def optimiser(self, learning_rate: float) -> torch.optim.Optimizer:
        heads = self.heads
        styles = [*heads.linear_style.parameters(), *heads.band_styles.parameters()]
        return soap(
            [
                {"params": [heads.directions], "lr": 16 * learning_rate},  # it is stored 16 times as large
                {"params": list(heads.traits.parameters()), "lr": learning_rate / 2},
                {"params": styles, "lr": learning_rate / 2},
                {
                    "params": list(self.discriminator.parameters()),
                    "lr": learning_rate / 4,
                    "betas": (0.5, 0.98),
                },
            ],
            learning_rate,
        )

    def _sources(self, targets: Tensor) -> tuple[Tensor, People]:
        """What the identity head sees of each source, and who they are.

        Each is a sample, moved at random in the teacher's space. Samples differ mostly in a few ways, such as
        age, and real people have a third more of their variance in the other directions.
        """
        same = _some(SELF_SWAPS, targets)
        rows = torch.where(same[:, 0], targets, self.samples.draw("anyone", len(targets)))
        distance = FURTHEST_MOVE * torch.rand(same.shape, device=targets.device).sqrt() * ~same
        move = distance * F.normalize(torch.randn_like(self.people.teacher[rows]))
        dlib_move = move @ self.dlib_from_teacher.T

        embeddings = self.plain.embedding[rows] + dlib_move
        guessed = _some(GUESSED, targets)
        seen = torch.where(guessed, self.identity.guess(embeddings), self.plain.identity[rows] + move)
        people = People(self.people.teacher[rows] + move, self.people.dlib[rows] + dlib_move)
        return self.heads.person(seen, embeddings), people

    def _seen(self, rows: Tensor) -> Tensor:
        """What the style head sees of some targets."""
        whitened = torch.where(_some(2 * COVERED, rows), self.whitened_covered[rows], self.whitened[rows])
        return whitened + FEATURE_NOISE * torch.randn_like(whitened)

    def _render(self, w: Tensor) -> tuple[Tensor, Tensor]:
        """The crop of each code's frame, and the size of the generator's features there."""
        features = self.faces.generator.features(w, BLOCKS_RUN[SMALL_FRAME_SIDE], CROP)
        renders = self.faces.preview.picture(self.faces.generator, features, w, SMALL_FRAME_SIDE)
        return renders.float(), features.float().square().sum(1, keepdim=True).log() / 2

    def _swap(self, swapped: Tensor, rows: Tensor) -> Swaps:
        w = self.heads.code(swapped)
        with mixed_precision(w.device):
            renders, log_norms = (self._render_to_learn if w.requires_grad else self._render)(w)
        targets = crisper(self.samples.frames(rows)[IN_CROP])
        meshes = self.samples.meshes[rows] - w.new_tensor(CROP_CORNER)
        rendered_meshes = self.faces.mesh_in(renders, mesh_squares(meshes))
        warped = sample(renders, origins(rendered_meshes, meshes, CROP_SIDE))
        region = face_region(meshes, _some(EYES_REPLACED, rows)[..., None, None])
        with mixed_precision(w.device):
            composites = self.harmoniser(warped, targets, region).picture
        return Swaps(log_norms, renders, rendered_meshes, warped, targets, meshes, region, composites)

    def _naturalness(self, swaps: Swaps) -> Losses:
        # The generator has no demodulation, and its faces break where its features leave their usual size.
        strayed = ((swaps.log_norms - self.usual_norm) / self.norm_spread).abs() - 1
        extra_rims = rims(swaps.warped, swaps.meshes) - rims(swaps.targets, swaps.meshes)
        extra_shade = whisker_shade(swaps.composites, swaps.meshes) - whisker_shade(
            swaps.targets, swaps.meshes
        )
        return {
            "beard": (extra_shade - 0.04).relu().mean(),
            "colour": (blur(swaps.warped - swaps.targets, 5.0).abs() * (1.2 - swaps.region / 2)).mean(),
            "glasses": (extra_rims - 0.02).relu().mean(),
            "contrast": contrast_loss(swaps.composites, swaps.targets, swaps.region),
            "feature_norm": (strayed.relu().square() * (F.avg_pool2d(swaps.region, 2) + 0.2)).mean(),
        }

    def _adversarial(self, renders: Tensor) -> Losses:
        """Both players learn in one step: each loss reaches only its own side's parameters."""
        real = self.samples.frames(self.samples.draw("bare", len(renders)))[IN_CROP][INNER]
        fake = renders[INNER].clamp(-1, 1)
        held = {name: parameter.detach() for name, parameter in self.discriminator.named_parameters()}
        noise = 0.03 * torch.randn_like(fake)  # hides the rounding of stored samples
        with mixed_precision(renders.device):
            of_real, of_fake = self.discriminator(torch.cat([real + noise, fake.detach() + noise])).chunk(2)
            fooled = functional_call(self.discriminator, held, fake + noise)
        return {
            "discriminator": (F.softplus(-of_real) + F.softplus(of_fake)).mean(),
            "realism": F.softplus(-fooled).mean(),
        }

    def _reconstruction(self, count: int) -> Tensor:
        """Keeps a face's own code near its true one, hair and all. It needs no picture, so `count` is large."""
        rows = self.samples.draw("bare", count)
        own = self.heads.style(self._seen(rows)) + self.heads.identity(self.whitened[rows, :PERSON_FEATURES])
        spread = self.heads.axes.norm(dim=1)
        return ((own - self.own_codes[rows, None]).square() * spread / spread.mean()).mean()

    def forward(self, batch: int) -> Losses:
        rows = self.samples.draw("bare", batch)
        persons, sources = self._sources(rows)
        swapped = self.heads.identity(persons) + self.heads.style(self._seen(rows))  # Eq. 8, in deviations
        swapped.register_hook(_evened)
        swaps = self._swap(swapped, rows)
        off_w = swapped - swapped.mean(1, keepdim=True)  # a code in W has equal rows
        return {
            **self.identity_loss(swaps.composites, swaps.meshes, sources, self.people.at(rows)),
            **geometry_losses(swaps.rendered_meshes, swaps.meshes),
            **self._naturalness(swaps),
            **self._adversarial(swaps.renders),
            "reconstruction": self._reconstruction(4 * batch),
            "prior": swapped.square().mean() + off_w.square().mean(),
        }

    @torch.no_grad()
    def sheet(self) -> list[list[Pixels]]:
        targets = self.samples.rows("bare")[:8]
        sources = torch.arange(-len(targets), 0, device=targets.device)
        identities = self.heads.identity(self.whitened[sources, :PERSON_FEATURES])
        swaps = self._swap(identities + self.heads.style(self.whitened[targets]), targets)
        rows = (self.samples.frames(sources)[IN_CROP], swaps.targets, swaps.renders, swaps.composites)
        return [to_pixels(row) for row in rows]

    @torch.no_grad()
    def export(self, folder: Path) -> None:
        if self.fine_tune:  # the identity row stays as it is, and so does the reading of it
            h = load_network(IdentityProjection, self.pack.file("style")).to(self.pack.device)
        else:
            h = identity_reader(self.heads, self.whitened[:, :PERSON_FEATURES], self.samples.w)
        h.directions = self.heads.directions_in_w().half().float()
        export_with(self.pack, folder, encoder=self.heads, identity=self.identity)
        hires = self.pack.manifest.hires if self.fine_tune else None  # it answers along the encoder's axes
        if not hires:
            (folder / "hires.safetensors").unlink(missing_ok=True)
        save_state(h.state_dict() | {"directions": h.directions.half()}, folder / "style.safetensors")
        write_axes(folder, h, self.heads(Features(*(x[:MOST_LATENTS] for x in self.plain))))
        Manifest("compact", "projection", hires, space_of(folder, "compact"), encoder_version=2).write(folder)
