import os

import pytest
from hypothesis import settings
from PIL import Image

import afs
from afs.serve.embedded import free_port
from afs.settings import read_settings
from tests.support.pictures import scene
from tests.support.processes import Minio, afs_process

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")

SEEDS = (18, 14, 25, 0)


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """Keeps tests out of the user's data. Only the downloaded models are shared with it."""
    folder, downloads = tmp_path_factory.mktemp("home"), read_settings().models
    from afs_models.packs.downloads import everything

    (folder / "models").mkdir()
    (downloads / "hub").mkdir(parents=True, exist_ok=True)
    for model in (*everything(downloads, "compact"), downloads / "hub"):
        (folder / "models" / model.name).symlink_to(model)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AFS_")]:
            patch.delenv(name)
        for name in ("models", "data", "token_file"):
            patch.setenv(f"AFS_{name.upper()}", str(folder / name))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("RAY_TRAIN_HEALTH_CHECK_INTERVAL_S", "0.2")  # each step of a run's life waits for one
        yield folder


@pytest.fixture(scope="session")
def local(home):
    return afs.load()


@pytest.fixture(scope="session")
def exact(home):
    """The same in float32, whatever the machine has."""
    return afs.load(device="cpu", precision="fp32")


@pytest.fixture(scope="session")
def faces(local):
    """Aligned frames of four people who do not exist."""
    return [local.sample(seed).image for seed in SEEDS]


@pytest.fixture(scope="session")
def portraits(faces, tmp_path_factory):
    """The same as photos: not square, not aligned, and smaller."""
    folder = tmp_path_factory.mktemp("portraits")
    for n, face in enumerate(faces):
        scene((600, 640), (face, 520, 50, 70)).save(folder / f"{n}.png")
    return sorted(folder.iterdir())


@pytest.fixture(scope="session")
def blank(tmp_path_factory):
    path = tmp_path_factory.mktemp("blank") / "no-face.png"
    Image.linear_gradient("L").convert("RGB").save(path)
    return path


@pytest.fixture(scope="session")
def server(home, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("server"), free_port()
    with afs_process("serve", "--port", port, "--data", folder / "data", log=folder / "log") as process:
        process.address, process.data = f"localhost:{port}", folder / "data"
        yield process.said("ready")


@pytest.fixture(scope="session")
def remote(server):
    with afs.connect(server.address) as client:
        yield client


@pytest.fixture(params=["local", "remote"])
def engine(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with Minio(tmp_path_factory.mktemp("minio")) as process:
        yield process


@pytest.fixture
def cli(local, monkeypatch, capsys):
    """Runs `afs` in this process, and returns its exit status and what it printed."""
    from afs.cli import main

    load = afs.load
    monkeypatch.setattr(
        afs,
        "load",
        lambda pack=None, data=None: load(pack, data=data) if pack or data else local,
        raising=False,
    )
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["afs", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        printed, code = capsys.readouterr(), stop.value.code
        return (
            (1, printed.out + printed.err + code)
            if isinstance(code, str)
            else (code, printed.out + printed.err)
        )

    return run


@pytest.fixture
def unchecked_results(monkeypatch):
    """For packs of random or barely trained weights, whose renders would be refused as no faces."""
    monkeypatch.setattr("afs_models.operations.pipeline.fault", lambda face: None)
