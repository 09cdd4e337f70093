import json
import os
import re
import shutil

import pytest
import safetensors.torch
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import afs
from afs.train.latents import PhotoLatents, generated
from afs.train.needs import vgg_file
from afs_models.training.objectives.hires import HiResObjective
from afs_models.training.objectives.paper import PaperObjective
from afs_models.training.perceptual import perceptual_distance
from afs_models.training.recipe import PRESETS
from tests.support.processes import afs_process
from tests.support.teacher import write_teacher

QUICK = "--steps 32 --batch 2 --layer convs.1 --weight identity=0 --weight lpips=0 --threads 1 --checkpoint-every 8"
IN_PROCESS = (
    "--in-process --preset hires --guide pictures --samples 16 --steps 2 --batch 2 --checkpoint-every 1"
)


def test_a_killed_worker_resumes_from_minio_and_ends_as_a_clean_run(minio, portraits, home, tmp_path, cli):
    photos = shutil.copytree(portraits[0].parent, tmp_path / "photos")
    (photos / "bad.jpg").write_text("not a photo")
    arguments, env = ["--photos", photos, "--workers", 2, *QUICK.split()], minio.settings("training")
    with (
        afs_process("train", "killed", *arguments, log=tmp_path / "killed", env=env) as run,
        afs_process("train", "clean", *arguments, log=tmp_path / "clean") as other,
    ):
        run.said("checkpoint after step 16")  # by when Ray has taken note of the first one
        run.descendants("RayTrainWorker")[-1].kill()
        log = run.said("trained; use it").log.read_text()
        other.said("trained; use it")
    assert re.search("resuming after step (8|16|24)", log) and "bad.jpg: not an image" in log

    killed, clean = (
        safetensors.torch.load_file(home / f"models/packs/{n}/style.safetensors") for n in ("killed", "clean")
    )
    torch.testing.assert_close(killed, clean, atol=0, rtol=0)
    events = EventAccumulator(str(home / "data/runs/clean/tensorboard")).Reload()
    losses = [event.value for event in events.Scalars("loss/total")]
    assert len(losses) == 32 and len(events.Tags()["images"]) == 1

    stored = afs.load().create_face(portraits[0])
    assert afs.load("clean").swap(stored, portraits[1]).faces  # a new h keeps stored faces valid
    assert "pack named clean exists" in cli("train", "clean", *arguments)[1]
    shutil.rmtree(home / "models/packs/clean")
    assert "pass --resume" in cli("train", "clean", *arguments)[1]
    assert "began with steps = 32" in cli("train", "clean", *arguments, "--steps", 33, "--resume")[1]


def test_var_3_trains_in_process_and_resumes_with_no_ray(cli, local, portraits, tmp_path, monkeypatch):
    command = ["train", "var3", "--teacher", write_teacher(tmp_path / "teacher"), *IN_PROCESS.split()]
    with monkeypatch.context() as patch:
        patch.setattr(HiResObjective, "export", lambda *_: os.close(-1))  # as a full disk would fail
        assert cli(*command)[0] == 1
    code, printed = cli(*command, "--resume")
    assert code == 0 and "resuming after step 1" in printed and "drew samples" not in printed
    engine = afs.load("var3")
    assert engine.swap(local.invert(portraits[0]), portraits[1], method="hires").faces
    assert engine.pack.hires().landmark_encoder.backbone.stem.in_channels == 6


def test_a_missing_file_is_named_before_any_work(cli, home, portraits, tmp_path, monkeypatch):
    (tmp_path / "text").write_text("not a network")
    monkeypatch.setenv("AFS_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    cases = {
        "model.safetensors of timm/vgg16": ["--photos", portraits[0].parent],
        "pass --teacher FILE": ["--preset", "compact"],
        f"there is no file {tmp_path / 'absent'}": ["--preset", "identity", "--teacher", tmp_path / "absent"],
        "text is not a recogniser": ["--preset", "compositor", "--teacher", tmp_path / "text"],
    }
    for message, options in cases.items():
        code, printed = cli("train", "unready", *options)
        assert code == 1 and message in printed and "\n" not in printed
    assert not (home / "data/runs/unready").exists()


def test_each_of_the_papers_losses_reaches_h(local):
    lpips = perceptual_distance(vgg_file(local.pack.models)).to(local.pack.device)
    objective = PaperObjective(PRESETS["paper"], local.pack, generated(local.pack, 2), None, lpips)
    objective.h.eval()  # for a batch of one
    losses = objective(1)
    assert losses.keys() == PRESETS["paper"].weights.keys()
    for loss in losses.values():
        assert torch.autograd.grad(loss, objective.h.narrow.weight, retain_graph=True)[0].abs().max() > 0


