import pytest

from tests.support.pictures import encoded, scene


@pytest.fixture(scope="session")
def small(faces):
    return [encoded(scene((300, 300), (face, 260, 20, 20))) for face in faces]


@pytest.fixture(scope="session")
def huge(faces):
    """100 megapixels in a JPEG of a few megabytes."""
    return encoded(scene((10_000, 10_000), (faces[1], 4000, 3000, 3000)), "jpeg")
