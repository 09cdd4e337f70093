"""The Serve application, built from the settings. `afs serve` and the chart both start here."""

from typing import Any

from ray import serve
from ray.serve.config import AutoscalingContext

from afs.serve.gateway import Gateway
from afs.serve.remote import STAGES
from afs.serve.stages import StageReplica
from afs.settings import GRACE, Replicas, Settings, Stage, read_settings

LOGGING = {"encoding": "JSON", "enable_access_log": False, "log_level": "WARNING"}


def by_admitted_calls(context: AutoscalingContext) -> tuple[float, dict[str, Any]]:
    """How many gateways are needed. Serve does not see their calls, so each reports its own."""
    assert context.config
    calls = sum((context.aggregated_metrics or {}).get("calls", {}).values())
    return calls / context.config.get_target_ongoing_requests(), {}


def autoscaling(own: Replicas) -> dict[str, Any]:
    """The chart says the same by itself, so that a change to it restarts no replica."""
    config: dict[str, Any] = {
        "min_replicas": own.min_replicas,
        "max_replicas": own.max_replicas,
        "target_ongoing_requests": own.target_requests,
        "upscale_delay_s": own.upscale_delay,
        "downscale_delay_s": own.downscale_delay,
        "look_back_period_s": 15,
    }
    if not isinstance(own, Stage):
        config["policy"] = {"policy_function": f"{__name__}:{by_admitted_calls.__name__}"}
    return config


def _deployment(replica: type, name: str, own: Replicas, gpus: float = 0) -> serve.Deployment:
    return serve.deployment(replica).options(
        name=name,
        ray_actor_options={"num_cpus": own.cpus, "num_gpus": gpus, "resources": own.resources},
        autoscaling_config=autoscaling(own),
        health_check_period_s=2,  # a dead replica is replaced only once a check has found it
        graceful_shutdown_timeout_s=GRACE,
        logging_config=LOGGING,
    )


def application(settings: Settings) -> serve.Application:
    stages = {}
    for name in STAGES:
        own: Stage = getattr(settings, name)
        # Room for one batch to gather while another runs. The rest waits in the gateway, from
        # where it can still go to a new replica, or be dropped at its deadline.
        stage = _deployment(StageReplica, name, own, own.gpus).options(
            max_ongoing_requests=2 * own.batch_size
        )
        stages[name] = stage.bind(name, settings)
    return _deployment(Gateway, "gateway", settings.gateway).bind(settings, **stages)


def build(args: dict[str, Any]) -> serve.Application:
    """The `import_path` of a Serve config, whose `args` are settings."""
    return application(read_settings(**args))
