"""Signs outputs with Content Credentials (C2PA)."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np

from afs_models.errors import ModelError
from afs_models.media.encode import GENERATED, Format, encode
from afs_models.media.photo import Photo


@dataclass(frozen=True)
class Credentials:
    """A chain of ES256 certificates and its private key, both in PEM."""

    certificates: bytes
    key: bytes = field(repr=False)

    @classmethod
    def read(cls, certificates: Path | None, key: Path | None) -> "Credentials | None":
        """Signs once, so that a bad pair fails at the start and not at the first request."""
        if not (certificates and key):
            return None
        from afs_models.media.certificates import signing_key  # a client lacks its library

        try:
            credentials = cls(chain := certificates.read_bytes(), signing_key(chain, key.read_bytes()))
        except OSError as error:
            raise ModelError(f"cannot read {error.filename} ({error.strerror})") from error
        credentials.sign(encode(Photo(np.zeros((8, 8, 3), np.uint8)), "png", GENERATED), "png", GENERATED)
        return credentials

    def sign(self, picture: bytes, format: Format, source_type: str) -> bytes:
        signed = io.BytesIO()
        self.sign_stream(io.BytesIO(picture), signed, f"image/{format}", source_type)
        return signed.getvalue()

    def sign_stream(self, plain: BinaryIO, signed: BinaryIO, media_type: str, source_type: str) -> None:
        import c2pa  # a large library that most runs never need

        action = {"action": "c2pa.created", "digitalSourceType": source_type}
        manifest = {
            "claim_generator_info": [{"name": "AFS"}],
            "assertions": [{"label": "c2pa.actions", "data": {"actions": [action]}}],
        }
        try:  # with no time-stamp authority, so that signing contacts no host
            info = c2pa.C2paSignerInfo(b"es256", self.certificates, self.key, None)
            with c2pa.Signer.from_info(info) as signer, c2pa.Builder(manifest) as builder:
                builder.sign(signer, media_type, plain, signed)
        except c2pa.C2paError as error:
            raise ModelError(f"cannot sign; check the configured certificate and key ({error})") from error
