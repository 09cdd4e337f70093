"""The Serve application, built from the settings. `afs serve` and the chart both start here."""

from typing import Any

from ray import serve

from afs.serve.gateway import Gateway
from afs.serve.remote import STAGES
from afs.serve.stages import StageReplica
from afs.settings import Replicas, Settings, Stage, read_settings

SERVICERS = [
    "afs.v1.face_swap_pb2_grpc.add_FaceSwapServiceServicer_to_server",
    "grpc_health.v1.health_pb2_grpc.add_HealthServicer_to_server",
]
LOGGING = {"encoding": "JSON", "enable_access_log": False, "log_level": "WARNING"}


def _deployment(
    replica: type, name: str, own: Replicas, most_in_hand: int, gpus: float = 0
) -> serve.Deployment:
    return serve.deployment(replica).options(
        name=name,
        max_ongoing_requests=most_in_hand,
        ray_actor_options={"num_cpus": own.cpus, "num_gpus": gpus, "resources": own.resources},
        autoscaling_config={
            "min_replicas": own.min_replicas,
            "max_replicas": own.max_replicas,
            "target_ongoing_requests": own.target_requests,
            "upscale_delay_s": own.upscale_delay,
            "downscale_delay_s": own.downscale_delay,
            "look_back_period_s": 15,
        },
        logging_config=LOGGING,
    )


def application(settings: Settings) -> serve.Application:
    stages = {}
    for name in STAGES:
        own: Stage = getattr(settings, name)
        # Room for one batch to gather while another runs. The rest waits in the gateway, from
        # where it can still go to a new replica, or be dropped at its deadline.
        stages[name] = _deployment(StageReplica, name, own, 2 * own.batch_size, own.gpus).bind(name, settings)
    # The gateway refuses by itself, with a reason, so Serve must let the excess through to it.
    gateway = _deployment(Gateway, "gateway", settings.gateway, 4 * settings.gateway.max_requests + 64)
    return gateway.options(max_queued_requests=256).bind(settings, **stages)


def build(args: dict[str, Any]) -> serve.Application:
    """The `import_path` of a Serve config, whose `args` are settings."""
    return application(read_settings(**args))
