"""What was done to each face of one or many photos: as JSON for programs, and as a page for review."""

import base64
import json
import os
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader
from PIL import Image, ImageOps

from afs.sdk.results import Result
from afs_models.errors import InvalidInputError
from afs_models.files import write_whole
from afs_models.media.encode import COMPOSITE
from afs_models.media.photo import Photo
from afs_models.media.picture import Picture

FORMAT = "afs-report/1"
PREVIEW_SIDE = 1000  # pixels
Name = str | os.PathLike[str]


def check_report_name(path: Path) -> None:
    if path.suffix.lower() not in (".json", ".html"):
        raise InvalidInputError(f"{path}: a report's name must end in .json or .html")


@dataclass
class Report:
    """It shows results alone, and never an original."""

    photos: list[dict[str, Any]] = field(default_factory=list)
    _previews: dict[int, str] = field(default_factory=dict, repr=False)

    def add(self, photo: Name, result: Result, output: Name | None = None) -> None:
        facts = {"size": result.image.size, "faces": [asdict(face) for face in result.report]}
        self.add_written(photo, output, facts, result.image)

    def add_written(
        self, photo: Name, output: Name | None, facts: dict[str, Any], image: Image.Image | None
    ) -> None:
        """`facts` are as in the JSON, and may be missing. The page shows the `image`, if there is one."""
        if image:
            self._previews[len(self.photos)] = _preview(image)
        self.photos.append({"photo": _text(photo), "output": output and _text(output), **facts})

    def add_failure(self, photo: Name, reason: str, message: str) -> None:
        self.photos.append({"photo": _text(photo), "error": {"reason": reason, "message": _text(message)}})

    def save(self, path: Name) -> None:
        """As JSON or as a page, by the end of the name."""
        check_report_name(path := Path(path))
        if path.suffix.lower() == ".json":
            text = json.dumps({"format": FORMAT, "photos": self.photos}, indent=2) + "\n"
        else:
            page = Environment(loader=PackageLoader("afs.sdk", "."), autoescape=True).get_template(
                "report.html"
            )
            actions = Counter(face["action"] for photo in self.photos for face in photo.get("faces", ()))
            text = page.render(photos=self.photos, previews=self._previews, actions=actions)
        write_whole(path, text.encode())


def _text(name: Name) -> str:
    return os.fsencode(name).decode(errors="replace")


def _preview(image: Image.Image) -> str:
    small = image.convert("RGB")
    if max(small.size) > PREVIEW_SIDE:
        small = ImageOps.contain(small, (PREVIEW_SIDE, PREVIEW_SIDE))
    return base64.b64encode(Picture.of(Photo(np.asarray(small)), "webp", COMPOSITE).data).decode()
