"""Small measures and builders for pictures."""

import io

import numpy as np
from PIL import Image


def pixels(image):
    return np.asarray(image.convert("RGB")).astype(int)


def psnr(a, b):
    return 10 * np.log10(255**2 / (np.square(pixels(a) - pixels(b)).mean() + 1e-9))


def difference(a, b):
    return np.abs(pixels(a) - pixels(b)).mean()


def encoded(image, format="png", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def scene(size, *placed):
    """Faces on a plain ground, each given as (image, side, left, top)."""
    image = Image.new("RGB", size, "lightgrey")
    for face, side, left, top in placed:
        image.paste(face.resize((side, side), Image.LANCZOS), (left, top))
    return image


def cosine(a, b):
    a, b = np.ravel(a), np.ravel(b)
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)
