"""The API's messages about a video, as tasks whose faces are admitted; and reports, as messages."""

from dataclasses import replace

from afs.api import replies, wire
from afs.api.options import to_keywords
from afs.api.service import Service, aliases_of, label_of
from afs.v1 import face_swap_pb2 as pb
from afs_models import limits
from afs_models.errors import InvalidInputError
from afs_models.latent import Code
from afs_models.operations.anonymize import people_to_keep
from afs_models.operations.options import Options
from afs_models.video.people import Who
from afs_models.video.tasks import Anonymize, Report, Swap, Task

Config = pb.SwapVideoConfig | pb.AnonymizeVideoConfig
OPTIONS = ("strength", "identity_scale", "style_scale")


async def task_of(service: Service, config: Config) -> Task:
    kind = config.video.output_format or pb.VIDEO_FORMAT_MP4
    suffix = "." + wire.enum_name(pb.VideoFormat.DESCRIPTOR, kind, "the output's format")
    operation = await (
        _swap(service, config) if isinstance(config, pb.SwapVideoConfig) else _anonymize(service, config)
    )
    return Task(
        operation, service.pipeline.admission.protected, label_of(config.video.label, "video"), suffix
    )


def report_message(report: Report) -> pb.VideoReport:
    return pb.VideoReport(
        frames=report.frames,
        people=report.people,
        not_swapped=[pb.TimeRange(start_seconds=start, end_seconds=end) for start, end in report.not_swapped],
        new_aliases=map(replies.alias, report.new_aliases),
    )


async def _swap(service: Service, config: pb.SwapVideoConfig) -> Swap:
    if not config.swaps:
        raise InvalidInputError("give at least one source")
    limits.at_most(len(config.swaps), limits.TERMS, "sources")
    options = to_keywords(config.options)
    if others := options.keys() - OPTIONS:
        raise InvalidInputError(
            f"the option {min(others)} is for photos, not videos, which take {', '.join(OPTIONS)}"
        )
    return Swap([await _source(service, swap) for swap in config.swaps], Options(**options))


async def _source(service: Service, swap: pb.VideoSwap) -> tuple[Code, Who]:
    source = await service.pipeline.latent(await service.input_of(swap.source, "source"), aligned=False)
    if not swap.HasField("reference"):
        return source.code, "all" if swap.everyone else swap.rank
    given = await service.input_of(swap.reference, "reference")
    if (person := (await service.pipeline.latent(given, aligned=False)).embedding) is None:
        raise InvalidInputError("a latent without an embedding names nobody to swap; give a photo")
    return source.code, person


async def _anonymize(service: Service, config: pb.AnonymizeVideoConfig) -> Anonymize:
    policy = await service.policy_of(config)
    keep = await people_to_keep(service.pipeline.admission, policy.keep)
    return Anonymize(replace(policy, keep=()), keep, aliases_of(config.aliases))
