"""Writes an evaluation as JSON, and as a page with pictures."""

import base64
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import jinja2
import numpy as np

from afs_models.files import write_whole
from afs_models.geometry.square import Pixels
from afs_models.media.encode import COMPOSITE, encode
from afs_models.media.photo import Photo

TABLE_1 = {"identity": 0.49, "expression": 5.01, "pose": 4.54, "fid": 4.56}
MEANINGS = {
    "identity": "Cosine to the source; higher is better",
    "retrieval": "Share of swaps whose nearest photo shows the source person",
    "leakage": "Cosine to the target; lower is better",
    "chain_first": "Cosine to the source after one swap",
    "chain_tenth": "The same after ten chained swaps",
    "chain_kept": "The tenth as a share of the first",
    "expression": "Mean distance of landmarks from the target's, in pixels of a 256 px frame",
    "pose": "Distance of yaw, pitch and roll from the target's, in degrees",
    "fid": "Fréchet distance from the folder's photos; it is too high below some thousands of pairs",
}


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    network: str
    is_the_papers: bool

    @property
    def published(self) -> float | None:
        """Only a figure from the paper's own network may stand beside the paper's."""
        return TABLE_1.get(self.name) if self.is_the_papers else None


@dataclass(frozen=True)
class Pair:
    """One swap. Its scores are those of `MEANINGS`, and `yaw` is how far the target is turned, in degrees."""

    source: str
    target: str
    yaw: float
    scores: dict[str, float]


@dataclass(frozen=True)
class Findings:
    space: str
    method: str
    photos: int
    pairs: list[Pair]
    skipped: list[str]
    figures: list[Figure]
    examples: list[list[Pixels]]  # source, target and swap


def write(findings: Findings, folder: Path) -> None:
    facts = {name: getattr(findings, name) for name in ("space", "method", "photos", "skipped")}
    facts |= {"pairs": len(findings.pairs), "swaps": [asdict(pair) for pair in findings.pairs]}
    figures = {figure.name: asdict(figure) for figure in findings.figures}
    write_whole(
        folder / "report.json", json.dumps({"format": 1, **facts, "figures": figures}, indent=2).encode()
    )

    strips = (encode(Photo(np.hstack(row)), "jpeg", COMPOSITE) for row in findings.examples)
    template = jinja2.Template(Path(__file__).with_name("report.html").read_text("utf-8"), autoescape=True)
    page = template.render(
        findings=findings, meanings=MEANINGS, pictures=[base64.b64encode(s).decode() for s in strips]
    )
    write_whole(folder / "report.html", page.encode(errors="replace"))
