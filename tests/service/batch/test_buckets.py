"""Prefixes in a real MinIO, as input and as output."""

import io
import os
import pickle

from PIL import Image

from afs.batch.places import open_place
from afs.serve.embedded import free_port
from afs.settings import read_settings
from tests.support.clips import read_clip, write_clip
from tests.support.pictures import difference
from tests.support.processes import S3_KEYS
from tests.support.runs import fates, filled, outputs


def test_a_prefix_is_swapped_into_another_and_resumes(cli, bucket, source, small, jpegs, tmp_path):
    names = ["a b+c.jpg", "照片 é/100%?#.jpg"]
    clip = write_clip(tmp_path / "clip.mp4", small[1:2] * 3).read_bytes()
    bucket.fill({f"my photos/{name}": jpegs[1] for name in names} | {"my photos, too/x.jpg": jpegs[1]})
    bucket.fill({"my photos/clip": clip, "my photos/empty": b"", "my photos/folder/": b""})
    command = ["swap", source, f"{bucket.url}/my photos", "-o", f"{bucket.url}/my photos/out/"]

    assert cli(*command)[1].startswith("3 written, 0 already done, 0 failed, 1 not media\n")
    expected = {name: name for name in names} | {"clip": "clip.mp4", "empty": "not_media"}
    assert fates(bucket.get("my photos/out/.afs/report.jsonl")) == expected
    assert difference(Image.open(io.BytesIO(bucket.get(f"my photos/out/{names[1]}"))), small[1]) > 0.5
    assert len(read_clip(io.BytesIO(bucket.get("my photos/out/clip.mp4")))) == 3
    assert bucket.client.stat_object(bucket.name, "my photos/out/clip.mp4").content_type == "video/mp4"

    bucket.fill({f"my photos/{names[0]}": jpegs[2]})
    assert cli(*command)[1].startswith("1 written, 2 already done")
    assert bucket.writes("my photos/out/") == {names[0]: 2, names[1]: 1, "clip.mp4": 1}
    assert "another task's" in cli("anonymize", *command[2:])[1]

    assert cli("anonymize", command[2], "-o", tmp_path / "out", "--mode", "solid")[0] == 0
    assert set(outputs(tmp_path / "out")) == {*names, "clip.mp4"}
    assert fates(tmp_path / "out")["out/clip.mp4"] == "EARLIER_OUTPUT"


def test_a_name_that_no_key_can_hold_costs_one_file(cli, bucket, source, jpegs, tmp_path):
    latin, deep = os.fsdecode(b"caf\xe9.jpg"), "/".join(["x" * 250] * 5) + ".jpg"
    folder = filled(tmp_path / "in", dict.fromkeys(["a.jpg", latin, deep], jpegs[1]))
    assert cli("swap", source, folder, "-o", bucket.url)[0] == 1
    assert fates(bucket.get(".afs/report.jsonl")) == {
        "a.jpg": "a.jpg",
        latin: "UNWRITABLE",
        deep: "UNWRITABLE",
    }


def test_a_key_cannot_lead_out_of_the_output_folder(cli, bucket, source, jpegs, tmp_path, monkeypatch):
    """MinIO holds no such key, but other stores do."""
    bucket.fill({"a.jpg": jpegs[1]})
    place = type(open_place(bucket.url, read_settings()))
    [entry] = open_place(bucket.url, read_settings()).entries()
    names = ["../up.jpg", str(tmp_path / "absolute.jpg")]
    monkeypatch.setattr(place, "entries", lambda _: (entry._replace(name=name) for name in names))
    monkeypatch.setattr(place, "read", lambda *_: jpegs[1])
    assert cli("swap", source, bucket.url, "-o", tmp_path / "out")[0] == 1
    assert fates(tmp_path / "out") == dict.fromkeys(names, "INVALID_INPUT")
    assert list(tmp_path.iterdir()) == [tmp_path / "out"]


def test_a_bad_address_is_explained(cli, bucket, source, tmp_path, monkeypatch):
    def complaint(address):
        return cli("swap", source, address, "-o", tmp_path / "out")[1]

    assert "holds no files" in complaint(f"{bucket.url}/nothing")
    assert "NoSuchBucket" in complaint("s3://missing")
    assert "the bucket is not valid" in complaint("s3://")
    assert "for a folder as input" in cli("swap", source, source, "-o", f"{bucket.url}/a.jpg")[1]
    assert S3_KEYS["AWS_SECRET_ACCESS_KEY"].encode() not in pickle.dumps(
        open_place(bucket.url, read_settings())
    )
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    assert "cannot be reached" in complaint(bucket.url)
