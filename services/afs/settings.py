"""All configuration. This is the one file that reads the environment."""

import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, Self

import platformdirs
import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from afs_models.errors import InvalidInputError

ENVIRONMENT = SettingsConfigDict(
    env_prefix="AFS_", env_nested_delimiter="__", env_ignore_empty=True, hide_input_in_errors=True
)
PATHS = ("models", "data", "token_file", "c2pa_certificate", "c2pa_key")
# What Kubernetes gives each pod for a Service named afs or afs-SOMETHING.
SERVICE_LINK = re.compile(r"AFS_(\w+_)?(SERVICE_HOST|SERVICE_PORT(_\w+)?|PORT(_\d+_\w+)?)")
GRACE = 120  # seconds in which a stopping replica may finish its calls


class Replicas(BaseModel):
    """How one deployment scales, and what each of its replicas holds."""

    model_config = ConfigDict(extra="forbid")

    min_replicas: int = Field(default=1, ge=1)
    max_replicas: int = Field(default=1, ge=1)
    target_requests: float = Field(default=2, gt=0)  # in flight for each replica, above which one is added
    upscale_delay: float = Field(default=10, ge=0)
    downscale_delay: float = Field(default=300, ge=0)
    cpus: float = Field(default=0.25, ge=0)
    resources: dict[str, float] = {}  # Ray's custom resources, which tie a stage to its own nodes

    @model_validator(mode="after")
    def _range(self) -> Self:
        if "max_replicas" not in self.model_fields_set:
            self.max_replicas = self.min_replicas
        if self.max_replicas < self.min_replicas:
            raise ValueError("max_replicas is below min_replicas")
        return self


class Stage(Replicas):
    gpus: float = Field(default=0, ge=0, le=1)
    batch_size: int = Field(default=4, ge=1)
    batch_wait: float = Field(default=0, ge=0)  # seconds; at 0, a batch is what queued during the last one
    threads: int | None = Field(default=None, ge=1)  # by default its CPUs, or all the node's for a fraction


class InversionStage(Stage):
    # Long enough for a swap's second photo, which is then read beside the first.
    batch_wait: float = Field(default=0.004, ge=0)


class Gateway(Replicas):
    target_requests: float = Field(default=32, gt=0)
    # What each replica may have in flight. Calls and bytes beyond it are refused, and pixels wait.
    max_requests: int = Field(default=48, ge=1)
    max_megabytes: int = Field(default=640, ge=1)  # the largest request, and room for others beside it
    max_megapixels: int = Field(default=160, ge=1)  # likewise
    max_videos: int = Field(default=2, ge=1)  # each has a process of its own, beside a replica of synthesis
    # Behind a load balancer: the seconds that it takes to see a replica come or go, and those after
    # which a caller is asked to connect anew, and so may reach another.
    balancer_delay: float = Field(default=0, ge=0)
    connection_age: float | None = Field(default=None, ge=1)


class S3(BaseModel):
    model_config = ConfigDict(extra="forbid")

    endpoint: str = Field(pattern=r"^https?://[^/@]+/?$")
    bucket: str = Field(default="afs", pattern=r"^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$")
    region: str = "us-east-1"
    sts_endpoint: str | None = Field(default=None, pattern=r"^https?://")  # for web identity
    instance_credentials: bool = False  # ask the cloud's metadata address for them


