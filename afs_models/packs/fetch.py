"""Downloads one file from the first source that really has it."""

import http.client
import shutil
import urllib.request
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from tqdm import tqdm

from afs_models.errors import ModelError
from afs_models.packs.cache import sha256


def fetch(urls: Sequence[str], path: Path, digest: str | None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    failures = []
    with TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        draft = Path(scratch) / path.name
        for url in urls:
            try:
                _download(url, draft, digest)
            except (OSError, ValueError, http.client.HTTPException) as error:
                failures.append(f"{urlsplit(url).hostname}: {error}")
            else:
                draft.replace(path)
                return
    raise ModelError(
        f"cannot download {path.name} ({'; '.join(failures)}); "
        "try later, or get the files by hand and run `afs models import FOLDER`"
    )


def _download(url: str, path: Path, digest: str | None) -> None:
    with urllib.request.urlopen(url, timeout=60) as response, path.open("wb") as file:
        if response.headers.get_content_type() == "text/html":
            raise ValueError("it sent a web page, probably about a quota")
        size = int(response.headers.get("Content-Length", 0))
        with tqdm.wrapattr(response, "read", total=size, desc=path.name, disable=None) as stream:
            shutil.copyfileobj(stream, file, 2**20)
    if path.stat().st_size < size:
        raise ValueError("the file was cut off")
    if digest and sha256(path) != digest:
        raise ValueError("the file has the wrong SHA-256")