def test_photos_are_inverted_once(local, portraits, monkeypatch, cli):
    keys = PhotoLatents(local.store, local.pack).invert(portraits)
    monkeypatch.setattr(PhotoLatents, "_record", None)
    assert PhotoLatents(local.store, local.pack).invert(portraits) == keys
    assert cli("models", "directions", "tuned", "--photos", portraits[0].parent)[0] == 0
    assert len(afs.load("tuned").directions()) == 6


@pytest.mark.parametrize(
    "option", ["--weight=hair=1", "--weight=lpips=-1", "--layer=convs.99", "--batch=1", "--preset=x"]
)
def test_bad_settings_are_one_line(cli, option):
    code, printed = cli("train", "never", option)
    assert code == 1 and "\n" not in printed


def test_evaluation_names_its_networks_and_compares_no_stand_in(cli, portraits, tmp_path):
    photos = shutil.copytree(portraits[0].parent, tmp_path / "photos")
    (photos / "<script>.jpg").write_text("not a photo")
    assert cli("evaluate", photos, "-o", tmp_path, "--pairs", 4, "--chains", 1)[0] == 0
    figures = json.loads((tmp_path / "report.json").read_text())["figures"]
    assert (
        figures["identity"]["value"] > figures["leakage"]["value"] and figures["chain_kept"]["value"] > 0.95
    )
    assert (
        0 < figures["expression"]["value"] < 5
        and figures["pose"]["value"] < 10
        and figures["fid"]["value"] > 0
    )
    page = (tmp_path / "report.html").read_text()
    assert "dlib" in page and "<td>4.56" not in page and "<script>" not in page and page.count("<img") == 4


def test_evaluation_lists_each_pair_and_judges_by_a_file(cli, portraits, tmp_path):
    photos, data = tmp_path / "photos", tmp_path / "data"
    shutil.copytree(portraits[0].parent, photos).joinpath("0.png").rename(photos / "<b>.png")
    assert cli("protect", "add", "ada", portraits[3], "--data", data)[0] == 0
    options = ["--recogniser", write_teacher(tmp_path / "mine.safetensors"), "--data", data]
    assert cli("evaluate", photos, "-o", tmp_path, "--pairs", 3, "--chains", 1, *options)[0] == 0
    report, page = json.loads((tmp_path / "report.json").read_text()), (tmp_path / "report.html").read_text()
    assert {swap["source"] for swap in report["swaps"]} == {"<b>.png", "1.png", "2.png"}
    assert "3.png: the face matches a protected person" in report["skipped"][0]
    identity = report["figures"]["identity"]
    assert identity["network"] == "mine.safetensors" and "<b>" not in page and "&lt;b&gt;.png" in page
    assert identity["value"] == pytest.approx(sum(swap["scores"]["identity"] for swap in report["swaps"]) / 3)


def test_the_papers_pose_and_fid_networks_load_from_their_files(local, faces, tmp_path):
    """Random weights in the published layouts: this shows that they load and run, and no more."""
    import numpy as np
    import torchvision
    from torch_fidelity.feature_extractor_inceptionv3 import FeatureExtractorInceptionV3 as Inception

    from afs_models.evaluation.instruments import Instruments, NetworkFiles
    from afs_models.geometry.square import Square

    heads = {
        f"fc_{angle}.{k}": x
        for angle in ("yaw", "pitch", "roll")
        for k, x in torch.nn.Linear(2048, 66).state_dict().items()
    }
    torch.save(torchvision.models.resnet50().state_dict() | heads, tmp_path / "hopenet")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Inception, "load_state_dict", lambda *_: None)
        state = Inception("", ["2048"], feature_extractor_weights_path=str(tmp_path / "hopenet")).state_dict()
    torch.save(state, tmp_path / "inception")
    instruments = Instruments.choose(
        local.pack, NetworkFiles(None, None, tmp_path / "hopenet", tmp_path / "inception")
    )
    seen = instruments.observe(np.asarray(faces[0]), Square(512 + 512j, 1024))
    instruments.fid.add(seen.frame, real=True)
    assert seen.pose.shape == (3,) and np.abs(seen.pose).max() <= 99
    assert instruments.names["pose"] == (
        "Hopenet",
        True,
    ) and instruments.fid.metric.real_features_sum.shape == (2048,)
