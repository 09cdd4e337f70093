"""Colour that a HEIC or AVIF gives as nclx codes (ITU-T H.273), as what other formats hold: an ICC profile."""

import struct
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

BT709, BT2020, DISPLAY_P3 = 1, 9, 12  # codes of primaries
PRIMARIES = {  # x and y of red, green and blue
    BT709: [(0.64, 0.33), (0.3, 0.6), (0.15, 0.06)],
    BT2020: [(0.708, 0.292), (0.17, 0.797), (0.131, 0.046)],
    DISPLAY_P3: [(0.68, 0.32), (0.265, 0.69), (0.15, 0.06)],
}
PQ, HLG = 16, 18  # codes of transfer functions. Viewers show the usual others as sRGB's
D65, D50 = np.array([0.95046, 1, 1.08906]), np.array([0.9642, 1, 0.8249])
BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
SRGB_CURVE = (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)  # as ICC's parametric curve of type 3
DIFFUSE_WHITE, HLG_PEAK, HLG_GAMMA = 203, 1000, 1.2  # nits, and HLG's system gamma at that peak (BT.2408)
KNEE = 0.5  # of diffuse white: about light skin, up to which nothing is dimmed to make room for highlights
ROWS_PER_BAND = 128  # which bounds the memory of tone mapping


@dataclass(frozen=True)
class Nclx:
    primaries: int
    transfer: int

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (PQ, HLG)

    @property
    def profile(self) -> bytes | None:
        """Of its pixels, or for HDR of what `tone_mapped` makes of them. None is sRGB."""
        primaries = DISPLAY_P3 if self.is_hdr else self.primaries
        return _icc_profile(primaries) if primaries in (BT2020, DISPLAY_P3) else None

    def tone_mapped(self, signal: NDArray[np.unsignedinteger]) -> NDArray[np.uint8]:
        """HDR as 8 bits of Display P3. Diffuse white becomes white, unless there are brighter highlights."""
        peak = max(float(np.percentile(self._light(signal[::4, ::4]).max(2), 99.9)), 1)
        bands = (signal[top : top + ROWS_PER_BAND] for top in range(0, len(signal), ROWS_PER_BAND))
        return np.concatenate([_srgb_levels(_rolled_off(self._light(band), peak)) for band in bands])

    def _light(self, signal: NDArray[np.unsignedinteger]) -> Floats:
        """Linear Display P3, in which diffuse white is 1."""
        levels = np.linspace(0, 1, np.iinfo(signal.dtype).max + 1)
        to_xyz = _to_xyz(self.primaries if self.primaries in PRIMARIES else BT2020)
        nits = (_pq_nits(levels) if self.transfer == PQ else _hlg_scene(levels)).astype(np.float32)[signal]
        if self.transfer == HLG:
            nits *= HLG_PEAK * (nits @ to_xyz[1].astype(np.float32))[..., None] ** (HLG_GAMMA - 1)
        to_p3 = np.linalg.solve(_to_xyz(DISPLAY_P3), to_xyz) / DIFFUSE_WHITE
        return (nits @ to_p3.T.astype(np.float32)).clip(0)


def _pq_nits(signal: Floats) -> Floats:
    """BT.2100, table 4."""
    power = signal ** (1 / 78.84375)
    return 10_000 * ((power - 0.8359375).clip(0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125)


def _hlg_scene(signal: Floats) -> Floats:
    """BT.2100, table 5."""
    upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.where(signal <= 0.5, signal**2 / 3, upper)


def _rolled_off(light: Floats, peak: float) -> Floats:
    """Brings `peak` down to 1 with no kink at the knee. A pixel's channels share one gain, so hues hold."""
    brightest = light.max(2, keepdims=True).clip(KNEE)
    over = brightest - KNEE
    return light * ((KNEE + over / (1 + over * (1 / (1 - KNEE) - 1 / (peak - KNEE)))) / brightest)


def _srgb_levels(light: Floats) -> NDArray[np.uint8]:
    gamma, gain, offset, slope, threshold = SRGB_CURVE
    signal = np.where(light < slope * threshold, light / slope, (light ** (1 / gamma) - offset) / gain)
    return np.rint(255 * signal.clip(0, 1)).astype(np.uint8)


def _to_xyz(primaries: int) -> Floats:
    columns = np.array([(x, y, 1 - x - y) for x, y in PRIMARIES[primaries]]).T
    return columns * np.linalg.solve(columns, D65)


def _icc_profile(primaries: int) -> bytes:
    """A display profile of ICC version 4, with sRGB's curve. Pillow can make none with other primaries."""

    def fixed(values: Floats | tuple[float, ...]) -> bytes:
        return np.rint(np.ravel(values) * 2**16).astype(">i4").tobytes()

    def text(words: str) -> bytes:
        record = struct.pack(">4s4xII4sII", b"mluc", 1, 12, b"enUS", 2 * len(words), 28)
        return record + words.encode("utf-16-be")

    adaptation = np.linalg.solve(BRADFORD, np.diag((BRADFORD @ D50) / (BRADFORD @ D65)) @ BRADFORD)
    tags = {
        b"desc": text("Display P3" if primaries == DISPLAY_P3 else "BT.2020"),
        b"cprt": text("No copyright"),
        b"wtpt": b"XYZ \0\0\0\0" + fixed(D50),
        b"chad": b"sf32\0\0\0\0" + fixed(adaptation),
    }
    for channel, colourant in zip((b"r", b"g", b"b"), (adaptation @ _to_xyz(primaries)).T, strict=True):
        tags[channel + b"XYZ"] = b"XYZ \0\0\0\0" + fixed(colourant)
        tags[channel + b"TRC"] = struct.pack(">4s4xH2x", b"para", 3) + fixed(SRGB_CURVE)
    start, table, body = 132 + 12 * len(tags), b"", b""
    for name, data in tags.items():
        table += struct.pack(">4sII", name, start + len(body), len(data))
        body += data + bytes(-len(data) % 4)
    header = struct.pack(
        ">I4xI12s3H6x4s28x", start + len(body), 0x04300000, b"mntrRGB XYZ ", 2020, 1, 1, b"acsp"
    )
    return (header + fixed(D50)).ljust(128, b"\0") + struct.pack(">I", len(tags)) + table + body
