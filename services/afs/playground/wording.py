"""The engine's reasons and figures, in a visitor's words."""

from afs.sdk.video import VideoResult

REASONS = {
    "FACE_TURNED": "turned too far",
    "FACE_COVERED": "too covered",
    "FACE_UNCLEAR": "too unclear",
    "FACE_TOO_SMALL": "too small to replace",
    "STILL_RECOGNISED": "still recognised when replaced",
    "PROTECTED_PERSON": "a protected person",
    "TOO_MANY_FACES": "one of too many",
}
LIKENESS = "Likeness is by a face recogniser: about 0 for a stranger, and 1 for the same photo."
WHAT_REMAINS = (
    "A face that was not found is unchanged. Hair, clothes and the setting can also identify someone."
)


def reason(code: str) -> str:
    return REASONS.get(code, code)


def likeness(value: float | None, to: str) -> str:
    return "" if value is None else f"Likeness to {to}: {value:.2f}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def video_summary(result: VideoResult, otherwise: str) -> str:
    """`otherwise` says what became of a face that was not swapped."""
    spans = ", ".join(f"{start:.1f} to {end:.1f} s" for start, end in result.not_swapped)
    return f"{counted(result.frames, 'frame')}." + (spans and f" A face is {otherwise} from {spans}.")
