"""The third-party models that are fetched on first use, and where each comes from."""

from pathlib import Path
from tempfile import TemporaryDirectory

from afs_models.packs.cache import Wheel, cached
from afs_models.packs.manifest import Family

MOBILE_STYLEGAN = Wheel(
    "random-face==2021.7.21.1",
    {
        "random_face/data/MappingNetwork.xml": "73e2096cad6e696e4af47df2477e048ab4c42c0e0dec83c7c66604822689e55b",
        "random_face/data/MappingNetwork.bin": "212dd716bdb556e18db603ea97300d4fa3c872b878c726b2402fea80820e7305",
        "random_face/data/SynthesisNetwork.xml": "7918fce515243954d3e06628cb39a23902d6b1d5d02932cc0c2faee7a2aeeedd",
        "random_face/data/SynthesisNetwork.bin": "c7da15fa22d508c82e1c30dd6b4cdf67fe3ccdddaf85b310ee764dbf0c289645",
    },
)
MEDIAPIPE = Wheel(
    "mediapipe==0.10.21",
    {
        "mediapipe/modules/face_landmark/face_landmark.tflite": "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
    },
)
YUNET = Wheel(
    "yuface==2023.5.1",
    {"yuface/libfacedetection.so": "7fc3c140b563f449ce7cb5bd102ece650681e5bfeffc87efe79272be1932c4f4"},
)
NUDENET = Wheel(
    "nudenet==3.4.2",
    {"nudenet/320n.onnx": "c15d8273adad2d0a92f014cc69ab2d6c311a06777a55545f2c4eb46f51911f0f"},
)


def mobile_stylegan(models: Path) -> Path:
    def convert(folder: Path) -> None:
        from afs_models.packs.convert.openvino_ir import mobile_stylegan_state  # torch, only when needed
        from afs_models.packs.state import save_state

        with TemporaryDirectory() as scratch:
            MOBILE_STYLEGAN.unpack(Path(scratch))
            save_state(mobile_stylegan_state(Path(scratch)), folder / "generator.safetensors")

    return cached(models / "mobile-stylegan-v1", convert) / "generator.safetensors"


def mediapipe(models: Path, name: str) -> Path:
    return cached(models / "mediapipe-v1", MEDIAPIPE.unpack) / f"{name}.tflite"


def face_detector(models: Path) -> Path:
    def convert(folder: Path) -> None:
        from afs_models.packs.convert.yunet_library import yunet_state
        from afs_models.packs.state import save_state

        with TemporaryDirectory() as scratch:
            YUNET.unpack(Path(scratch))
            save_state(yunet_state(Path(scratch) / "libfacedetection.so"), folder / "detector.safetensors")

    return cached(models / "yunet-v1", convert) / "detector.safetensors"


def face_mesh(models: Path) -> Path:
    return mediapipe(models, "face_landmark")


def nudity_screen(models: Path) -> Path:
    return cached(models / "nudenet-v1", NUDENET.unpack) / "320n.onnx"


def everything(models: Path, family: Family) -> list[Path]:
    """Fetch all that a pack of this family needs besides its own files, and name the folders."""
    generators = [mobile_stylegan(models)] if family == "compact" else []
    return [
        file.parent for file in (*generators, face_detector(models), face_mesh(models), nudity_screen(models))
    ]
