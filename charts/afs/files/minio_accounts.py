"""Gives each role an account in the chart's MinIO, which allows what that role does and no more."""

import os

from minio import MinioAdmin
from minio.credentials import EnvAWSProvider

BUCKET = f"arn:aws:s3:::{os.environ['BUCKET']}"
READ, WRITE = ["s3:GetObject"], ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]


def folders(**actions: list[str]) -> list[dict]:
    within = {"StringLike": {"s3:prefix": [f"{name}/*" for name in actions]}}
    return [
        {"Action": ["s3:ListBucket"], "Resource": [BUCKET], "Condition": within},
        *({"Action": allowed, "Resource": [f"{BUCKET}/{name}/*"]} for name, allowed in actions.items()),
    ]


ROLES = {
    "admin": [{"Action": ["s3:*"], "Resource": [BUCKET, f"{BUCKET}/*"]}],
    "gateway": folders(faces=WRITE, protected=READ, models=READ),
    "stages": folders(models=READ),
    "batch": folders(batch=WRITE, faces=READ, protected=READ, models=READ),
}

minio = MinioAdmin(endpoint=os.environ["MINIO"], credentials=EnvAWSProvider(), secure=False)
for role, grants in ROLES.items():
    name, statements = f"afs-{role}", [{"Effect": "Allow", **grant} for grant in grants]
    minio.policy_add(name, policy={"Version": "2012-10-17", "Statement": statements})
    minio.user_add(name, os.environ[f"{role.upper()}_SECRET_KEY"])
    minio.policy_set(name, user=name)
