"""How much memory this process holds, and giving back what it has freed."""

import asyncio
import ctypes
import gc

import psutil

# Smaller calls reuse each other's memory, which is quicker than to give it back and ask again.
LARGE_BYTES, LARGE_PIXELS = 2**24, 16_000_000
RELEASE_DELAY = 2  # seconds, in which the last copies of a result are sent and dropped


def resident_bytes() -> int:
    return int(psutil.Process().memory_info().rss)


class Releaser:
    """glibc keeps freed memory for reuse, so one large photo would raise a replica's size for good."""

    def __init__(self) -> None:
        self._timer: asyncio.TimerHandle | None = None
        self._again = False

    def soon(self) -> None:
        """However often it is asked, it releases once in each delay, and once after the last."""
        self._again = self._timer is not None
        self._timer = self._timer or asyncio.get_running_loop().call_later(RELEASE_DELAY, self._release)

    def _release(self) -> None:
        gc.collect()  # a failure's traceback holds its photo in a cycle
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # other C libraries lack it
            trim(0)
        self._timer = None
        if self._again:
            self.soon()
