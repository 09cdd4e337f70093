import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ImageFormat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    IMAGE_FORMAT_UNSPECIFIED: _ClassVar[ImageFormat]
    IMAGE_FORMAT_PNG: _ClassVar[ImageFormat]
    IMAGE_FORMAT_JPEG: _ClassVar[ImageFormat]
    IMAGE_FORMAT_WEBP: _ClassVar[ImageFormat]
    IMAGE_FORMAT_TIFF: _ClassVar[ImageFormat]

class Method(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    METHOD_UNSPECIFIED: _ClassVar[Method]
    METHOD_AFS: _ClassVar[Method]
    METHOD_HIRES: _ClassVar[Method]

class Region(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REGION_UNSPECIFIED: _ClassVar[Region]
    REGION_MOUTH: _ClassVar[Region]
    REGION_EYES: _ClassVar[Region]
    REGION_BROWS: _ClassVar[Region]
    REGION_NOSE: _ClassVar[Region]
    REGION_FOREHEAD: _ClassVar[Region]

class Action(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ACTION_UNSPECIFIED: _ClassVar[Action]
    ACTION_SWAPPED: _ClassVar[Action]
    ACTION_HIDDEN: _ClassVar[Action]
    ACTION_KEPT: _ClassVar[Action]
    ACTION_SKIPPED: _ClassVar[Action]

class Part(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PART_UNSPECIFIED: _ClassVar[Part]
    PART_IDENTITY: _ClassVar[Part]
    PART_STYLE: _ClassVar[Part]

class Mode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MODE_UNSPECIFIED: _ClassVar[Mode]
    MODE_SWAP: _ClassVar[Mode]
    MODE_BLUR: _ClassVar[Mode]
    MODE_PIXELATE: _ClassVar[Mode]
    MODE_SOLID: _ClassVar[Mode]

class VideoFormat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VIDEO_FORMAT_UNSPECIFIED: _ClassVar[VideoFormat]
    VIDEO_FORMAT_MP4: _ClassVar[VideoFormat]
    VIDEO_FORMAT_MOV: _ClassVar[VideoFormat]
    VIDEO_FORMAT_MKV: _ClassVar[VideoFormat]
    VIDEO_FORMAT_WEBM: _ClassVar[VideoFormat]
    VIDEO_FORMAT_GIF: _ClassVar[VideoFormat]
    VIDEO_FORMAT_WEBP: _ClassVar[VideoFormat]
    VIDEO_FORMAT_PNG: _ClassVar[VideoFormat]
IMAGE_FORMAT_UNSPECIFIED: ImageFormat
IMAGE_FORMAT_PNG: ImageFormat
IMAGE_FORMAT_JPEG: ImageFormat
IMAGE_FORMAT_WEBP: ImageFormat
IMAGE_FORMAT_TIFF: ImageFormat
METHOD_UNSPECIFIED: Method
METHOD_AFS: Method
METHOD_HIRES: Method
REGION_UNSPECIFIED: Region
REGION_MOUTH: Region
REGION_EYES: Region
REGION_BROWS: Region
REGION_NOSE: Region
REGION_FOREHEAD: Region
ACTION_UNSPECIFIED: Action
ACTION_SWAPPED: Action
ACTION_HIDDEN: Action
ACTION_KEPT: Action
ACTION_SKIPPED: Action
PART_UNSPECIFIED: Part
PART_IDENTITY: Part
PART_STYLE: Part
MODE_UNSPECIFIED: Mode
MODE_SWAP: Mode
MODE_BLUR: Mode
MODE_PIXELATE: Mode
MODE_SOLID: Mode
VIDEO_FORMAT_UNSPECIFIED: VideoFormat
VIDEO_FORMAT_MP4: VideoFormat
VIDEO_FORMAT_MOV: VideoFormat
VIDEO_FORMAT_MKV: VideoFormat
VIDEO_FORMAT_WEBM: VideoFormat
VIDEO_FORMAT_GIF: VideoFormat
VIDEO_FORMAT_WEBP: VideoFormat
VIDEO_FORMAT_PNG: VideoFormat

class Latent(_message.Message):
    __slots__ = ("code", "space", "embedding", "recogniser")
    CODE_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    EMBEDDING_FIELD_NUMBER: _ClassVar[int]
    RECOGNISER_FIELD_NUMBER: _ClassVar[int]
    code: bytes
    space: str
    embedding: bytes
    recogniser: str
    def __init__(self, code: _Optional[bytes] = ..., space: _Optional[str] = ..., embedding: _Optional[bytes] = ..., recogniser: _Optional[str] = ...) -> None: ...

class Input(_message.Message):
    __slots__ = ("image", "latent", "face_id", "face_index", "reference", "all_faces", "face_box", "face_point", "label")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    LATENT_FIELD_NUMBER: _ClassVar[int]
    FACE_ID_FIELD_NUMBER: _ClassVar[int]
    FACE_INDEX_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    ALL_FACES_FIELD_NUMBER: _ClassVar[int]
    FACE_BOX_FIELD_NUMBER: _ClassVar[int]
    FACE_POINT_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    image: bytes
    latent: Latent
    face_id: str
    face_index: int
    reference: bytes
    all_faces: bool
    face_box: Box
    face_point: Point
    label: str
    def __init__(self, image: _Optional[bytes] = ..., latent: _Optional[_Union[Latent, _Mapping]] = ..., face_id: _Optional[str] = ..., face_index: _Optional[int] = ..., reference: _Optional[bytes] = ..., all_faces: _Optional[bool] = ..., face_box: _Optional[_Union[Box, _Mapping]] = ..., face_point: _Optional[_Union[Point, _Mapping]] = ..., label: _Optional[str] = ...) -> None: ...

class WeightedInput(_message.Message):
    __slots__ = ("input", "weight")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    input: Input
    weight: float
    def __init__(self, input: _Optional[_Union[Input, _Mapping]] = ..., weight: _Optional[float] = ...) -> None: ...

class Options(_message.Message):
    __slots__ = ("format", "aligned", "skip_compositing", "return_matte", "identity_scale", "style_scale", "method", "landmarks", "strength", "mask", "keep_regions", "return_layer", "quality")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    ALIGNED_FIELD_NUMBER: _ClassVar[int]
    SKIP_COMPOSITING_FIELD_NUMBER: _ClassVar[int]
    RETURN_MATTE_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_SCALE_FIELD_NUMBER: _ClassVar[int]
    STYLE_SCALE_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    STRENGTH_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    KEEP_REGIONS_FIELD_NUMBER: _ClassVar[int]
    RETURN_LAYER_FIELD_NUMBER: _ClassVar[int]
    QUALITY_FIELD_NUMBER: _ClassVar[int]
    format: ImageFormat
    aligned: bool
    skip_compositing: bool
    return_matte: bool
    identity_scale: float
    style_scale: float
    method: Method
    landmarks: _containers.RepeatedScalarFieldContainer[float]
    strength: float
    mask: bytes
    keep_regions: _containers.RepeatedScalarFieldContainer[Region]
    return_layer: bool
    quality: int
    def __init__(self, format: _Optional[_Union[ImageFormat, str]] = ..., aligned: _Optional[bool] = ..., skip_compositing: _Optional[bool] = ..., return_matte: _Optional[bool] = ..., identity_scale: _Optional[float] = ..., style_scale: _Optional[float] = ..., method: _Optional[_Union[Method, str]] = ..., landmarks: _Optional[_Iterable[float]] = ..., strength: _Optional[float] = ..., mask: _Optional[bytes] = ..., keep_regions: _Optional[_Iterable[_Union[Region, str]]] = ..., return_layer: _Optional[bool] = ..., quality: _Optional[int] = ...) -> None: ...

class Point(_message.Message):
    __slots__ = ("x", "y")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    x: float
    y: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ...) -> None: ...

class Box(_message.Message):
    __slots__ = ("left", "top", "right", "bottom")
    LEFT_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    RIGHT_FIELD_NUMBER: _ClassVar[int]
    BOTTOM_FIELD_NUMBER: _ClassVar[int]
    left: int
    top: int
    right: int
    bottom: int
    def __init__(self, left: _Optional[int] = ..., top: _Optional[int] = ..., right: _Optional[int] = ..., bottom: _Optional[int] = ...) -> None: ...

class Face(_message.Message):
    __slots__ = ("index", "box", "likeness", "latent")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    LIKENESS_FIELD_NUMBER: _ClassVar[int]
    LATENT_FIELD_NUMBER: _ClassVar[int]
    index: int
    box: Box
    likeness: float
    latent: Latent
    def __init__(self, index: _Optional[int] = ..., box: _Optional[_Union[Box, _Mapping]] = ..., likeness: _Optional[float] = ..., latent: _Optional[_Union[Latent, _Mapping]] = ...) -> None: ...

class FaceOutcome(_message.Message):
    __slots__ = ("index", "box", "score", "action", "reason")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    index: int
    box: Box
    score: float
    action: Action
    reason: str
    def __init__(self, index: _Optional[int] = ..., box: _Optional[_Union[Box, _Mapping]] = ..., score: _Optional[float] = ..., action: _Optional[_Union[Action, str]] = ..., reason: _Optional[str] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("image", "format", "faces", "matte", "source_type", "signed", "blurred", "report", "layer", "compression")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    FACES_FIELD_NUMBER: _ClassVar[int]
    MATTE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_TYPE_FIELD_NUMBER: _ClassVar[int]
    SIGNED_FIELD_NUMBER: _ClassVar[int]
    BLURRED_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    COMPRESSION_FIELD_NUMBER: _ClassVar[int]
    image: bytes
    format: ImageFormat
    faces: _containers.RepeatedCompositeFieldContainer[Face]
    matte: bytes
    source_type: str
    signed: bool
    blurred: _containers.RepeatedCompositeFieldContainer[Box]
    report: _containers.RepeatedCompositeFieldContainer[FaceOutcome]
    layer: bytes
    compression: Compression
    def __init__(self, image: _Optional[bytes] = ..., format: _Optional[_Union[ImageFormat, str]] = ..., faces: _Optional[_Iterable[_Union[Face, _Mapping]]] = ..., matte: _Optional[bytes] = ..., source_type: _Optional[str] = ..., signed: _Optional[bool] = ..., blurred: _Optional[_Iterable[_Union[Box, _Mapping]]] = ..., report: _Optional[_Iterable[_Union[FaceOutcome, _Mapping]]] = ..., layer: _Optional[bytes] = ..., compression: _Optional[_Union[Compression, _Mapping]] = ...) -> None: ...

class Compression(_message.Message):
    __slots__ = ("quality", "quantization", "subsampling")
    QUALITY_FIELD_NUMBER: _ClassVar[int]
    QUANTIZATION_FIELD_NUMBER: _ClassVar[int]
    SUBSAMPLING_FIELD_NUMBER: _ClassVar[int]
    quality: int
    quantization: _containers.RepeatedScalarFieldContainer[int]
    subsampling: str
    def __init__(self, quality: _Optional[int] = ..., quantization: _Optional[_Iterable[int]] = ..., subsampling: _Optional[str] = ...) -> None: ...

class SwapRequest(_message.Message):
    __slots__ = ("source", "target", "options")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    source: Input
    target: Input
    options: Options
    def __init__(self, source: _Optional[_Union[Input, _Mapping]] = ..., target: _Optional[_Union[Input, _Mapping]] = ..., options: _Optional[_Union[Options, _Mapping]] = ...) -> None: ...

class SwapResponse(_message.Message):
    __slots__ = ("result",)
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: Result
    def __init__(self, result: _Optional[_Union[Result, _Mapping]] = ...) -> None: ...

class Assignment(_message.Message):
    __slots__ = ("source", "face_index", "reference", "face_box", "face_point")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    FACE_INDEX_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    FACE_BOX_FIELD_NUMBER: _ClassVar[int]
    FACE_POINT_FIELD_NUMBER: _ClassVar[int]
    source: Input
    face_index: int
    reference: bytes
    face_box: Box
    face_point: Point
    def __init__(self, source: _Optional[_Union[Input, _Mapping]] = ..., face_index: _Optional[int] = ..., reference: _Optional[bytes] = ..., face_box: _Optional[_Union[Box, _Mapping]] = ..., face_point: _Optional[_Union[Point, _Mapping]] = ...) -> None: ...

class SwapManyRequest(_message.Message):
    __slots__ = ("assignments", "target", "options")
    ASSIGNMENTS_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    assignments: _containers.RepeatedCompositeFieldContainer[Assignment]
    target: Input
    options: Options
    def __init__(self, assignments: _Optional[_Iterable[_Union[Assignment, _Mapping]]] = ..., target: _Optional[_Union[Input, _Mapping]] = ..., options: _Optional[_Union[Options, _Mapping]] = ...) -> None: ...

class SwapManyResponse(_message.Message):
    __slots__ = ("result",)
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: Result
    def __init__(self, result: _Optional[_Union[Result, _Mapping]] = ...) -> None: ...

class MixRequest(_message.Message):
    __slots__ = ("identities", "styles", "options")
    IDENTITIES_FIELD_NUMBER: _ClassVar[int]
    STYLES_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    identities: _containers.RepeatedCompositeFieldContainer[WeightedInput]
    styles: _containers.RepeatedCompositeFieldContainer[WeightedInput]
    options: Options
    def __init__(self, identities: _Optional[_Iterable[_Union[WeightedInput, _Mapping]]] = ..., styles: _Optional[_Iterable[_Union[WeightedInput, _Mapping]]] = ..., options: _Optional[_Union[Options, _Mapping]] = ...) -> None: ...

class MixResponse(_message.Message):
    __slots__ = ("result",)
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: Result
    def __init__(self, result: _Optional[_Union[Result, _Mapping]] = ...) -> None: ...

class ChainRequest(_message.Message):
    __slots__ = ("source", "targets", "options")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    source: Input
    targets: _containers.RepeatedCompositeFieldContainer[Input]
    options: Options
    def __init__(self, source: _Optional[_Union[Input, _Mapping]] = ..., targets: _Optional[_Iterable[_Union[Input, _Mapping]]] = ..., options: _Optional[_Union[Options, _Mapping]] = ...) -> None: ...

class ChainResponse(_message.Message):
    __slots__ = ("result",)
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: Result
    def __init__(self, result: _Optional[_Union[Result, _Mapping]] = ...) -> None: ...

class DecomposeRequest(_message.Message):
    __slots__ = ("input", "options")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    input: Input
    options: Options
    def __init__(self, input: _Optional[_Union[Input, _Mapping]] = ..., options: _Optional[_Union[Options, _Mapping]] = ...) -> None: ...

class DecomposeResponse(_message.Message):
    __slots__ = ("reconstruction", "identity", "style")
    RECONSTRUCTION_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    STYLE_FIELD_NUMBER: _ClassVar[int]
    reconstruction: Result
    identity: Result
    style: Result
    def __init__(self, reconstruction: _Optional[_Union[Result, _Mapping]] = ..., identity: _Optional[_Union[Result, _Mapping]] = ..., style: _Optional[_Union[Result, _Mapping]] = ...) -> None: ...

class Move(_message.Message):
    __slots__ = ("part", "index", "sigmas", "name", "amount")
    PART_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    SIGMAS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    AMOUNT_FIELD_NUMBER: _ClassVar[int]
    part: Part
    index: int
    sigmas: float
    name: str
    amount: float
    def __init__(self, part: _Optional[_Union[Part, str]] = ..., index: _Optional[int] = ..., sigmas: _Optional[float] = ..., name: _Optional[str] = ..., amount: _Optional[float] = ...) -> None: ...

class EditRequest(_message.Message):
    __slots__ = ("input", "moves", "options")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    input: Input
    moves: _containers.RepeatedCompositeFieldContainer[Move]
    options: Options
    def __init__(self, input: _Optional[_Union[Input, _Mapping]] = ..., moves: _Optional[_Iterable[_Union[Move, _Mapping]]] = ..., options: _Optional[_Union[Options, _Mapping]] = ...) -> None: ...

class EditResponse(_message.Message):
    __slots__ = ("result",)
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: Result
    def __init__(self, result: _Optional[_Union[Result, _Mapping]] = ...) -> None: ...

class InvertRequest(_message.Message):
    __slots__ = ("input", "aligned")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    ALIGNED_FIELD_NUMBER: _ClassVar[int]
    input: Input
    aligned: bool
    def __init__(self, input: _Optional[_Union[Input, _Mapping]] = ..., aligned: _Optional[bool] = ...) -> None: ...

class InvertResponse(_message.Message):
    __slots__ = ("faces",)
    FACES_FIELD_NUMBER: _ClassVar[int]
    faces: _containers.RepeatedCompositeFieldContainer[Face]
    def __init__(self, faces: _Optional[_Iterable[_Union[Face, _Mapping]]] = ...) -> None: ...

class DetectRequest(_message.Message):
    __slots__ = ("input", "threshold")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    input: Input
    threshold: float
    def __init__(self, input: _Optional[_Union[Input, _Mapping]] = ..., threshold: _Optional[float] = ...) -> None: ...

class Detection(_message.Message):
    __slots__ = ("index", "box", "score", "problem", "points", "pose")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    POSE_FIELD_NUMBER: _ClassVar[int]
    index: int
    box: Box
    score: float
    problem: str
    points: _containers.RepeatedCompositeFieldContainer[Point]
    pose: Pose
    def __init__(self, index: _Optional[int] = ..., box: _Optional[_Union[Box, _Mapping]] = ..., score: _Optional[float] = ..., problem: _Optional[str] = ..., points: _Optional[_Iterable[_Union[Point, _Mapping]]] = ..., pose: _Optional[_Union[Pose, _Mapping]] = ...) -> None: ...

class Pose(_message.Message):
    __slots__ = ("yaw", "pitch", "roll")
    YAW_FIELD_NUMBER: _ClassVar[int]
    PITCH_FIELD_NUMBER: _ClassVar[int]
    ROLL_FIELD_NUMBER: _ClassVar[int]
    yaw: float
    pitch: float
    roll: float
    def __init__(self, yaw: _Optional[float] = ..., pitch: _Optional[float] = ..., roll: _Optional[float] = ...) -> None: ...

class DetectResponse(_message.Message):
    __slots__ = ("faces",)
    FACES_FIELD_NUMBER: _ClassVar[int]
    faces: _containers.RepeatedCompositeFieldContainer[Detection]
    def __init__(self, faces: _Optional[_Iterable[_Union[Detection, _Mapping]]] = ...) -> None: ...

class SampleRequest(_message.Message):
    __slots__ = ("seed", "truncation", "options")
    SEED_FIELD_NUMBER: _ClassVar[int]
    TRUNCATION_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    seed: int
    truncation: float
    options: Options
    def __init__(self, seed: _Optional[int] = ..., truncation: _Optional[float] = ..., options: _Optional[_Union[Options, _Mapping]] = ...) -> None: ...

class SampleResponse(_message.Message):
    __slots__ = ("result",)
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: Result
    def __init__(self, result: _Optional[_Union[Result, _Mapping]] = ...) -> None: ...

class Alias(_message.Message):
    __slots__ = ("person", "seed", "recogniser")
    PERSON_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    RECOGNISER_FIELD_NUMBER: _ClassVar[int]
    person: bytes
    seed: int
    recogniser: str
    def __init__(self, person: _Optional[bytes] = ..., seed: _Optional[int] = ..., recogniser: _Optional[str] = ...) -> None: ...

class AnonymizeRequest(_message.Message):
    __slots__ = ("input", "aliases", "options", "mode", "keep", "boxes", "threshold")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    ALIASES_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    KEEP_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    input: Input
    aliases: _containers.RepeatedCompositeFieldContainer[Alias]
    options: Options
    mode: Mode
    keep: _containers.RepeatedCompositeFieldContainer[Input]
    boxes: _containers.RepeatedCompositeFieldContainer[Box]
    threshold: float
    def __init__(self, input: _Optional[_Union[Input, _Mapping]] = ..., aliases: _Optional[_Iterable[_Union[Alias, _Mapping]]] = ..., options: _Optional[_Union[Options, _Mapping]] = ..., mode: _Optional[_Union[Mode, str]] = ..., keep: _Optional[_Iterable[_Union[Input, _Mapping]]] = ..., boxes: _Optional[_Iterable[_Union[Box, _Mapping]]] = ..., threshold: _Optional[float] = ...) -> None: ...

class AnonymizeResponse(_message.Message):
    __slots__ = ("result", "new_aliases")
    RESULT_FIELD_NUMBER: _ClassVar[int]
    NEW_ALIASES_FIELD_NUMBER: _ClassVar[int]
    result: Result
    new_aliases: _containers.RepeatedCompositeFieldContainer[Alias]
    def __init__(self, result: _Optional[_Union[Result, _Mapping]] = ..., new_aliases: _Optional[_Iterable[_Union[Alias, _Mapping]]] = ...) -> None: ...

class ListDirectionsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Direction(_message.Message):
    __slots__ = ("part", "index", "share")
    PART_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    part: Part
    index: int
    share: float
    def __init__(self, part: _Optional[_Union[Part, str]] = ..., index: _Optional[int] = ..., share: _Optional[float] = ...) -> None: ...

class NamedDirection(_message.Message):
    __slots__ = ("name", "description", "unit", "limit")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    unit: str
    limit: float
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ..., unit: _Optional[str] = ..., limit: _Optional[float] = ...) -> None: ...

class ListDirectionsResponse(_message.Message):
    __slots__ = ("directions", "named_directions")
    DIRECTIONS_FIELD_NUMBER: _ClassVar[int]
    NAMED_DIRECTIONS_FIELD_NUMBER: _ClassVar[int]
    directions: _containers.RepeatedCompositeFieldContainer[Direction]
    named_directions: _containers.RepeatedCompositeFieldContainer[NamedDirection]
    def __init__(self, directions: _Optional[_Iterable[_Union[Direction, _Mapping]]] = ..., named_directions: _Optional[_Iterable[_Union[NamedDirection, _Mapping]]] = ...) -> None: ...

class GetPackRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Pack(_message.Message):
    __slots__ = ("family", "methods", "needs_landmarks")
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    METHODS_FIELD_NUMBER: _ClassVar[int]
    NEEDS_LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    family: str
    methods: _containers.RepeatedScalarFieldContainer[Method]
    needs_landmarks: bool
    def __init__(self, family: _Optional[str] = ..., methods: _Optional[_Iterable[_Union[Method, str]]] = ..., needs_landmarks: _Optional[bool] = ...) -> None: ...

class GetPackResponse(_message.Message):
    __slots__ = ("pack",)
    PACK_FIELD_NUMBER: _ClassVar[int]
    pack: Pack
    def __init__(self, pack: _Optional[_Union[Pack, _Mapping]] = ...) -> None: ...

class StoredFace(_message.Message):
    __slots__ = ("id", "display_name", "latent", "create_time", "expire_time")
    ID_FIELD_NUMBER: _ClassVar[int]
    DISPLAY_NAME_FIELD_NUMBER: _ClassVar[int]
    LATENT_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    EXPIRE_TIME_FIELD_NUMBER: _ClassVar[int]
    id: str
    display_name: str
    latent: Latent
    create_time: _timestamp_pb2.Timestamp
    expire_time: _timestamp_pb2.Timestamp
    def __init__(self, id: _Optional[str] = ..., display_name: _Optional[str] = ..., latent: _Optional[_Union[Latent, _Mapping]] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., expire_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class CreateFaceRequest(_message.Message):
    __slots__ = ("input", "display_name", "ttl", "request_id", "aligned", "inputs")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    DISPLAY_NAME_FIELD_NUMBER: _ClassVar[int]
    TTL_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    ALIGNED_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    input: Input
    display_name: str
    ttl: _duration_pb2.Duration
    request_id: str
    aligned: bool
    inputs: _containers.RepeatedCompositeFieldContainer[Input]
    def __init__(self, input: _Optional[_Union[Input, _Mapping]] = ..., display_name: _Optional[str] = ..., ttl: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., request_id: _Optional[str] = ..., aligned: _Optional[bool] = ..., inputs: _Optional[_Iterable[_Union[Input, _Mapping]]] = ...) -> None: ...

class CreateFaceResponse(_message.Message):
    __slots__ = ("face", "warnings")
    FACE_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    face: StoredFace
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, face: _Optional[_Union[StoredFace, _Mapping]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class GetFaceRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetFaceResponse(_message.Message):
    __slots__ = ("face",)
    FACE_FIELD_NUMBER: _ClassVar[int]
    face: StoredFace
    def __init__(self, face: _Optional[_Union[StoredFace, _Mapping]] = ...) -> None: ...

class ListFacesRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListFacesResponse(_message.Message):
    __slots__ = ("faces", "next_page_token")
    FACES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    faces: _containers.RepeatedCompositeFieldContainer[StoredFace]
    next_page_token: str
    def __init__(self, faces: _Optional[_Iterable[_Union[StoredFace, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class DeleteFaceRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class DeleteFaceResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Video(_message.Message):
    __slots__ = ("label", "size_bytes", "output_format")
    LABEL_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FORMAT_FIELD_NUMBER: _ClassVar[int]
    label: str
    size_bytes: int
    output_format: VideoFormat
    def __init__(self, label: _Optional[str] = ..., size_bytes: _Optional[int] = ..., output_format: _Optional[_Union[VideoFormat, str]] = ...) -> None: ...

class VideoSwap(_message.Message):
    __slots__ = ("source", "rank", "reference", "everyone")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    RANK_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    EVERYONE_FIELD_NUMBER: _ClassVar[int]
    source: Input
    rank: int
    reference: Input
    everyone: bool
    def __init__(self, source: _Optional[_Union[Input, _Mapping]] = ..., rank: _Optional[int] = ..., reference: _Optional[_Union[Input, _Mapping]] = ..., everyone: _Optional[bool] = ...) -> None: ...

class SwapVideoConfig(_message.Message):
    __slots__ = ("video", "swaps", "options")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    SWAPS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    video: Video
    swaps: _containers.RepeatedCompositeFieldContainer[VideoSwap]
    options: Options
    def __init__(self, video: _Optional[_Union[Video, _Mapping]] = ..., swaps: _Optional[_Iterable[_Union[VideoSwap, _Mapping]]] = ..., options: _Optional[_Union[Options, _Mapping]] = ...) -> None: ...

class AnonymizeVideoConfig(_message.Message):
    __slots__ = ("video", "mode", "keep", "boxes", "threshold", "aliases")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    KEEP_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    ALIASES_FIELD_NUMBER: _ClassVar[int]
    video: Video
    mode: Mode
    keep: _containers.RepeatedCompositeFieldContainer[Input]
    boxes: _containers.RepeatedCompositeFieldContainer[Box]
    threshold: float
    aliases: _containers.RepeatedCompositeFieldContainer[Alias]
    def __init__(self, video: _Optional[_Union[Video, _Mapping]] = ..., mode: _Optional[_Union[Mode, str]] = ..., keep: _Optional[_Iterable[_Union[Input, _Mapping]]] = ..., boxes: _Optional[_Iterable[_Union[Box, _Mapping]]] = ..., threshold: _Optional[float] = ..., aliases: _Optional[_Iterable[_Union[Alias, _Mapping]]] = ...) -> None: ...

class TimeRange(_message.Message):
    __slots__ = ("start_seconds", "end_seconds")
    START_SECONDS_FIELD_NUMBER: _ClassVar[int]
    END_SECONDS_FIELD_NUMBER: _ClassVar[int]
    start_seconds: float
    end_seconds: float
    def __init__(self, start_seconds: _Optional[float] = ..., end_seconds: _Optional[float] = ...) -> None: ...

class VideoReport(_message.Message):
    __slots__ = ("frames", "people", "not_swapped", "new_aliases")
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    NOT_SWAPPED_FIELD_NUMBER: _ClassVar[int]
    NEW_ALIASES_FIELD_NUMBER: _ClassVar[int]
    frames: int
    people: int
    not_swapped: _containers.RepeatedCompositeFieldContainer[TimeRange]
    new_aliases: _containers.RepeatedCompositeFieldContainer[Alias]
    def __init__(self, frames: _Optional[int] = ..., people: _Optional[int] = ..., not_swapped: _Optional[_Iterable[_Union[TimeRange, _Mapping]]] = ..., new_aliases: _Optional[_Iterable[_Union[Alias, _Mapping]]] = ...) -> None: ...

class SwapVideoRequest(_message.Message):
    __slots__ = ("config", "chunk")
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    config: SwapVideoConfig
    chunk: bytes
    def __init__(self, config: _Optional[_Union[SwapVideoConfig, _Mapping]] = ..., chunk: _Optional[bytes] = ...) -> None: ...

class SwapVideoResponse(_message.Message):
    __slots__ = ("progress", "chunk", "report")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    progress: float
    chunk: bytes
    report: VideoReport
    def __init__(self, progress: _Optional[float] = ..., chunk: _Optional[bytes] = ..., report: _Optional[_Union[VideoReport, _Mapping]] = ...) -> None: ...

class AnonymizeVideoRequest(_message.Message):
    __slots__ = ("config", "chunk")
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    config: AnonymizeVideoConfig
    chunk: bytes
    def __init__(self, config: _Optional[_Union[AnonymizeVideoConfig, _Mapping]] = ..., chunk: _Optional[bytes] = ...) -> None: ...

class AnonymizeVideoResponse(_message.Message):
    __slots__ = ("progress", "chunk", "report")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    progress: float
    chunk: bytes
    report: VideoReport
    def __init__(self, progress: _Optional[float] = ..., chunk: _Optional[bytes] = ..., report: _Optional[_Union[VideoReport, _Mapping]] = ...) -> None: ...
