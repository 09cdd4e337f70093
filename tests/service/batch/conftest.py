import pytest

from tests.support.pictures import encoded, scene
from tests.support.processes import S3_KEYS
from tests.support.runs import VersionedBucket


@pytest.fixture(scope="session")
def small(faces):
    """Portraits that are quick to swap."""
    return [scene((190, 200), (face, 170, 10, 20)) for face in faces]


@pytest.fixture(scope="session")
def jpegs(small):
    return [encoded(image, "jpeg", quality=90) for image in small]


@pytest.fixture(scope="session")
def source(jpegs, tmp_path_factory):
    (path := tmp_path_factory.mktemp("source") / "source.jpg").write_bytes(jpegs[0])
    return path


@pytest.fixture
def swap(cli, source, tmp_path, monkeypatch):
    """Swaps the folder `in` to `out`, both in the working folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *options: cli("swap", source, "in", "-o", "out", *options)


@pytest.fixture
def bucket(minio, monkeypatch):
    for name, value in (S3_KEYS | {"AWS_ENDPOINT_URL": minio.url}).items():
        monkeypatch.setenv(name, value)
    return VersionedBucket(minio)
