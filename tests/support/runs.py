"""Builds the folders that runs read, and reads what they leave."""

import io
import json
import secrets
from collections import Counter

from minio import Minio
from minio.versioningconfig import VersioningConfig

from tests.support.processes import S3_KEYS


def filled(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def records(report):
    """By file, from an output folder or from the bytes of its report."""
    lines = report if isinstance(report, bytes) else (report / ".afs/report.jsonl").read_bytes()
    return {record["file"]: record for record in map(json.loads, lines.splitlines())}


def fates(report):
    """For each file: its output, or else why it has none."""
    return {name: r.get("output") or r.get("reason") or r["status"] for name, r in records(report).items()}


def outputs(folder):
    """Each file that the user sees, with what changes if it is written again."""
    files = (
        path for path in folder.rglob("*") if path.is_file() and ".afs" not in str(path.relative_to(folder))
    )
    return {str(path.relative_to(folder)): path.stat().st_mtime_ns for path in files}


class VersionedBucket:
    """A new bucket that remembers every write."""

    def __init__(self, minio):
        self.client, self.name = Minio(minio.url[7:], *S3_KEYS.values(), secure=False), secrets.token_hex(8)
        self.url = f"s3://{self.name}"
        self.client.make_bucket(self.name)
        self.client.set_bucket_versioning(self.name, VersioningConfig("Enabled"))

    def fill(self, files):
        for key, data in files.items():
            self.client.put_object(self.name, key, io.BytesIO(data), len(data))

    def get(self, key):
        with self.client.get_object(self.name, key) as body:
            return body.read()

    def writes(self, prefix):
        """How often each output below it was written."""
        versions = self.client.list_objects(self.name, prefix, recursive=True, include_version=True)
        names = (version.object_name.removeprefix(prefix) for version in versions)
        return Counter(name for name in names if not name.startswith(".afs"))
