"""The edge of the synthesis stage: arrays -> what the job asked for, such as a marked and signed file."""

import io
from dataclasses import replace

from PIL import Image

from afs_models.media import encode
from afs_models.media.credentials import Credentials
from afs_models.media.jpeg import Compression
from afs_models.media.layer import layer_of
from afs_models.media.photo import Photo
from afs_models.media.picture import Picture
from afs_models.stages.jobs import FileOutput, Synthesised, SynthesisJob


def written(arrays: Synthesised, job: SynthesisJob, credentials: Credentials | None) -> Synthesised:
    bare = replace(arrays, pixels=None, matte=None)
    if not isinstance(job.output, FileOutput):
        return arrays if job.output == "arrays" else bare
    assert arrays.pixels is not None and arrays.matte is not None
    photo = job.photo.photo.showing(arrays.pixels) if job.photo and job.composite else Photo(arrays.pixels)
    format = job.output.format or ("jpeg" if photo.lossy else "png")
    if job.output.quality:
        photo = photo.compressed_by(Compression(job.output.quality))
    picture = Picture.of(photo, format, encode.COMPOSITE if job.photo else encode.GENERATED, credentials)
    matte = io.BytesIO()
    if job.output.matte:
        Image.fromarray(arrays.matte).save(matte, "png")
    if job.output.layer and job.photo:
        layer = layer_of(job.photo.photo, arrays.pixels, arrays.matte)
        bare = replace(bare, layer_png=Picture.of(layer, "png", encode.COMPOSITE, credentials).data)
    return replace(bare, picture=picture, matte_png=matte.getvalue())
