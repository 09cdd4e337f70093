import pytest

from afs.settings import read_settings
from afs_models.errors import InvalidInputError


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("port: 1\npack: a\nport: 2", "port is given twice, the second time on line 3"),
        ("style: {cpus: 1, cpus: 2}", "cpus is given twice"),
        ('data: ""', "data: .*empty"),
        ('models: " "', "models: .*empty"),
        ("? [a]\n: 1", "cannot read"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(tmp_path, text, message):
    (tmp_path / "afs.yaml").write_text(text)
    with pytest.raises(InvalidInputError, match=message):
        read_settings(tmp_path / "afs.yaml")


def test_a_merged_key_may_be_overridden(tmp_path):
    (tmp_path / "afs.yaml").write_text(
        "style: &two {min_replicas: 2, cpus: 1}\nsynthesis: {<<: *two, cpus: 4}"
    )
    synthesis = read_settings(tmp_path / "afs.yaml").synthesis
    assert (synthesis.min_replicas, synthesis.cpus) == (2, 4)


@pytest.mark.parametrize(
    ("name", "message"),
    [("AFS_PAKC", "did you mean AFS_PACK"), ("afs_pakc", "afs_pakc"), ("AFS_STYLE__CPU", r"style\.cpu")],
)
def test_an_unknown_variable_is_refused(monkeypatch, name, message):
    monkeypatch.setenv(name, "1")
    with pytest.raises(InvalidInputError, match=message):
        read_settings()


def test_the_variables_that_kubernetes_adds_change_nothing(monkeypatch):
    before = read_settings()
    for service in ("AFS", "AFS_MINIO", "AFS_METRICS", "AFS_X7K2P_HEAD_SVC"):
        monkeypatch.setenv(f"{service}_PORT", "tcp://10.96.0.7:9000")
        for suffix in (
            "SERVICE_HOST",
            "SERVICE_PORT",
            "SERVICE_PORT_GRPC",
            "PORT_9000_TCP",
            "PORT_9000_TCP_ADDR",
        ):
            monkeypatch.setenv(f"{service}_{suffix}", "9")
    assert read_settings() == before
