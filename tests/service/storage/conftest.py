import secrets

import pytest

from afs.settings import read_settings
from afs.storage import open_store


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path, monkeypatch):
    monkeypatch.setenv("AFS_DATA", str(tmp_path / "data"))
    if request.param == "s3":
        for name, value in request.getfixturevalue("minio").settings(secrets.token_hex(8)).items():
            monkeypatch.setenv(name, value)
    store = open_store(read_settings())
    store.create()
    return store
