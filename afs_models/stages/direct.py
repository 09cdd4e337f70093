"""The three stages in this process."""

from collections.abc import Sequence

from afs_models.cores import SharedCores
from afs_models.latent import Code
from afs_models.media.credentials import Credentials
from afs_models.packs.pack import Pack
from afs_models.stages.inversion import Inversion
from afs_models.stages.jobs import InversionJob, Inverted, StyleJob, Synthesised, SynthesisJob
from afs_models.stages.style import Style
from afs_models.stages.synthesis import Synthesis

# glibc keeps freed memory up to twice the largest block that it has seen freed, if that is under 32 MiB.
# Otherwise it returns a swap's feature maps to the system, and fresh pages cost a fifth of the next swap.
LARGE_BLOCK = 2**25 - 2**16


class DirectStages:
    """Its coroutines never suspend, so they need no event loop."""

    def __init__(self, pack: Pack, credentials: Credentials | None = None) -> None:
        bytes(LARGE_BLOCK)  # freed at once
        self.inversion, self.styles = Inversion(pack), Style(pack)
        self.synthesis, self.cores = Synthesis(pack, credentials), SharedCores()

    async def invert(self, jobs: Sequence[InversionJob]) -> list[Inverted]:
        return self.cores(self.inversion, jobs)

    async def style(self, jobs: Sequence[StyleJob]) -> list[Code]:
        return self.styles(jobs)

    async def synthesise(self, jobs: Sequence[SynthesisJob]) -> list[Synthesised]:
        return self.cores(self.synthesis, jobs)
