"""Checks that a run has every file that it needs, before any work is done."""

from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

from afs.train.run import Run
from afs_models.errors import InvalidInputError, ModelError
from afs_models.media.photo import photos_in
from afs_models.packs import downloads
from afs_models.packs.convert.recogniser_file import read_recogniser
from afs_models.packs.manifest import Manifest

VGG = (
    "timm/vgg16.tv_in1k",
    "model.safetensors",
)  # torchvision's weights, which lpips would fetch as a pickle


def vgg_file(models: Path) -> Path:
    if isinstance(held := try_to_load_from_cache(*VGG, cache_dir=models / "hub"), str):
        return Path(held)
    try:
        return Path(hf_hub_download(*VGG, cache_dir=models / "hub"))
    except (EntryNotFoundError, HfHubHTTPError, OSError) as error:
        raise ModelError(
            f"LPIPS needs {VGG[1]} of {VGG[0]}, which is not in {models / 'hub'} and cannot be fetched from "
            "Hugging Face; connect, copy that folder from another machine, or pass --weight lpips=0"
        ) from error


def gather(run: Run, base: Manifest) -> list[Path]:
    """Fetch what can be fetched, and name what is missing. Gives the folders of the downloaded models."""
    recipe = run.recipe
    if recipe.preset != "paper" and (run.photos or base.family != "compact"):
        raise InvalidInputError(
            "this preset learns from the compact generator's samples alone; use --preset paper"
        )
    reads_encoder = recipe.preset == "hires" or (recipe.preset == "compact" and recipe.fine_tune)
    if reads_encoder and (base.encoder_version < 2 or (recipe.fine_tune and base.style != "projection")):
        raise InvalidInputError("this pack's encoder or h is of another kind; start from the pack compact")
    if recipe.preset == "hires" and recipe.fine_tune and base.hires != recipe.guide:
        raise InvalidInputError(
            f"this pack has no HiRes that is guided by {recipe.guide}; leave out --fine-tune"
        )
    if recipe.needs_teacher:
        if not run.teacher:
            raise InvalidInputError(
                f"the preset {recipe.preset} learns from a recogniser; pass --teacher FILE"
            )
        read_recogniser(run.teacher)
    if run.photos:
        photos_in(run.photos)
    if recipe.weights.get("lpips"):
        vgg_file(run.settings.models)
    return downloads.everything(run.settings.models, base.family)
