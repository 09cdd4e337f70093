"""Reads a recogniser from a file that the user names, to teach or to judge. It never ships."""

import json
from pathlib import Path

import safetensors
import safetensors.torch

from afs_models.errors import ModelError
from afs_models.networks.conv_chain import ConvChain


def read_recogniser(path: Path) -> ConvChain:
    try:
        with safetensors.safe_open(path, "pt") as file:
            about = file.metadata()
        layers, width = json.loads(about["layers"]), int(about["width"])
        return ConvChain(layers, safetensors.torch.load_file(path), width).eval().requires_grad_(False)
    except FileNotFoundError as error:
        raise ModelError(f"there is no file {path}") from error
    except (OSError, KeyError, TypeError, ValueError, RuntimeError, safetensors.SafetensorError) as error:
        raise ModelError(f"{path} is not a recogniser in the form that docs/training.md gives") from error
