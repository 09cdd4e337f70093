"""An output picture as a file: always marked as synthetic, and signed where that is set up."""

from dataclasses import dataclass, field

from afs_models.media.credentials import Credentials
from afs_models.media.encode import Format, encode
from afs_models.media.jpeg import Compression
from afs_models.media.photo import Photo


@dataclass(frozen=True)
class Picture:
    data: bytes = field(repr=False)
    format: Format
    source_type: str  # IPTC's term for how it was made
    signed: bool
    compression: Compression  # for whoever converts it

    @classmethod
    def of(
        cls, photo: Photo, format: Format, source_type: str, credentials: Credentials | None = None
    ) -> "Picture":
        data = encode(photo, format, source_type)
        if credentials:
            data = credentials.sign(data, format, source_type)
        return cls(data, format, source_type, credentials is not None, photo.compression)