class Settings(BaseSettings):
    """Safe to show and to send to replicas: secrets are apart, in `Secrets`."""

    model_config = ENVIRONMENT | SettingsConfigDict(extra="forbid")

    pack: str = "compact"
    models: Path = Field(default_factory=lambda: platformdirs.user_cache_path("afs") / "models")
    data: Path = Field(default_factory=lambda: platformdirs.user_data_path("afs"))
    s3: S3 | None = None  # takes the place of `data`
    models_from_store: bool = False
    device: str = Field(default="auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    c2pa_certificate: Path | None = None
    c2pa_key: Path | None = None
    token_file: Path = Field(default_factory=lambda: platformdirs.user_config_path("afs") / "token")

    port: int = Field(default=9000, ge=1, le=65535)
    metrics_port: int | None = Field(default=None, ge=1, le=65535)
    gateway: Gateway = Gateway()
    inversion: InversionStage = InversionStage()
    style: Stage = Stage()
    synthesis: Stage = Stage()

    @field_validator("port", "metrics_port", mode="before")
    @classmethod
    def _not_a_service_link(cls, port: Any, about: ValidationInfo) -> Any:
        """Beside a Service named afs, Kubernetes sets `AFS_PORT=tcp://ADDRESS`."""
        linked = isinstance(port, str) and port.startswith("tcp://")
        return cls.model_fields[str(about.field_name)].default if linked else port

    @field_validator(*PATHS, mode="before")
    @classmethod
    def _not_empty(cls, path: Any) -> Any:
        if isinstance(path, str) and not path.strip():
            raise ValueError("the path is empty; name one, or leave the setting out")
        return path

    @field_validator(*PATHS)
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        """Replicas have another working folder and another home."""
        return path and path.expanduser().absolute()

    @model_validator(mode="after")
    def _credentials(self) -> Self:
        if (self.c2pa_certificate is None) != (self.c2pa_key is None):
            raise ValueError("c2pa_certificate and c2pa_key go together")
        return self


class Secrets(BaseSettings):
    model_config = ENVIRONMENT

    token: SecretStr | None = None
    tenants: dict[str, SecretStr] = {}  # name -> token
    s3_access_key: str | None = Field(default=None, validation_alias="AWS_ACCESS_KEY_ID")
    s3_secret_key: SecretStr | None = Field(default=None, validation_alias="AWS_SECRET_ACCESS_KEY")
    s3_session_token: SecretStr | None = Field(default=None, validation_alias="AWS_SESSION_TOKEN")
    web_identity_token_file: Path | None = Field(default=None, validation_alias="AWS_WEB_IDENTITY_TOKEN_FILE")
    role_arn: str | None = Field(default=None, validation_alias="AWS_ROLE_ARN")
    s3_endpoint: str | None = Field(default=None, validation_alias="AWS_ENDPOINT_URL")  # of s3:// in commands
    s3_region: str | None = Field(default=None, validation_alias="AWS_REGION")


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which PyYAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise ValueError(
                    f"{key.value} is given twice, the second time on line {key.start_mark.line + 1}"
                )
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def _refuse_unknown_variables() -> None:
    """Pydantic checks the names below a known one, such as `AFS_S3__BUKET`, but not the first."""
    known = [f"AFS_{name.upper()}" for name in (*Settings.model_fields, "token", "tenants", "config")]
    for name, value in os.environ.items():
        first = name.upper().partition("__")[0]
        if value and first.startswith("AFS_") and first not in known and not SERVICE_LINK.fullmatch(name):
            guess = "".join(f"; did you mean {near}?" for near in get_close_matches(first, known, 1, 0.8))
            raise InvalidInputError(f"bad settings: there is no setting {name}{guess}")


def read_settings(file: Path | None = None, **given: Any) -> Settings:
    """What is `given` comes before the file (`AFS_CONFIG` by default), and that before variables."""
    named = file or os.environ.get("AFS_CONFIG")
    try:
        stated = (yaml.load(Path(named).read_bytes(), _Loader) if named else None) or {}
        if not isinstance(stated, dict):
            raise InvalidInputError(f"{named} must hold `name: value` lines")
        _refuse_unknown_variables()
        Secrets()
        return Settings(**stated | {name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}".lstrip(": ") for e in error.errors())
        raise InvalidInputError(f"bad settings: {'; '.join(problems)}") from error
    except (OSError, ValueError, TypeError, yaml.YAMLError) as error:
        raise InvalidInputError(f"cannot read the settings: {' '.join(str(error).split())}") from error
