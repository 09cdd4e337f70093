"""Downloads one file from the first source that really has it."""

import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

import pooch
from requests import Response

from afs_models.errors import ModelError


def fetch(urls: Sequence[str], path: Path, digest: str | None) -> None:
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(
        progressbar=sys.stderr.isatty(), chunk_size=2**20, timeout=60, hooks={"response": _refuse_web_page}
    )
    failures = []
    for url in urls:
        try:
            pooch.retrieve(url, digest, path.name, path.parent, downloader=downloader)
            return
        except (OSError, ValueError) as error:
            failures.append(f"{urlsplit(url).hostname}: {error}")
    raise ModelError(
        f"cannot download {path.name} ({'; '.join(failures)}); "
        "try later, or get the files by hand and run `afs models import FOLDER`"
    )


def _refuse_web_page(response: Response, **_: object) -> None:
    if response.status_code == 200 and response.headers.get("Content-Type", "").startswith("text/html"):
        raise ValueError("it sent a web page, probably about a quota")
